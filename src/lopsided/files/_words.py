"""Columns of text: which cells are missing, and which spellings are one category."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field

import polars as pl

from lopsided.files._missing import NOT_A_VALUE

_SPACE = " \t\r\n\0\u00a0\u200b\u3000\ufeff"
_FEW_VALUES = 50
_PROBE = 1000


@dataclass(frozen=True)
class TextType:
    missing: frozenset[str] = frozenset({""})  # exact spellings
    respelled: dict[str, str] = field(default_factory=dict)

    def parse(self, cells: pl.Series) -> pl.Series:
        changes: dict[str, str | None] = {**self.respelled, **dict.fromkeys(self.missing)}
        if len(cells) > _PROBE and cells.head(_PROBE).n_unique() > _PROBE / 2:
            return trim(cells).replace(changes)
        # Few cells differ, and as a rule few of those change.
        distinct = cells.unique().drop_nulls()
        pairs = zip(distinct.to_list(), trim(distinct).to_list(), strict=True)
        changes = {old: new for old, text in pairs if (new := changes.get(text, text)) != old}
        return cells.replace(changes) if changes else cells


@dataclass(frozen=True)
class BooleanType:
    def parse(self, cells: pl.Series) -> pl.Series:
        truth = {"true": True, "false": False}
        return folded(cells).replace_strict(truth, default=None, return_dtype=pl.Boolean)


def trim(cells: pl.Series) -> pl.Series:
    return _applied(cells, pl.first().str.strip_chars(_SPACE).str.normalize("NFC"))


def folded(cells: pl.Series) -> pl.Series:
    text = pl.first().str.normalize("NFKC").str.strip_chars(_SPACE)
    return _applied(cells, text.str.to_lowercase().str.replace_all(r"\s+", " "))


def _applied(cells: pl.Series, steps: pl.Expr) -> pl.Series:
    """One query for all the steps, as each has a fixed cost."""
    return cells.to_frame("cell").select(steps).to_series().alias(cells.name)


def count_texts(cells: pl.Series) -> pl.DataFrame:
    """Each `text` that occurs, in order of appearance, with its `len`."""
    groups = cells.drop_nulls().to_frame("text").group_by("text", maintain_order=True)
    return groups.agg(pl.len().cast(pl.Int64))


def join_counts(counts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(counts).group_by("text", maintain_order=True).sum()


def find_text_type(
    counts: pl.DataFrame, missing: Set[str] | None, *, merges: bool, is_target: bool
) -> TextType:
    """`counts` is the result of `count_texts`."""
    if not (trimmed := trim(counts["text"])).equals(counts["text"]):
        counts = join_counts([counts.with_columns(trimmed)])
    counts, n_cells = counts.sort("len", descending=True, maintain_order=True), counts["len"].sum()
    counts = counts.with_columns(key=folded(counts["text"]))
    if missing is None:
        missing = NOT_A_VALUE - {"na"} if _na_is_a_code(counts) else NOT_A_VALUE
    is_missing = counts["key"].is_in(list(missing))
    absent = frozenset(counts["text"].filter(is_missing)) | {""}
    counts = counts.filter(~is_missing)

    # In ids and free text, which seldom repeat, letter case may well be the difference.
    is_category = counts.height <= _FEW_VALUES or counts.height <= int(n_cells) / 2
    if not merges or not (is_target or is_category):
        return TextType(absent)
    if is_target:  # A stray full stop would make a class, and the rarest at that.
        counts = counts.with_columns(pl.col("key").str.strip_suffix("."))
    usual = pl.col("text").first().over("key")
    changes = counts.select("text", usual=usual).filter(pl.col("text") != pl.col("usual"))
    return TextType(absent, dict(changes.iter_rows()))


def _na_is_a_code(counts: pl.DataFrame) -> bool:
    """Whether NA stands among codes such as EU and US, or Na among K and Cl."""
    others = counts.filter(~pl.col("key").is_in([*NOT_A_VALUE, "yes", "no", "true", "false"]))
    return others["text"].str.contains("^(?:[A-Z]{2,5}|[A-Z][a-z])$").sum() * 2 > others.height
