"""Rebuild a model from the data in its file, trusting none of it.

Trees are walked by compiled code that checks no bounds, so every position is checked here.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, get_origin, get_type_hints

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
from lopsided.model._encoding.columns import Categories, Columns
from lopsided.model._encoding.rates import KEY_BITS, Rates
from lopsided.model._encoding.scores import Score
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
from lopsided.model._rule import Rule

Record = TypeVar("Record")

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
    return recipe | {"members": [(learner, treatment) for learner, treatment in data["members"]]}


def fitted_from(data: dict[str, Any]) -> Fitted:
    schema, features = _schema(data["schema"]), list(map(str, data["features"]))
    encoder, labels = (
        _encoder(data["encoder"], [schema.types[n] for n in features]),
        data["classes"],
    )
    classes = np.array(labels, object if isinstance(labels[0], str) else None)
    members = [_member(each, len(encoder.sources), len(classes)) for each in data["members"]]
    cost_columns = [None if name is None else str(name) for name in data["cost_columns"]]
    _require(classes.ndim == 1 and len(cost_columns) == len(classes) >= 2 and members)
    _require(all(name in schema.types for name in cost_columns if name is not None))
    _require(all(x.source.name in schema.types for x in encoder.scores if x.source.kind != SPARSE))
    threshold, min_saving = data["rule"]["threshold"], data["rule"]["min_saving"]
    return Fitted(
        names=list(map(str, data["names"])),
        named=bool(data["named"]),
        schema=schema,
        features=features,
        ranges=_floats(data["ranges"], 2, len(features)),
        commonest=_floats(data["commonest"], len(features)),
        encoder=encoder,
        members=members,
        calibration=_floats(data["calibration"], count_outputs(len(classes)), len(members) + 1),
        classes=classes,
        positive=int(_positions([data["positive"]], len(classes))[0]),
        usual_costs=_floats(data["usual_costs"], len(classes)),
        cost_columns=cost_columns,
        rule=Rule(None if threshold is None else float(threshold), float(min_saving)),
    )


def _schema(data: dict[str, Any]) -> Schema:
    types = {
        name: _record(TYPES[each.pop("type")], each) for name, each in data.pop("types").items()
    }
    for kind in types.values():
        _require(set(getattr(kind, "marks", ())) <= set(MARKS))
        _require(
            set(getattr(kind, "orders", ())) <= set(ORDERS) and not getattr(kind, "spelling", "")
        )
    schema = replace(_record(Schema, data), types=types, is_settled=False)
    _require(schema.has_header or schema.target in schema.columns)
    return schema


def _record(cls: type[Record], data: dict[str, Any]) -> Record:
    """A dataclass of plain values and tuples of text."""
    hints = get_type_hints(cls)
    for key, value in data.items():
        if isinstance(value, list):
            _require(get_origin(hints[key]) is tuple and all(isinstance(x, str) for x in value))
        else:
            _require(
                value == {} if get_origin(hints[key]) is dict else isinstance(value, hints[key])
            )
    return cls(
        **{key: tuple(each) if isinstance(each, list) else each for key, each in data.items()}
    )


def _encoder(data: dict[str, Any], features: list[ColumnType]) -> Encoder:
    rates = []
    for each in data["rates"]:
        keys, positions = (
            np.array(each["keys"], np.int64),
            _positions(each["positions"], len(features)),
        )
        _require((np.diff(keys, prepend=-1, append=1 << KEY_BITS) > 0).all() and len(positions))
        rates.append(
            Rates(
                positions.tolist(),
                keys,
                _floats(each["table"], len(keys), len(data["rates"][0]["table"][0])),
            )
        )
    return Encoder(_columns(data["columns"], features), list(map(_score, data["scores"])), rates)


def _score(data: dict[str, Any]) -> Score:
    source, kept = (
        Wide(str(data["source"]["name"]), data["source"]["kind"]),
        _positions(data["kept"], 2**31 - 1),
    )
    _require(source.kind in (TEXT, EMBEDDING, SPARSE) and (np.diff(kept) > 0).all())
    outputs = len(data["intercept"])
    weights = _floats(np.reshape(data["weights"], (len(kept), outputs)), len(kept), outputs)
    return Score(
        source,
        kept,
        _floats(data["scale"], len(kept)),
        weights,
        _floats(data["intercept"], outputs),
    )


def _columns(data: dict[str, Any], features: list[ColumnType]) -> Columns:
    width = len(data["fill"])
    fill, centre, scale, spread, two_valued = (
        _floats(data[key], width) for key in ("fill", "centre", "scale", "spread", "two_valued")
    )
    categories = []
    for each in data["categories"]:
        position = int(_positions([each["position"]], len(features))[0])
        kind = features[position]
        codes = _positions(each["codes"], len(kind.levels) if isinstance(kind, TextType) else 0)
        counts = _floats(each["counts"], len(codes)).astype(int).tolist()
        n_one_hot = int(_positions([each["n_one_hot"]], len(codes) + 1)[0])
        categories.append(Categories(position, codes.tolist(), counts, n_one_hot))
    _require((scale > 0).all() and (spread > 0).all())
    _require(all(min(each.counts) > 0 for each in categories))
    encoder = Columns(
        numbers=_positions(data["numbers"], len(features)).tolist(),
        dates=_positions(data["dates"], len(features)).tolist(),
        categories=categories,
        fill=fill,
        centre=centre,
        scale=scale,
        spread=spread,
        two_valued=two_valued.astype(bool),
        with_blanks=_positions(data["with_blanks"], width),
    )
    # A trial row shows whether the parts fit each other.
    encoder.transform(np.zeros((1, len(features))))
    return encoder


def _member(data: dict[str, Any], width: int, n_classes: int) -> Member:
    projection = data["projection"]
    if projection is not None:
        projection = _floats(projection, width, len(projection[0])).astype(np.float32)
        width = projection.shape[1]
    parts = []
    for part in data["parts"]:
        classes, stored = _positions(part["classes"], n_classes), part["predictor"]
        _require(len(classes) >= 2)
        read = _PREDICTORS[min(_PREDICTORS.keys() & stored.keys())]
        parts.append(Part(read(stored, width, count_outputs(len(classes))), classes))
    _require(parts and (can_add_up(parts, n_classes) or not data["adds_up"]))
    return Member(parts, projection, bool(data["adds_up"]))


def _linear(data: dict[str, Any], width: int, outputs: int) -> Linear:
    return Linear(_floats(data["weights"], width, outputs), _floats(data["intercept"], outputs))


def _kernel(data: dict[str, Any], width: int, outputs: int) -> Kernel:
    count = len(data["centres"])
    centres = _floats(data["centres"], count, width)
    return Kernel(_floats(data["scale"], width), centres, _linear(data["linear"], count, outputs))


def _trees(data: dict[str, Any], width: int, outputs: int) -> Trees:
    nodes = len(data["feature"])
    values = _floats(data["values"], len(data["values"]), len(data["values"][0]))
    trees = Trees(
        roots=_positions(data["roots"], nodes),
        outputs=_positions(data["outputs"], outputs - values.shape[1] + 1),
        feature=_positions(data["feature"], width, least=LEAF),
        threshold=_floats(data["threshold"], nodes),
        left=_positions(data["left"], nodes),
        right=_positions(data["right"], nodes),
        values=values,
        base=_floats(data["base"], outputs),
        boosted=bool(data["boosted"]),
    )
    _require(len(trees.outputs) == len(trees.roots))
    _require(len(trees.left) == len(trees.right) == nodes)
    # Children come after their parent, so every walk ends.
    onward = np.minimum(trees.left, trees.right) > np.arange(nodes)
    _require(np.where(trees.feature == LEAF, trees.left < len(values), onward).all())
    return trees


def _with_ratios(data: dict[str, Any], width: int, outputs: int) -> WithRatios:
    stored, terms = data["ratios"]["units"], data["ratios"]["terms"]
    columns = _positions(stored["columns"], width)
    units = Units(columns, *(_floats(stored[key], len(columns)) for key in Units._fields[1:]))
    kinds, one, other = np.array(terms).T
    checked = (
        _positions(kinds, len(OPERATIONS)),
        *(_positions(x, len(columns)) for x in (one, other)),
    )
    return WithRatios(
        Ratios(units, np.column_stack(checked)), _trees(data["trees"], width + len(terms), outputs)
    )


_PREDICTORS: dict[str, Callable[[dict[str, Any], int, int], Predictor]] = {
    "roots": _trees, "centres": _kernel, "ratios": _with_ratios, "weights": _linear,
}  # fmt: skip


def _floats(data: Any, *shape: int) -> np.ndarray:
    array = np.array(data, np.float64)
    _require(array.shape == shape and np.isfinite(array).all())
    return array


def _positions(data: Any, count: int, least: int = 0) -> np.ndarray:
    array = np.array(data, np.int32)
    _require(array.ndim == 1 and ((array >= least) & (array < count)).all())
    return array


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("The parts of the model do not fit together.")
