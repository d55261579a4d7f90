"""Rebuild a model from the data in its file, trusting none of it.

Trees are walked by compiled code that checks no bounds, so every position is checked here.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_origin, get_type_hints

import numpy as np

from lopsided._data.schema import (
    BooleanType,
    ColumnType,
    DateType,
    NumberType,
    Schema,
    TextType,
    TimeType,
)
from lopsided._data.schema.dates import ORDERS
from lopsided._data.schema.numbers import MARKS
from lopsided._data.wide import EMBEDDING, SPARSE, TEXT, Wide
from lopsided.model._encoding import Encoder
from lopsided.model._encoding.columns import Categories, ColumnEncoder
from lopsided.model._encoding.rates import KEY_BITS, Rates
from lopsided.model._encoding.scores import Score
from lopsided.model._file_record import record_from
from lopsided.model._file_values import floats, places, require, rule_from
from lopsided.model._fitted import Fitted
from lopsided.model._members import Member, Part, can_add_up
from lopsided.model._predictors import (
    LEAF,
    OPERATIONS,
    Kernel,
    Linear,
    Predictor,
    Ratios,
    Trees,
    WithRatios,
    count_outputs,
)
from lopsided.model._rows import Units

TYPES: dict[str, type[ColumnType]] = {
    "number": NumberType, "date": DateType, "time": TimeType,
    "boolean": BooleanType, "text": TextType,
}  # fmt: skip
_RECIPE_KEYS = (
    "members", "calibration", "positive", "costs", "threshold", "min_saving", "drop",
    "random_state",
)  # fmt: skip
_LATER_KEYS = (
    "rounds", "classes", "text", "increasing", "decreasing", "weight", "prevalence", "groups",
    "near_copies", "time", "half_life", "latest_share", "real_rows_only",
)  # fmt: skip


def recipe_from(data: dict[str, Any]) -> dict[str, Any]:
    recipe = {key: data[key] for key in _RECIPE_KEYS}
    recipe |= {key: data[key] for key in _LATER_KEYS if key in data}
    # These are read again when the model is checked or retuned.
    require(all(isinstance(recipe.get(key), list | None) for key in ("groups", "costs")))
    require(all(isinstance(recipe.get(key), str | None) for key in ("time", "weight")))
    return recipe | {"members": [(learner, treatment) for learner, treatment in data["members"]]}


def fitted_from(data: dict[str, Any]) -> Fitted:
    schema, features = _schema(data["schema"]), list(map(str, data["features"]))
    encoder = _encoder(data["encoder"], [schema.types[n] for n in features])
    labels = data["classes"]
    classes = np.array(labels, object if isinstance(labels[0], str) else None)
    members = [_member(each, len(encoder.sources), len(classes)) for each in data["members"]]
    record = (
        None
        if data["record"] is None
        else record_from(data["record"], [schema.types[n] for n in features], len(classes))
    )
    cost_columns = [None if name is None else str(name) for name in data["cost_columns"]]
    require(classes.ndim == 1 and len(cost_columns) == len(classes) >= 2 and members)
    require(all(name in schema.types for name in cost_columns if name is not None))
    require(all(x.source.name in schema.types for x in encoder.scores if x.source.kind != SPARSE))
    require(record is not None or not encoder.scores)  # They came with the same format.
    require(record is None or all(_knows_usual_rows(x, len(encoder.sources)) for x in members))
    return Fitted(
        names=list(map(str, data["names"])),
        named=bool(data["named"]),
        schema=schema,
        features=features,
        ranges=floats(data["ranges"], 2, len(features)),
        commonest=floats(data["commonest"], len(features)),
        encoder=encoder,
        members=members,
        calibration=floats(data["calibration"], count_outputs(len(classes)), len(members) + 1),
        classes=classes,
        positive=int(places([data["positive"]], len(classes))[0]),
        usual_costs=floats(data["usual_costs"], len(classes)),
        cost_columns=cost_columns,
        rule=rule_from(data["rule"]),
        record=record,
    )


def _schema(data: dict[str, Any]) -> Schema:
    types = {
        name: _record(TYPES[each.pop("type")], each) for name, each in data.pop("types").items()
    }
    for kind in types.values():
        require(set(getattr(kind, "marks", ())) <= set(MARKS))
        require(
            set(getattr(kind, "orders", ())) <= set(ORDERS) and not getattr(kind, "spelling", "")
        )
    schema = replace(_record(Schema, data), types=types, is_settled=False)
    require(schema.has_header or schema.target in schema.columns)
    return schema


def _record[Plain](cls: type[Plain], data: dict[str, Any]) -> Plain:
    """A dataclass of plain values and tuples of text."""
    hints = get_type_hints(cls)
    for key, value in data.items():
        if isinstance(value, list):
            require(get_origin(hints[key]) is tuple and all(isinstance(x, str) for x in value))
        else:
            require(
                value == {} if get_origin(hints[key]) is dict else isinstance(value, hints[key])
            )
    return cls(
        **{key: tuple(each) if isinstance(each, list) else each for key, each in data.items()}
    )


def _encoder(data: dict[str, Any], features: list[ColumnType]) -> Encoder:
    rates = []
    for each in data["rates"]:
        keys = np.array(each["keys"], np.int64)
        positions = places(each["positions"], len(features))
        require((np.diff(keys, prepend=-1, append=1 << KEY_BITS) > 0).all() and len(positions))
        rates.append(
            Rates(
                positions.tolist(),
                keys,
                floats(each["table"], len(keys), len(data["rates"][0]["table"][0])),
            )
        )
    return Encoder(_columns(data["columns"], features), list(map(_score, data["scores"])), rates)


def _score(data: dict[str, Any]) -> Score:
    source = Wide(str(data["source"]["name"]), data["source"]["kind"])
    kept = places(data["kept"], 2**31 - 1)
    require(source.kind in (TEXT, EMBEDDING, SPARSE) and (np.diff(kept) > 0).all())
    outputs = len(data["intercept"])
    weights = floats(np.reshape(data["weights"], (len(kept), outputs)), len(kept), outputs)
    return Score(
        source,
        kept,
        floats(data["scale"], len(kept)),
        weights,
        floats(data["intercept"], outputs),
    )


def _columns(data: dict[str, Any], features: list[ColumnType]) -> ColumnEncoder:
    width = len(data["fill"])
    fill, centre, scale, spread, two_valued = (
        floats(data[key], width) for key in ("fill", "centre", "scale", "spread", "two_valued")
    )
    categories = []
    for each in data["categories"]:
        position = int(places([each["position"]], len(features))[0])
        kind = features[position]
        codes = places(each["codes"], len(kind.levels) if isinstance(kind, TextType) else 0)
        counts = floats(each["counts"], len(codes)).astype(int).tolist()
        n_one_hot = int(places([each["n_one_hot"]], len(codes) + 1)[0])
        categories.append(Categories(position, codes.tolist(), counts, n_one_hot))
    require((scale > 0).all() and (spread > 0).all())
    require(all(min(each.counts) > 0 for each in categories))
    encoder = ColumnEncoder(
        numbers=places(data["numbers"], len(features)).tolist(),
        dates=places(data["dates"], len(features)).tolist(),
        categories=categories,
        fill=fill,
        centre=centre,
        scale=scale,
        spread=spread,
        two_valued=two_valued.astype(bool),
        with_blanks=places(data["with_blanks"], width),
    )
    # A trial row shows whether the parts fit each other.
    encoder.transform(np.zeros((1, len(features))))
    return encoder


def _member(data: dict[str, Any], width: int, n_classes: int) -> Member:
    projection = data["projection"]
    if projection is not None:
        projection = floats(projection, width, len(projection[0])).astype(np.float32)
        width = projection.shape[1]
    parts = []
    for part in data["parts"]:
        classes, stored = places(part["classes"], n_classes), part["predictor"]
        require(len(classes) >= 2)
        read = _PREDICTORS[min(_PREDICTORS.keys() & stored.keys())]
        parts.append(Part(read(stored, width, count_outputs(len(classes))), classes))
    require(parts and (can_add_up(parts, n_classes) or not data["adds_up"]))
    return Member(parts, projection, bool(data["adds_up"]))


def _knows_usual_rows(member: Member, width: int) -> bool:
    each = [getattr(part.predictor, "trees", part.predictor) for part in member.parts]
    return all(np.shape(x.means) == (width,) for x in each if isinstance(x, Linear)) and (  # type: ignore[arg-type]
        member.projection is not None
        or all(x.covers is not None for x in each if isinstance(x, Trees))
    )


def _linear(data: dict[str, Any], width: int, outputs: int) -> Linear:
    means = None if data.get("means") is None else floats(data["means"], len(data["means"]))
    return Linear(
        floats(data["weights"], width, outputs), floats(data["intercept"], outputs), means
    )


def _kernel(data: dict[str, Any], width: int, outputs: int) -> Kernel:
    count = len(data["centres"])
    centres = floats(data["centres"], count, width)
    return Kernel(floats(data["scale"], width), centres, _linear(data["linear"], count, outputs))


def _trees(data: dict[str, Any], width: int, outputs: int) -> Trees:
    nodes = len(data["feature"])
    values = floats(data["values"], len(data["values"]), len(data["values"][0]))
    trees = Trees(
        roots=places(data["roots"], nodes),
        outputs=places(data["outputs"], outputs - values.shape[1] + 1),
        feature=places(data["feature"], width, least=LEAF),
        threshold=floats(data["threshold"], nodes),
        left=places(data["left"], nodes),
        right=places(data["right"], nodes),
        values=values,
        base=floats(data["base"], outputs),
        boosted=bool(data["boosted"]),
        covers=None if data.get("covers") is None else places(data["covers"], 2**31 - 1),
    )
    require(len(trees.outputs) == len(trees.roots))
    require(len(trees.left) == len(trees.right) == nodes)
    # Children come after their parent, so every walk ends.
    onward = np.minimum(trees.left, trees.right) > np.arange(nodes)
    require(np.where(trees.feature == LEAF, trees.left < len(values), onward).all())
    # Each node but a root has one parent, so an explanation's walk visits it once.
    is_split = trees.feature != LEAF
    entered = np.concatenate([trees.roots, trees.left[is_split], trees.right[is_split]])
    require((np.bincount(entered, minlength=nodes) == 1).all() and (np.diff(trees.roots) > 0).all())
    require(trees.covers is None or len(trees.covers) == len(values))
    return trees


def _with_ratios(data: dict[str, Any], width: int, outputs: int) -> WithRatios:
    stored, terms = data["ratios"]["units"], data["ratios"]["terms"]
    columns = places(stored["columns"], width)
    units = Units(columns, *(floats(stored[key], len(columns)) for key in Units._fields[1:]))
    kinds, one, other = np.array(terms).T
    checked = (
        places(kinds, len(OPERATIONS)),
        *(places(x, len(columns)) for x in (one, other)),
    )
    return WithRatios(
        Ratios(units, np.column_stack(checked)), _trees(data["trees"], width + len(terms), outputs)
    )


_PREDICTORS: dict[str, Callable[[dict[str, Any], int, int], Predictor]] = {
    "roots": _trees, "centres": _kernel, "ratios": _with_ratios, "weights": _linear,
}  # fmt: skip
