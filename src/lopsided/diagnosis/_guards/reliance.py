"""What the score rests on: a few columns that may be known too late, or levels that must recur."""

import numpy as np

from lopsided.diagnosis._quick.model import QuickModel, Trial

_MOST_COLUMNS = 5
_STANDS_IN = 0.45  # The rank correlation.
_MOST_OF_THE_LIFT = 0.3  # Losing this much of the lift over guessing is worth a question.


def load_bearing(
    quick: QuickModel, trial: Trial, groups: np.ndarray, unused: list[int]
) -> tuple[list[int], Trial] | None:
    """The few columns without which much of the score goes, and the trial without them.

    Columns that stand in for each other show only once the first is gone, so this goes in rounds.
    """
    width, chosen, without = len(trial.gains) - len(unused), list[int](), trial
    most, lift = min(_MOST_COLUMNS, width // 3), quick.score(trial, groups)
    if lift.low <= quick.chance:
        return None
    while len(chosen) < most:
        # A column with a small share of the gain has many others to make up for it.
        leading = np.argsort(-without.gains)[: most - len(chosen)]
        least = max(0.6 * without.gains.max(), min(0.2, 5 / width))
        more = [
            int(at)
            for at in leading
            if without.gains[at] >= least
            and (not chosen or any(quick.correlation(at, each) > _STANDS_IN for each in chosen))
        ]
        if not more:
            break
        chosen += more
        without = quick.by_groups(groups, unused + chosen)
    lost = lift.value - quick.replicates(without, groups)[0]
    is_much = lost > _MOST_OF_THE_LIFT * (lift.value - quick.chance)
    return (
        (chosen, without) if is_much and quick.gain_in_errors(trial, without, groups) > 2 else None
    )
