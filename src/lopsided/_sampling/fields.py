"""Constructors written from annotated fields, and the fields that many estimators share."""

from annotationlib import get_annotations
from dataclasses import dataclass, field
from typing import Any, dataclass_transform

from lopsided._runtime.typing import Columns, SamplingStrategy, Seed
from lopsided._sampling.docstrings import filled

_DATACLASSES: dict[type, type[Any]] = {}


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
def constructor[Class: type[Any]](cls: Class) -> Class:
    """Give a class the `__init__` of a dataclass of its fields and its bases', keyword-only.

    The fields move to a dataclass on the side, and the class does not become one. Otherwise its
    defaults would answer `hasattr` for a subclass that lacks the parameter, and Dask would copy and
    hash a fitted estimator by its parameters alone. Shared entries are filled into its docstring.
    """
    cls.__doc__ = filled(cls.__doc__)
    annotations = get_annotations(cls)
    body = {"__annotations__": annotations, "__module__": cls.__module__, "__doc__": cls.__doc__}
    for name in annotations:
        body[name] = vars(cls)[name]
        delattr(cls, name)
    if hasattr(cls, "__post_init__"):
        body["__post_init__"] = cls.__post_init__
    bases = tuple(_DATACLASSES[base] for base in cls.__mro__ if base in _DATACLASSES)
    _DATACLASSES[cls] = dataclass(eq=False, repr=False, kw_only=True)(
        type(cls.__name__, bases, body)
    )
    cls.__init__ = _DATACLASSES[cls].__init__
    return cls


@constructor
class Targeted:
    sampling_strategy: SamplingStrategy = "auto"


@constructor
class Indexed:
    keep_index: bool = False


@constructor
class Seeded:
    random_state: Seed = None


@constructor
class Measuring(Indexed):
    scale: bool = False
    passthrough: Columns | None = None


@constructor
class Searching(Measuring):
    metric: str = "euclidean"


@constructor
class Synthesising:
    one_hot: Columns | None = None


@constructor
class Threaded:
    n_jobs: int | None = None
