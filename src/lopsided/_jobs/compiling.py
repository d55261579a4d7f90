"""On a first run, a second process compiles the kernels that a comparison needs last.

numba compiles on one core, so the two share the wait. The helper only fills the kernels' cache, and
nothing waits for it: whatever is not there in time is compiled, or done without, as ever.
"""

import subprocess
import sys
from contextlib import suppress

import numpy as np

from lopsided._data import Points
from lopsided._kernels import awaits_compiling, compile_eagerly, flat
from lopsided._runtime.threads import thread_count
lazy from lopsided._neighbors import nearest_among, reduce_distances
lazy from lopsided._plan import Blend
lazy from lopsided._plan.cells import blend_into
lazy from lopsided._scoring.ranking import ranking_scores
lazy from lopsided.model._learners.forest import fit_forest
lazy from lopsided.model._rows import Sample
lazy from lopsided.model._shapley import TreeShapley


def compile_ahead() -> subprocess.Popen[bytes] | None:
    """Start the helper, unless its last kernel is stored or no core is to spare."""
    if awaits_compiling(flat.decide) and thread_count() > 1:
        silent = subprocess.DEVNULL
        with suppress(OSError):
            return subprocess.Popen(
                [sys.executable, "-P", "-m", __name__], stdin=silent, stdout=silent, stderr=silent
            )
    return None


def _rehearse() -> None:
    """Call each kernel on a few rows. Searches are last, as a small table can do without them."""
    compile_eagerly()
    numbers, rows = np.random.default_rng(0).random((300, 2)), np.arange(300)
    matrix, points, codes = numbers.astype(np.float32), Points.of_numbers(numbers), rows % 2
    trees = fit_forest(Sample(matrix, codes), 0, trees=1, leaf=20).among(matrix)
    ranking_scores(numbers[:, 0], codes == 1)
    list(reduce_distances(points, points, lambda *_: None))
    TreeShapley(trees, np.arange(2)).add(matrix, numbers[:, :1], np.zeros_like(numbers))
    blend_into(matrix.copy(), matrix, Blend(pool=rows, base=rows, neighbor=rows, gap=rows / 300))
    nearest_among(points, 1)
    nearest_among(Points.of_numbers(np.random.default_rng(0).normal(size=(1000, 128))), 1)


if __name__ == "__main__":
    _rehearse()
