"""The clusters inside each class, and the columns that tell them apart."""

import numpy as np
lazy from sklearn.base import BaseEstimator, clone

from lopsided._neighbors import nearest_between
from lopsided._runtime.threads import spans
from lopsided.diagnosis._density_gaps import LEAST_CLUSTER, cut_into_pieces, merge_pieces
from lopsided.diagnosis._geometry import Whitener, main_directions, squared_distances
from lopsided.diagnosis._study import Study

_SAMPLE, _CLUSTERER_SAMPLE = 400, 5000
_MOST_DIRECTIONS = 6
_ISOLATION = 2.5  # Times as far from its neighbours as they are from theirs.


def find_clusters(study: Study, code: int, clusterer: BaseEstimator | None) -> np.ndarray:
    """A cluster number for each of the class's members, or -1."""
    members, most = study.members[code], _SAMPLE if clusterer is None else _CLUSTERER_SAMPLE
    if len(members) > most:
        study.note(
            f"Classes of over {most:,} rows were clustered on a seeded sample of that many; "
            "their other rows joined the nearest cluster."
        )
    if len(members) < (2 * LEAST_CLUSTER if clusterer is None else LEAST_CLUSTER):
        return np.zeros(len(members), np.int64)
    if clusterer is not None:
        return _with_clusterer(study, members, clusterer)
    sample = study.filled(members[:most])
    # The gaps between whole numbers are no density gaps, so spread each value over its step.
    dither = np.random.default_rng(0).random(sample.shape, np.float32) - np.float32(0.5)
    # Each column's share of it goes by the column's content, and not by its place.
    ranks = (np.cos(np.arange(len(sample))) @ sample).round(3).argsort().argsort()
    sample += dither[:, ranks] * study.steps[study.measured]
    plain = Whitener(sample.mean(axis=0), np.ones(sample.shape[1], np.float32), None)
    views = [plain]
    if study.size - len(members) >= max(len(members), 50):
        # Correlated columns can hide a gap, which shows once the table's usual spread is undone.
        views.append(Whitener.of(study.features(study.others(code, 1000), study.measured)))
    if (bimodal := _bimodal(sample)).any() and not bimodal.all():
        # Scaling hides a gap that all classes share among columns that are mere noise.
        views.append(plain._replace(spread=np.where(bimodal, plain.spread, np.inf)))
    found = [_split(sample, view) for view in views]
    weights, centres, clusters = max(found, key=lambda each: len(set(each[2])))
    if len(set(clusters)) == 1:
        return np.zeros(len(members), np.int64)
    blocks = (study.filled(members[at]) for at in spans(len(members), 2**20 // len(weights)))
    pieces = [squared_distances(block @ weights, centres).argmin(axis=1) for block in blocks]
    return clusters[np.concatenate(pieces)]


def _bimodal(sample: np.ndarray) -> np.ndarray:
    """Kurtosis less squared skew is 1 for two points, and at least 1.5 for one peak (Klaassen)."""
    centred = sample - sample.mean(axis=0)
    spread = centred.std(axis=0)
    standard = centred / np.maximum(spread, 1e-6)
    squares = standard * standard
    shape = (squares * squares).mean(axis=0) - (squares * standard).mean(axis=0) ** 2
    # A flat column has 1.8, and few rows stray far from that by chance.
    return (shape < min(1.5, 1.8 - 3.5 / len(sample) ** 0.5)) & (spread > 1e-6)


def _split(sample: np.ndarray, view: Whitener) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights that project rows, the centres of pieces in that projection, and their clusters."""
    seen = view.apply(sample)
    kept = ~_isolated(seen)
    # Gaps add variance, so they show in the main directions; the others only blur distances.
    count = int(np.clip(kept.sum() // 12, 2, _MOST_DIRECTIONS))
    weights = view.pull_back(main_directions(seen[kept] - seen[kept].mean(axis=0), count))
    rows = (sample[kept] @ weights).astype(np.float64)
    pieces = cut_into_pieces(rows)
    centres = np.array([rows[pieces == piece].mean(axis=0) for piece in range(pieces.max() + 1)])
    return weights, centres, merge_pieces(rows, pieces)


def _isolated(rows: np.ndarray) -> np.ndarray:
    """Rows far from all others, which would claim the main directions and pieces for themselves."""
    squared = squared_distances(rows, rows)
    reach = np.partition(squared, LEAST_CLUSTER - 1, axis=1)[:, LEAST_CLUSTER - 1]
    near = squared <= reach[:, None]
    theirs = np.where(near, reach, np.inf).min(axis=1)
    return reach > _ISOLATION**2 * np.maximum(theirs, np.median(reach))


def _with_clusterer(study: Study, members: np.ndarray, clusterer: BaseEstimator) -> np.ndarray:
    sample, rest = members[:_CLUSTERER_SAMPLE], members[_CLUSTERER_SAMPLE:]
    clusters = np.full(study.size, -1)
    found = clone(clusterer, safe=False).fit_predict(study.points.take(sample).as_matrix())
    clusters[sample] = np.maximum(found, -1)
    if len(rest):
        nearest = nearest_between(study.points, np.sort(sample), rest, 1).rows[:, 0]
        clusters[rest] = clusters[nearest]
    return clusters[members]


def without_rows(clusters: np.ndarray, dropped: np.ndarray) -> np.ndarray:
    """Clusters numbered from the largest, less some rows and the clusters made mostly of them."""
    before = np.bincount(clusters + 1)
    sizes = np.bincount(clusters[~dropped] + 1, minlength=len(before))
    sizes[0] = 0
    remnant = (2 * sizes < before) | ((sizes < before) & (sizes < LEAST_CLUSTER))
    remnant[sizes.argmax()] = False
    sizes[remnant] = 0
    numbers = np.where(sizes > 0, np.argsort(-sizes, kind="stable").argsort(), -1)
    return np.where(dropped, -1, numbers[clusters + 1])


def telling_columns(study: Study, members: np.ndarray, clusters: np.ndarray) -> tuple[str, ...]:
    """Up to three columns, those with the most of their variance between the clusters."""
    if clusters.max() < 1:
        return ()
    chosen = np.flatnonzero(clusters >= 0)[:_CLUSTERER_SAMPLE]
    rows, clusters = study.features(members[chosen]), clusters[chosen]
    rows -= rows.mean(axis=0)
    parts = [rows[clusters == cluster] for cluster in np.unique(clusters)]
    between = sum(len(part) * part.mean(axis=0) ** 2 for part in parts)
    shares = (between / ((rows**2).sum(axis=0) + 1e-6) * (study.sources >= 0)).round(4)
    best = [at for at in np.argsort(-shares, kind="stable") if shares[at] > shares.max() / 2]
    return tuple(dict.fromkeys(study.table.name_of(study.sources[at]) for at in best))[:3]
