"""The farthest rows, as the nearest ones in a mirror."""

import numpy as np
lazy from scipy import sparse

from lopsided._data.points import Points
from lopsided._kernels import distances
from lopsided._kernels.layout import Lists
from lopsided._neighbors.choice import build_index
from lopsided._neighbors.index import Neighbors, empty_lists, improve_all, kernel_rows
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.threads import run_all, spans, thread_count

_LEAST_CELLS, _PART_CELLS = 2**14, 2**18


def farthest_between(points: Points, reference: np.ndarray, rows: np.ndarray, k: int) -> Neighbors:
    """For the points at `rows`, the k farthest of those at `reference`, farthest first.

    Raise each reference point r to the height sqrt(2 (M - |r|^2)), where M is the largest |r|^2.
    Its squared distance from the mirrored query -x is then 2 |x|^2 + 2 M - |x - r|^2, so the
    nearest is the farthest from x. Rows whose distances agree to rounding may swap places.
    """
    # From amid the reference points, lengths are of the size of the distances sought.
    numbers = points.numbers
    if points.codes.size and not points.is_sparse:  # Beside one-hot columns they may turn sparse.
        numbers = numbers - numbers[reference].mean(axis=0)
    matrix = Points(numbers, points.codes, points.mismatch).as_matrix()
    far, centre = matrix[reference], np.zeros(0)
    if is_sparse(matrix):
        raised = sparse.hstack([far, _heights(far.multiply(far).sum(axis=1))], format="csr")
    else:
        far -= (centre := far.mean(axis=0))
        raised = np.hstack([far, _heights(np.einsum("ij,ij->i", far, far))])
    targets, width = Points.of_numbers(raised), raised.shape[1]
    index = build_index(targets, kernel_rows(targets), np.arange(len(reference)), k, len(rows))
    measure = distances.measure_sparse_lists if points.is_sparse else distances.measure_lists
    every, lists = kernel_rows(points), empty_lists(rows, k, own_rows=False)

    def search(span: slice) -> None:
        own = matrix[rows[span]]
        if is_sparse(own):
            mirrored = -own
            mirrored.resize(own.shape[0], width)
        else:
            mirrored = np.zeros((len(own), width))
            np.subtract(centre, own, out=mirrored[:, :-1])
        nearest = empty_lists(np.arange(own.shape[0]), k, own_rows=False)
        improve_all(index, kernel_rows(Points.of_numbers(mirrored)), nearest)
        lists.found[span] = reference[nearest.found]
        measure(every, Lists._make(each[span] for each in lists))

    # The mirror is made a part at a time, so that it stays in the cache.
    shared = len(rows) // (2 * thread_count()) + 1
    size = shared if is_sparse(matrix) else min(shared, max(_PART_CELLS // width, 96))
    run_all(search, spans(len(rows), max(size, _LEAST_CELLS // width)))
    return Neighbors(lists.squared, lists.found)


def _heights(squared_lengths: np.ndarray) -> np.ndarray:
    column = np.asarray(squared_lengths).reshape(-1, 1)
    return np.sqrt(2 * (column.max() - column))
