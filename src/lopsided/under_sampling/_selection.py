"""Steps that the samplers which choose rows share."""

from collections.abc import Callable

import numpy as np

from lopsided._data import BlockedTable
from lopsided._plan import Plan, Take
from lopsided._sampling.sampler import Task


def class_by_class(task: Task, choose: Callable[[int, np.ndarray], np.ndarray]) -> Plan:
    """The classes in order: `choose(code, rows)` of those targeted, and the others whole."""
    every = ((code, task.labels.rows(code)) for code in range(len(task.labels.classes)))
    return Plan(
        *(Take(choose(code, rows) if code in task.targets else rows) for code, rows in every)
    )


def check_rare_rows_fit(task: Task) -> None:
    """Refuse before any pass if the classes other than the largest cannot be held."""
    if isinstance(task.view.table, BlockedTable):
        task.view.table.check_holds(len(task.labels) - int(task.labels.counts.max()))


def targeted(task: Task) -> np.ndarray:
    """Whether each class, by code, is targeted."""
    mask = np.zeros(len(task.labels.classes), bool)
    mask[list(task.targets)] = True
    return mask


def smallest(scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` lowest scores, rising; equal scores go by position."""
    if not 0 < count < len(scores):
        return np.argsort(scores, kind="stable")[:count]
    within = np.flatnonzero(scores <= np.partition(scores, count - 1)[count - 1])
    return within[np.argsort(scores[within], kind="stable")[:count]]
