"""The ways in which people write "no value". All are in lower case."""

import polars as pl

SPREADSHEET_ERRORS = frozenset(
    {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"}
)
# Missing in any column.
NOT_A_VALUE = SPREADSHEET_ERRORS | {
    *("", "?", "na", "n/a", "#n/a", "nan", "null", "<null>", "<na>", "\\n")
}
# Among words these may be real categories; among numbers or dates they cannot be.
NOT_A_FIGURE = NOT_A_VALUE | {"none", "nat", "n.a.", "missing", "-", "--", "–", "—", "."}

SPACE = " \t\r\n\0\u00a0\u200b\u3000\ufeff"


def folded(text: pl.Expr) -> pl.Expr:
    """Without differences of letter case, spacing or Unicode form, to compare with markers."""
    lower = text.str.normalize("NFKC").str.strip_chars(SPACE).str.to_lowercase()
    return lower.str.replace_all(r"\s+", " ")


def without(values: pl.Series, markers: pl.Series) -> pl.Series:
    """Null for each value that equals a marker."""
    return values.set(values.is_in(markers.drop_nulls().implode()).fill_null(False), None)
