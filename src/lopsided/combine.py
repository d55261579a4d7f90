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

    From Batista, Prati and Monard, "A study of the behavior of several methods for balancing
    machine learning training data", 2004.

    Parameters
    ----------
    {over_strategy}
    smote : SMOTE, optional
        Used in place of one made from the other parameters.
    enn : EditedNearestNeighbours, optional
        Used in place of one that cleans every class.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    smote_ : SMOTE
        The fitted over-sampler.
    enn_ : EditedNearestNeighbours
        The fitted cleaner.
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = SMOTEENN(random_state=0).fit_resample(*make_example("overlap"))
    >>> 500 < len(y) < 948
    True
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

    From Batista, Bazzan and Monard, "Balancing training data for automated annotation of
    keywords", 2003.

    Parameters
    ----------
    {over_strategy}
    smote : SMOTE, optional
        Used in place of one made from the other parameters.
    tomek : TomekLinks, optional
        Used in place of one that cleans every class.
    {random_state}
    {metric}
    {scale}
    {passthrough}
    {one_hot}
    {keep_index}
    {n_jobs}

    Attributes
    ----------
    smote_ : SMOTE
        The fitted over-sampler.
    tomek_ : TomekLinks
        The fitted cleaner.
    {sampling_strategy_}
    {provenance_}

    Examples
    --------
    >>> from lopsided.datasets import make_example
    >>> X, y = SMOTETomek(random_state=0).fit_resample(*make_example("overlap"))
    >>> 500 < len(y) < 948
    True
    """

    _rules = SMOTEThenClean._rules | {"tomek": optional(instance_of(TomekLinks))}

    tomek: TomekLinks | None = None

    def _plan(self, task: Task) -> Plan:
        default = TomekLinks(sampling_strategy="all", n_jobs=self.n_jobs)
        self.tomek_ = default if self.tomek is None else clone(self.tomek)
        return self._smote_then(task, self.tomek_._fit_plan)
