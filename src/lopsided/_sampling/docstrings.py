"""Entries that many docstrings share. In a docstring, a line `{name}` stands for one."""

import re

_ENTRIES = {
    "over_strategy": """\
sampling_strategy : str, float, dict or callable, default="auto"
    Which classes grow, and how far. "auto" or "not majority", "minority", "not minority" and "all"
    bring those classes to the size of the largest. A float is rare rows per common row afterwards.
    A dict, or a function of y that gives one, holds each class's rows afterwards.""",
    "under_strategy": """\
sampling_strategy : str, float, dict or callable, default="auto"
    Which classes shrink, and how far. "auto" or "not minority", "majority", "not majority" and
    "all" bring those classes to the size of the smallest. A float is rare rows per common row
    afterwards. A dict, or a function of y that gives one, holds each class's rows afterwards.""",
    "clean_strategy": """\
sampling_strategy : str, list or callable, default="auto"
    Which classes may lose rows: "auto" or "not minority", "majority", "not majority", "all", a list
    of labels, or a function of y that gives a dict with those as its keys.""",
    "ranges": """\
sampling_strategy : {"balance", "extreme"} or list of float, default="balance"
    The ranges of y get equal sizes, or sizes inverse to their own, or grow by these factors, from
    the lowest range to the highest. A rare range never shrinks, and a common one never grows.
relevance : {"auto", "high", "low"}, dict or callable, default="auto"
    How much each value of y matters, as in `relevance_of`.
threshold : float, default=0.5
    A run of values with at least this relevance is a rare range.""",
    "random_state": """\
random_state : int or RandomState, optional
    Seeds the random draws, so that a run can be repeated.""",
    "n_jobs": """\
n_jobs : int, optional
    The most threads; all cores by default. It never changes the result.""",
    "metric": """\
metric : {"euclidean", "cosine"}, default="euclidean"
    How neighbours are found. Cosine suits embeddings.""",
    "scale": """\
scale : bool, default=False
    Measure distance on standardised columns, as raw tables need. The output keeps its units.""",
    "passthrough": """\
passthrough : column or list of columns, optional
    Columns, such as ids, that stay out of distances. A new row has its first parent's.""",
    "one_hot": """\
one_hot : "auto" or list, optional
    Indicator columns, or lists of them. A new row takes them all from its nearer parent, so each
    group keeps exactly one level. "auto" is every column that holds only 0 and 1.""",
    "keep_index": """\
keep_index : bool, default=False
    In pandas, kept rows keep their index labels, and added rows get new ones.""",
    "sampling_strategy_": """\
sampling_strategy_ : dict
    For each class chosen, the rows to add, or to keep.""",
    "sample_indices_": """\
sample_indices_ : ndarray of int
    The input row behind each output row.""",
    "ranges_": """\
ranges_ : list of named tuples
    For each range of y: `low`, `high`, `is_rare`, and its rows `before` and `after`.""",
    "provenance_": """\
provenance_ : Provenance
    Where each output row came from.
n_features_in_ : int
    The number of columns.
feature_names_in_ : ndarray of str
    Their names, if they have any.""",
}


def filled(docstring: str | None) -> str | None:
    # Python has taken the indentation off, and with -OO, the whole docstring.
    return docstring and re.sub(
        r"^\{(\w+)\}$", lambda line: _ENTRIES[line[1]], docstring, flags=re.M
    )
