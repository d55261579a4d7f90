"""Find rows that come from one subject: by an id, by steady columns, or as near-copies."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import connected_components

from lopsided._data import Kind, Points
from lopsided._data.dataset import Dataset
from lopsided._data.groups import group_codes
from lopsided._data.hashes import row_hashes
from lopsided._data.profile import name_words
from lopsided._folds.dating import is_clock
from lopsided._neighbors import nearest_among
from lopsided._runtime.ranks import ranks_of
from lopsided._runtime.threads import in_threads

_SUBJECTS = """customer cust client patient pat pt subject subj user member person participant
respondent student employee household family account acct card cardholder cc borrower applicant
policy policyholder claimant case driver player donor subscriber visitor individual animal firm
company device machine engine unit vehicle session mrn msisdn phone mobile email imei ssn iban pid
uid cid kunde cliente paciente usuario"""
_RECURRING = """merchant store shop branch zip zipcode postcode postal city town county state region
district country product item sku category mcc brand make model type class agent rep dealer vendor
supplier seller provider physician doctor hospital clinic ward school terminal atm channel campaign
department dept mgr manager role resource job occupation diagnosis airport station site"""
_ID = "id|ids|no|nr|nbr|num|number|key|ref|code|hash|uuid|name"
_ANY = "|".join(_SUBJECTS.split())
_LONG = "|".join(word for word in _SUBJECTS.split() if len(word) > 4)  # No other word ends so.
_SUBJECT_NAME = re.compile(rf"(id ?)?({_ANY})|((.* )?({_ANY})|.*({_LONG})) ?({_ID})")
_LEAST_SUBJECTS, _LEAST_NUMBERED = 20, 100
_PROBE_ROWS, _PROBE_COLUMNS, _PAIRS, _STARTS = 60_000, 60, 3000, 10
_LEAST_SHARE = 0.3  # Of the rows that have a companion, where no id vouches for the groups.
_NEIGHBORS, _QUERIES = 40, 300
_CLEAR_GAP = 11.0  # Under an even density a gap's score is exponential, so this is 1 in 60,000.


class Subjects(NamedTuple):
    """`codes` numbers each row's subject. `how` says what showed them, to follow "told by".

    `id_position` is the column that names them, if any. Unless `is_certain`, they count only if
    their rows also share their labels' luck. `subjects_by` finds them again from their `columns`.
    """

    codes: np.ndarray
    how: str
    id_position: int | None = None
    is_certain: bool = False
    columns: tuple[str, ...] = ()
    are_near: bool = False


def is_recurring(name: str) -> bool:
    """Whether a column is named like a category whose levels new rows will have too."""
    words = {word.removesuffix("id") for word in name_words(name)} | set(name_words(name))
    return bool(words.intersection(_RECURRING.split())) and not _names_subjects(name)


def _names_subjects(name: str) -> bool:
    return _SUBJECT_NAME.fullmatch(" ".join(name_words(name))) is not None


def subjects_by(dataset: Dataset, names: Sequence[str], *, are_near: bool) -> np.ndarray | None:
    """A number for each set of rows that are equal in these columns, or nearly so."""
    if not names[1:]:
        return group_codes(dataset.column(names[0], "groups"))
    places = [dataset.features.index(at) for at in dataset.source.positions_of(names)]
    if are_near:
        return next((each.codes for each in _near_copies(dataset, places)), None)
    return _without_crowds(np.unique(row_hashes(dataset.values[:, places]), return_inverse=True)[1])


def _repeated_share(codes: np.ndarray) -> float:
    return float((np.bincount(codes)[codes] > 1).mean())


def _can_be_subjects(codes: np.ndarray, least_share: float) -> bool:
    sizes = np.bincount(codes)
    is_spread = np.count_nonzero(sizes) >= _LEAST_SUBJECTS and sizes.max() <= len(codes) / 4
    return bool(is_spread and _repeated_share(codes) >= least_share)


def find_subjects(dataset: Dataset, telling: list[int]) -> Iterator[Subjects]:
    """The likeliest first. `telling` are the places among the features that a model relies on."""
    named, others = list[Subjects](), list[Subjects]()
    for at, column in enumerate(dataset.columns):
        kind, is_named = dataset.source.kinds[at], _names_subjects(column.name)
        is_code = column.kind in ("id", "text") or name_words(column.name)[-1] in ("id", "key")
        is_free = column.role in ("feature", "id", "text", "dropped") and at not in dataset.kept
        if not is_free or kind in (Kind.BOOLEAN, Kind.DATETIME) or is_recurring(column.name):
            continue
        if is_named or is_code or kind is Kind.CATEGORICAL or column.role == "dropped":
            cells = dataset.sample.table.columns[at]
            if _repeated_share(cells.levels().codes + 1) and _can_be_subjects(
                codes := group_codes(cells), 0.02
            ):
                found = Subjects(
                    codes, repr(column.name), at, is_named or column.kind == "id", (column.name,)
                )
                (named if found.is_certain else others).append(found)
    if named:  # A household holds its people, and a customer their accounts.
        yield min(named, key=lambda each: each.codes.max())
        return
    if not dataset.features:
        return
    probe = _Probe(dataset)
    for found in sorted(others, key=lambda each: -each.codes.max())[:_STARTS]:
        if found.codes.max() >= len(found.codes) / 60 and (
            _is_panel(found) or probe.has_traits(found)
        ):
            yield found
    unnamed = [*probe.by_steady_columns(), *_numbered(dataset, telling)]
    measured = [at for at in probe.columns if probe.is_measured[at]]
    for places in dict.fromkeys(map(tuple, (measured, [at for at in measured if at in telling]))):
        unnamed += _near_copies(dataset, list(places))
    # Rounded near-copies also agree in some columns, which joins only part of a subject's rows.
    yield from sorted(unnamed, key=lambda each: each.codes.max())


def _is_panel(found: Subjects) -> bool:
    """Whether a code is named as an id, or its rows are together or as many for each level.

    The levels of a category come as they happen to, in no order and in uneven numbers.
    """
    sizes, runs = np.bincount(found.codes), 1 + np.count_nonzero(np.diff(found.codes))
    is_named = name_words(found.columns[0])[-1] in ("id", "key")
    return bool(
        is_named
        or runs < 1.1 * len(sizes) < len(found.codes) / 2
        or sizes.var() < 0.3 * (sizes.mean() - 1)
    )


class _Probe:
    """Distinct rows, and the columns with the most values, as codes."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._random = dataset, np.random.default_rng(0)
        values = dataset.values
        rows = self._random.permutation(len(values))[:_PROBE_ROWS]
        head = np.sort(values[rows[:1000]], axis=0)
        variety = (head[1:] > head[:-1]).sum(axis=0)
        self.columns = sorted(np.argsort(-variety, kind="stable")[:_PROBE_COLUMNS].tolist())
        self.is_measured = (variety >= 30) & (np.array(dataset.kinds) != Kind.CATEGORICAL)
        self._rows = rows[np.sort(np.unique(row_hashes(values[rows]), return_index=True)[1])]
        self._least_share = _LEAST_SHARE * len(rows) / len(values)  # A part has fewer companions.
        cells = [np.unique(values[self._rows, at], return_inverse=True)[1] for at in self.columns]
        self._codes = np.column_stack(cells)
        shares = (np.bincount(each) / len(each) for each in cells)
        self._chance = np.array([each @ each for each in shares])  # That two rows agree.

    def _pairs(self, key: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows with one key. A key that a tenth of the rows have is a default, and no one's own."""
        order = np.argsort(key, kind="stable")
        is_own = np.bincount(key)[key[order[1:]]] <= len(key) / 10
        places = np.flatnonzero((key[order[1:]] == key[order[:-1]]) & is_own)
        places = self._random.permutation(places)[:_PAIRS]
        return order[places], order[places + 1]

    def _agreement(self, key: np.ndarray) -> np.ndarray:
        """Cohen's kappa of each column among rows with one key; 0 where chance could explain it."""
        one, other = self._pairs(key)
        if len(one) < _LEAST_SUBJECTS:
            return np.zeros(len(self.columns))
        rate, chance = (self._codes[one] == self._codes[other]).mean(axis=0), self._chance
        is_clear = rate - chance > 6 * np.sqrt(chance * (1 - chance) / len(one)) + 5 / len(one)
        return np.where(
            is_clear & (chance < 0.6), (rate - chance) / np.maximum(1 - chance, 1e-9), 0
        )

    def has_traits(self, found: Subjects) -> bool:
        """Whether other columns are much the same in a group's rows, as a person's age would be."""
        key = found.codes[self._rows]
        steady, (one, other) = self._agreement(key) > 0.9, self._pairs(key)
        for place, at in enumerate(self.columns):
            if self._dataset.features[at] == found.id_position:
                steady[place] = False
            elif self.is_measured[at] and len(one) >= _LEAST_SUBJECTS:
                ranks = ranks_of(self._codes[:, place])
                steady[place] |= np.mean((ranks[one] - ranks[other]) ** 2) < ranks.var()
        return bool(steady.sum() >= 2 or steady[self.is_measured[self.columns]].any())

    def by_steady_columns(self) -> Iterator[Subjects]:
        repeats = [_repeated_share(each) for each in self._codes.T]
        starts = [
            at for at in np.argsort(self._chance) if self._chance[at] < 0.1 and repeats[at] > 0.1
        ]
        tried = set[tuple[int, ...]]()
        for start in starts[:_STARTS]:
            steady = self._steady_with(int(start))
            if len(steady) < 2 or len(steady) == self._dataset.values.shape[1] or steady in tried:
                continue
            tried.add(steady)
            places = [self.columns[at] for at in steady]
            if not self.is_measured[places].any():  # Categories alone combine again in new rows.
                continue
            values, features = self._dataset.values, self._dataset.features
            codes = np.unique(row_hashes(values[:, places]), return_inverse=True)[1]
            names = [self._dataset.columns[features[at]].name for at in places]
            levels = [len(np.unique(values[:, at])) for at in places]
            is_category = any(
                is_clock(n) or (is_recurring(n) and 2 * count > codes.max())
                for n, count in zip(names, levels, strict=True)
            )
            codes = _without_crowds(codes)
            if not is_category and _can_be_subjects(codes[self._rows], self._least_share):
                yield Subjects(
                    codes, f"their equal {', '.join(map(repr, names[:6]))}", columns=tuple(names)
                )

    def _steady_with(self, start: int) -> tuple[int, ...]:
        """Narrow the key by the column that agrees most, until those left do not agree at all."""
        key, chosen = self._codes[:, start], [start]
        for _ in range(3):
            kappa = self._agreement(key)
            steady = {*chosen, *np.flatnonzero(kappa > 0.9).tolist()}
            # Related columns agree somewhat more often than by chance, and a subject's far more.
            kappa[[*steady]] = 0
            kappa[kappa < self._chance / 2] = 0
            if len(steady) > len(chosen) or not kappa.any():
                break
            chosen.append(int(kappa.argmax()))
            both = key * len(key) + self._codes[:, chosen[-1]]
            key = np.unique(both, return_inverse=True)[1]
        return tuple(sorted(steady))


def _numbered(dataset: Dataset, places: list[int]) -> Iterator[Subjects]:
    """Whole numbers that repeat and are evenly spread, as ids are and measurements seldom.

    The column stays a feature, so that an effect of its size is not taken for shared luck.
    """
    for place in places:
        name, cells = dataset.columns[dataset.features[place]].name, dataset.values[:, place]
        is_free = dataset.features[place] not in dataset.kept and not is_recurring(name)
        if is_free and not is_clock(name) and dataset.kinds[place] is Kind.NUMERIC:
            values, codes = np.unique(cells, return_inverse=True)
            if len(values) < _LEAST_NUMBERED or (values % 1).any():
                continue
            shares = np.bincount(codes).cumsum() / len(codes)
            is_even = np.abs(shares - (values - values[0]) / np.ptp(values)).max() < 0.12
            if is_even and _can_be_subjects(codes, 0.5):
                yield Subjects(codes, repr(name), columns=(name,))


def _without_crowds(codes: np.ndarray) -> np.ndarray:
    """A group far larger than a subject could be falls into single rows."""
    is_crowd = np.bincount(codes)[codes] > max(50, len(codes) / 50)
    alone = np.where(is_crowd, len(codes) + np.arange(len(codes)), codes)
    return np.unique(alone, return_inverse=True)[1]


def _near_copies(dataset: Dataset, places: list[int]) -> Iterator[Subjects]:
    """Rows in tight clumps: a row's distances to its neighbours have a gap."""
    values = dataset.values
    if len(places) < 2 or len(values) < 4 * _NEIGHBORS:
        return

    def drawn_in(place: int) -> np.ndarray:
        cells = np.ascontiguousarray(values[:, place])
        low, middle, high = np.nanquantile(cells, [0.1, 0.5, 0.9])
        return np.nan_to_num(np.arcsinh((cells - middle) / (high - low if high > low else 1)))

    scaled = np.array(list(in_threads(drawn_in, places, worthwhile=len(values) > 20_000))).T
    _, firsts, copies = np.unique(row_hashes(scaled), return_index=True, return_inverse=True)
    if len(firsts) < 4 * _NEIGHBORS:
        return
    points = Points.of_numbers(np.ascontiguousarray(scaled[firsts]))

    def companions(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        squared, found = nearest_among(points, _NEIGHBORS, rows)
        logs, ranks = np.log(np.maximum(squared, 1e-300)) / 2, np.arange(1, _NEIGHBORS)
        gaps = np.diff(logs, axis=1) * ranks
        usual = np.median(gaps[:, _NEIGHBORS // 2 :]) / np.log(2) + 1e-12
        clear = np.where(gaps.max(axis=1) > _CLEAR_GAP * usual, gaps.argmax(axis=1) + 1, 0)
        inside = np.arange(_NEIGHBORS) < clear[:, None]
        return rows.repeat(clear), found[inside]

    queries = np.sort(np.random.default_rng(0).permutation(len(firsts))[:_QUERIES])
    if len(np.unique(companions(queries)[0])) < _LEAST_SHARE * len(queries):
        return
    one, other = companions(np.arange(len(firsts)))
    links = sparse.coo_array((np.ones(len(one)), (one, other)), (len(firsts), len(firsts)))
    codes = _without_crowds(connected_components(links, directed=False)[1][copies])
    if _can_be_subjects(codes, _LEAST_SHARE):
        names = tuple(dataset.columns[dataset.features[at]].name for at in places)
        yield Subjects(codes, "being near-copies of each other", columns=names, are_near=True)
