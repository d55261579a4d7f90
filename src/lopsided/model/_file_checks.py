"""Rebuild a model from the data in its file, trusting none of it.

Trees are walked by compiled code that checks no bounds, so every position is checked here.
"""

from typing import Any

import numpy as np

from lopsided._data import Kind
from lopsided.model._cells import Cells, InputColumn
from lopsided.model._encoding import Categories, Encoder
from lopsided.model._fitted import Fitted
from lopsided.model._members import Member, Part
from lopsided.model._predictors import LEAF, Kernel, Linear, Trees, count_outputs
from lopsided.model._rule import Rule

_RECIPE_KEYS = (
    "members", "calibration", "positive", "costs", "threshold", "min_saving", "drop",
    "random_state",
)  # fmt: skip


def recipe_from(data: dict[str, Any]) -> dict[str, Any]:
    recipe = {key: data[key] for key in _RECIPE_KEYS}
    return recipe | {"members": [(learner, treatment) for learner, treatment in data["members"]]}


def fitted_from(data: dict[str, Any]) -> Fitted:
    features = [InputColumn(str(x["name"]), Kind(x["kind"]).value) for x in data["features"]]
    encoder, labels = _encoder(data["encoder"], features), data["classes"]
    classes = np.array(labels, object if isinstance(labels[0], str) else None)
    members = [_member(each, len(encoder.is_one_hot), len(classes)) for each in data["members"]]
    cost_columns = [None if name is None else str(name) for name in data["cost_columns"]]
    _require(classes.ndim == 1 and len(cost_columns) == len(classes) >= 2 and members)
    threshold, min_saving = data["rule"]["threshold"], data["rule"]["min_saving"]
    return Fitted(
        names=list(map(str, data["names"])),
        named=bool(data["named"]),
        features=features,
        ranges=_floats(data["ranges"], 2, len(features)),
        encoder=encoder,
        members=members,
        calibration=_floats(data["calibration"], count_outputs(len(classes)), len(members) + 1),
        classes=classes,
        positive=int(_positions([data["positive"]], len(classes))[0]),
        usual_costs=_floats(data["usual_costs"], len(classes)),
        cost_columns=cost_columns,
        rule=Rule(None if threshold is None else float(threshold), float(min_saving)),
    )


def _encoder(data: dict[str, Any], features: list[InputColumn]) -> Encoder:
    width = len(data["fill"])
    fill, centre, scale, spread, two_valued = (
        _floats(data[key], width) for key in ("fill", "centre", "scale", "spread", "two_valued")
    )
    categories = [
        Categories(
            int(each["position"]),
            list(map(str, each["keys"])),
            _floats(each["counts"], len(each["keys"])).astype(int).tolist(),
            int(_positions([each["flags"]], len(each["keys"]) + 1)[0]),
        )
        for each in data["categories"]
    ]
    _require((scale > 0).all() and (spread > 0).all())
    _require(all(min(each.counts) > 0 for each in categories))
    encoder = Encoder(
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
    levels = {at: [""] for at, column in enumerate(features) if column.kind == Kind.CATEGORICAL}
    encoder.transform(Cells(np.zeros((1, len(features))), levels))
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
        read = _trees if "roots" in stored else _kernel if "centres" in stored else _linear
        parts.append(Part(read(stored, width, count_outputs(len(classes))), classes))
    _require(parts)
    return Member(parts, projection)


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
