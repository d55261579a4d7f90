"""SMOTE followed by cleaning."""

from sklearn.base import clone

from lopsided._plan import Plan
from lopsided._runtime.parameters import instance_of, optional
from lopsided._sampling.fields import constructor
from lopsided._sampling.sampler import Task
from lopsided.over_sampling._then_clean import SMOTEThenClean
from lopsided.under_sampling import EditedNearestNeighbours, TomekLinks

__all__ = ["SMOTEENN", "SMOTETomek"]


@constructor
class SMOTEENN(SMOTEThenClean):
    """SMOTE, then remove rows of any class whose neighbours disagree with them.

    >>> from lopsided.datasets import make_example
    >>> X, y = SMOTEENN(random_state=0).fit_resample(*make_example("overlap"))
    >>> 500 < len(y) < 948
    True

    From Batista, Prati and Monard, "A study of the behavior of several methods for balancing
    machine learning training data", 2004.

    Parameters
    ----------
    sampling_strategy, random_state, n_jobs, scale, passthrough, keep_index
        As for SMOTE.
    smote, enn : samplers, optional
        Used in place of the default SMOTE and EditedNearestNeighbours.

    Attributes
    ----------
    smote_, enn_
    """

    _rules = SMOTEThenClean._rules | {"enn": optional(instance_of(EditedNearestNeighbours))}

    enn: EditedNearestNeighbours | None = None

    def _plan(self, task: Task) -> Plan:
        default = EditedNearestNeighbours(sampling_strategy="all", n_jobs=self.n_jobs)
        self.enn_ = default if self.enn is None else clone(self.enn)
        return self._smote_then(task, self.enn_._fit_plan)


@constructor
class SMOTETomek(SMOTEThenClean):
    """SMOTE, then remove both ends of every Tomek link.

    >>> from lopsided.datasets import make_example
    >>> X, y = SMOTETomek(random_state=0).fit_resample(*make_example("overlap"))
    >>> 500 < len(y) < 948
    True

    From Batista, Bazzan and Monard, "Balancing training data for automated annotation of
    keywords", 2003.

    Parameters
    ----------
    sampling_strategy, random_state, n_jobs, scale, passthrough, keep_index
        As for SMOTE.
    smote, tomek : samplers, optional
        Used in place of the default SMOTE and TomekLinks.

    Attributes
    ----------
    smote_, tomek_
    """

    _rules = SMOTEThenClean._rules | {"tomek": optional(instance_of(TomekLinks))}

    tomek: TomekLinks | None = None

    def _plan(self, task: Task) -> Plan:
        default = TomekLinks(sampling_strategy="all", n_jobs=self.n_jobs)
        self.tomek_ = default if self.tomek is None else clone(self.tomek)
        return self._smote_then(task, self.tomek_._fit_plan)
