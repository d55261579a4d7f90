"""The ways in which people write "no value". All are in lower case."""

# Missing in any column.
NOT_A_VALUE = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "<null>", "<na>", "\\n"})
# Among words these may be real categories; among numbers or dates they cannot be.
NOT_A_FIGURE = NOT_A_VALUE | {"none", "nat", "n.a.", "missing", "-", "--", "–", "—", "."}
