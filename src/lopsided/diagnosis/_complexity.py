"""Standard measures of a class and of a table. `docs/measures.md` gives their sources."""

import numpy as np
lazy from scipy.special import gammaln

from lopsided._neighbors import nearest_among, reduce_distances
from lopsided._runtime.threads import spans
from lopsided.diagnosis._geometry import smaller_product
from lopsided.diagnosis._neighbourhoods import Neighbourhoods, n2_rows
from lopsided.diagnosis._study import Study

_OWN_ROWS, _OTHER_ROWS = 1000, 2000
_MOST_PAIRS = 20_000_000


def _nearer_others(study: Study, n_asked: int, own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For the first rows of `own`, how many `others` are nearer than the rest of `own`, or tie."""

    reference = study.points.take(np.concatenate([own, others]))
    nearer, doubtful = np.zeros(n_asked), np.arange(n_asked)
    if not reference.is_sparse and not reference.codes.size:
        nearer, doubtful = _nearer_by_products(reference.numbers, n_asked, len(own))

    def count(span: slice, squared: np.ndarray) -> None:
        squared[np.arange(len(squared)), doubtful[span]] = np.inf
        nearest = squared[:, : len(own)].min(axis=1, keepdims=True)
        foreign = squared[:, len(own) :]
        ties = np.count_nonzero(squared[:, : len(own)] == nearest, axis=1)
        # Tied rows come in random order, so a share of the others precede the first own one.
        tied = np.count_nonzero(foreign == nearest, axis=1) / (ties + 1)
        nearer[doubtful[span]] = np.count_nonzero(foreign < nearest, axis=1) + tied

    list(reduce_distances(reference.take(doubtful), reference, count))
    return nearer


def _nearer_by_products(
    rows: np.ndarray, n_asked: int, n_own: int
) -> tuple[np.ndarray, np.ndarray]:
    """The same from matrix products, and the rows for which their rounding leaves it in doubt."""
    halves = np.einsum("ij,ij->i", rows, rows) / 2
    error = 8 * (rows.shape[1] + 4) * np.finfo(float).eps * halves.max()
    sure, possible = np.empty((2, n_asked))
    for span in spans(n_asked, max(2**17 // len(rows), min(rows.shape[1], 2**22 // len(rows)))):
        similarity = rows[span] @ rows.T
        similarity -= halves
        np.fill_diagonal(similarity[:, span], -np.inf)
        best, foreign = similarity[:, :n_own].max(axis=1, keepdims=True), similarity[:, n_own:]
        for counts, limit in (sure, best + error), (possible, best - error):
            counts[span] = (foreign > limit).view(np.uint8).sum(axis=1, dtype=np.uint32)
    return sure, np.flatnonzero((sure != possible) | (error == 0))


def corrected_overlap(study: Study, code: int) -> float | None:
    """The class's nearest-neighbour error if the other rows were thinned to its own number."""
    others = study.others(code, _OTHER_ROWS)
    own = study.members[code][: min(_OWN_ROWS, len(others) + 1)]
    if len(own) < 2:
        return None
    nearer = _nearer_others(study, len(own), own, others)
    total, drawn = len(others), len(own) - 1
    left = np.maximum(total - nearer, drawn)
    # The chance that a draw misses all the nearer rows: C(total - nearer, drawn) / C(total, drawn).
    chance = gammaln(left + 1) - gammaln(left - drawn + 1)
    chance -= gammaln(total + 1) - gammaln(total - drawn + 1)
    return float(1 - np.mean(np.exp(chance) * (total - nearer >= drawn)))


def imbalance_impact(study: Study, around: Neighbourhoods, code: int) -> float | None:
    """How much the class's estimated probability would rise at its rows if sizes were equal."""
    members = study.members[code]
    n_others = len(study.whole.classes) - study.whole.counts[code]
    ratio = n_others / study.whole.counts[code]
    if ratio < 1 or len(members) < 2:
        return None

    def rise(share: np.ndarray) -> np.ndarray:
        return ratio * share / (1 - share + ratio * share) - share

    rises = rise(around.own[members] / around.k)
    # A row with no neighbour of its class widens its neighbourhood until it has one.
    alone = around.noise[members]
    if alone.any():
        asked = members[alone][: max(20, _MOST_PAIRS // study.size)]
        own = np.concatenate([members[alone], members[~alone]])
        nearer = _nearer_others(study, len(asked), own, np.flatnonzero(study.classes != code))
        nearer *= n_others / (study.size - len(members))
        rises[alone] = rise(1 / (np.maximum(nearer, around.k) + 1)).mean()
    return float(rises.mean())


def n2(study: Study, around: Neighbourhoods, code: int) -> float | None:
    """Distance to the nearest row of the class, as a share of that plus the distance to another."""
    members = study.members[code]
    if len(members) < 2:
        return None
    asked = n2_rows(study, code)
    distances, whole = around.own_distance[asked], study.whole
    if len(unknown := asked[np.isnan(distances)]):
        if study.weights[code] == 1:
            found = nearest_among(study.points, 1, unknown, np.sort(members))
        else:
            own = np.flatnonzero(whole.classes == code)
            found = nearest_among(whole.points, 1, whole.rows[unknown], own)
        distances[np.isnan(distances)] = np.sqrt(found.squared[:, 0])
    within, between = distances.sum(), around.other_distance[asked].sum()
    return float(within / (within + between)) if within + between else None


def imbalance_degree(counts: list[int]) -> float:
    """One less than the number of small classes, plus how far they are on the way to empty."""
    shortfall = 1 - np.array(counts) * len(counts) / sum(counts)
    small = shortfall[shortfall > 0]
    return float(len(small) - 1 + small.mean()) if len(small) else 0.0


def intrinsic_dimension(study: Study) -> float | None:
    """From how much further a row's second neighbour is than its first."""
    rows = study.shuffle.order[:_OWN_ROWS]
    rows = rows[np.sort(np.unique(study.shuffle.groups[rows], return_index=True)[1])]
    if len(rows) < 10:
        return None
    first, second = nearest_among(study.scaled.take(rows), 2).squared.T
    growth = np.log(second / first).mean() / 2
    # On a grid the same few distances recur, and the estimate means nothing.
    if len(np.unique(first.astype(np.float32).round(5))) < len(first) / 2 and first.min() > 1e-4:
        return None
    return (
        float(min(1 / growth, study.scaled.width))
        if np.mean(second > 1.000001 * first) > 0.5
        else None
    )


def components_for(study: Study, share: float) -> int:
    """How many principal components keep this share of the variance."""
    sample = study.features(study.shuffle.order[: _OWN_ROWS if len(study.sources) > 300 else 5000])
    variances = np.linalg.eigvalsh(smaller_product(sample - sample.mean(axis=0)))[::-1]
    return int(np.count_nonzero(variances.cumsum() < share * variances.sum())) + 1
