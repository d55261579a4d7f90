"""Bring the data of an older model file up to the present format, which scores it as before."""

from typing import Any

_FIRST_YEAR = 1970  # Formats 1 and 2 read 69 as 2069, and 70 as 1970.
_TYPES = {"numeric": "number", "datetime": "date", "boolean": "boolean", "categorical": "text"}


def to_format_3(model: dict[str, Any]) -> None:
    """From format 1 or 2, which knew only each column's kind and its levels in one spelling."""
    costs = {name: {"type": "number"} for name in model["cost_columns"] if name is not None}
    types: dict[str, dict[str, object]] = {
        x["name"]: {"type": _TYPES[x["kind"]]} for x in model["features"]
    }
    model["features"] = list(types)
    for kind in types.values():
        kind |= {"first_year": _FIRST_YEAR} if kind["type"] == "date" else {}
    for each in model["encoder"]["categories"]:
        types[model["features"][each["position"]]]["levels"] = levels = each.pop("keys")
        each |= {"codes": list(range(len(levels))), "n_one_hot": each.pop("flags")}
    model["schema"] = {"types": costs | types, "blanks": []}
    model["encoder"] = {"columns": model["encoder"], "scores": [], "rates": []}
    model["commonest"] = [1] * len(model["features"])
    model["record"] = None
    for member in model["members"]:
        member["adds_up"] = False
