"""The farthest rows, as the nearest ones in a mirror."""

import numpy as np
lazy from scipy import sparse

from lopsided._data.points import Points
from lopsided._kernels import distances
from lopsided._kernels.layout import Lists
from lopsided._neighbors.index import Neighbors, empty_lists, kernel_rows
from lopsided._neighbors.nearest import nearest_in
from lopsided._runtime.libraries import is_sparse
from lopsided._runtime.threads import run_all, spans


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
    far = matrix[reference]
    if is_sparse(matrix):
        raised = sparse.hstack([far, _heights(far.multiply(far).sum(axis=1))], format="csr")
        mirrored = -matrix[rows]
        mirrored.resize(len(rows), raised.shape[1])
    else:
        centre = far.mean(axis=0)
        far -= centre
        raised = np.hstack([far, _heights(np.einsum("ij,ij->i", far, far))])
        mirrored = np.zeros((len(rows), raised.shape[1]))
        run_all(
            lambda span: np.subtract(centre, matrix[rows[span]], out=mirrored[span, :-1]),
            spans(len(rows), 2**17 // raised.shape[1]),
        )
    lists = empty_lists(rows, k, own_rows=False)
    found = nearest_in(Points.of_numbers(raised), Points.of_numbers(mirrored), k).rows
    lists.found[:] = reference[found]
    measure = distances.measure_sparse_lists if points.is_sparse else distances.measure_lists
    every, parts = kernel_rows(points), spans(len(rows), 2**20 // (k * points.width))
    run_all(lambda span: measure(every, Lists._make(each[span] for each in lists)), parts)
    return Neighbors(lists.squared, lists.found)


def _heights(squared_lengths: np.ndarray) -> np.ndarray:
    column = np.asarray(squared_lengths).reshape(-1, 1)
    return np.sqrt(2 * (column.max() - column))
