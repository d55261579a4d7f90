"""What the quick model finds of each rare class."""

from typing import NamedTuple, Self

import numpy as np
lazy from scipy.special import ndtr, ndtri

from lopsided.diagnosis._guards.checks import Checked
from lopsided.diagnosis._noise import Noise, estimate_noise
from lopsided.diagnosis._quick.blend import QuickBlend
from lopsided.diagnosis._quick.model import MOST_ROWS
from lopsided.diagnosis._skill import Skill, skills_of
from lopsided.diagnosis._study import Study

_LIKELY, _ALL_BUT_SURE = 0.5, 0.9


class Learnt(NamedTuple):
    """`clean` is the skill with wrong labels put right and far rows set aside."""

    blend: QuickBlend
    noise: Noise
    skill: Skill
    clean: Skill


def learn_classes(study: Study, checked: Checked, is_far: np.ndarray) -> dict[int, Learnt]:
    """For the examined classes that have enough rows."""
    usable = study
    if checked.dataset.features != study.dataset.features:  # Leaks and ids would flatter it.
        usable = Study(checked.dataset, scale=True)
    found = {}
    for code in study.examined:
        blend = QuickBlend(
            usable,
            study.shuffle.order,
            checked,
            code,
            MOST_ROWS // (1 if code == study.positive else 3),
        )
        if blend.is_usable:
            noise = estimate_noise(blend, is_far)
            skill, clean = skills_of(blend, noise.chances if noise.is_found else None, is_far)
            if noise.is_found and noise.clean_area < clean.roc_auc:
                # Chances that come from the scores make those scores look better than they are.
                area = max(noise.clean_area, skill.roc_auc)
                clean = clean._replace(
                    roc_auc=area, error=max(clean.error, float(ndtr(-ndtri(area) / 2**0.5)))
                )
            found[code] = Learnt(blend, noise, skill, clean)
    return found


class LabelDoubts(NamedTuple):
    """For each row: its chance of a wrong label, the class whose model gave that, and a verdict."""

    chances: np.ndarray
    doubted_by: np.ndarray
    misplaced: np.ndarray

    @classmethod
    def of(cls, study: Study, learnt: dict[int, Learnt]) -> Self:
        chances = np.zeros(study.size)
        by = np.full(study.size, -1)
        misplaced = np.zeros(study.size, bool)
        for code, (_, noise, _, _) in learnt.items():
            by[noise.chances > chances] = code
            np.maximum(chances, noise.chances, out=chances)
            misplaced |= noise.chances > (_LIKELY if noise.is_found else _ALL_BUT_SURE)
        return cls(chances, by, misplaced)
