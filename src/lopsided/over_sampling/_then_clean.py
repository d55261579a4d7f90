"""SMOTE followed by a filter: the first plan, less the rows that the second drops."""

from collections.abc import Callable

from sklearn.base import clone

from lopsided._data import Labels, Table, View, as_table
from lopsided._data.containers import flattened
from lopsided._plan import Plan, write_table
from lopsided._runtime.parameters import instance_of, optional
from lopsided._sampling.fields import (
    Searching,
    Seeded,
    Synthesising,
    Targeted,
    Threaded,
    constructor,
)
from lopsided._sampling.sampler import BaseSampler, Task
from lopsided.over_sampling._smote import SMOTE


@constructor
class SMOTEThenClean(Synthesising, Threaded, Searching, Seeded, Targeted, BaseSampler):
    _sampling_type = "over-sampling"
    _rules = {"smote": optional(instance_of(SMOTE))}

    smote: SMOTE | None = None

    def _smote_then(self, task: Task, clean: Callable[[Table, Labels, View], Plan]) -> Plan:
        """`clean` gets the over-sampled table and labels, and SMOTE's way of seeing columns."""
        table = task.view.table
        self.smote_ = (
            SMOTE(sampling_strategy=self.sampling_strategy, random_state=self.random_state)
            if self.smote is None
            else clone(self.smote)
        )
        if self.one_hot is not None:
            self.smote_.one_hot = self.one_hot
        grown = self.smote_._fit_plan(table, task.labels, task.view)
        self.sampling_strategy_ = self.smote_.sampling_strategy_
        larger = as_table(flattened(write_table(grown, table)))
        labels = task.labels.take(grown.sources)
        return grown.select(clean(larger, labels, self.smote_._view(larger, task.view)).sources)
