"""Tell whose type a value has, without importing the library."""

import sys
from typing import Any

import numpy as np


def is_from(data: Any, library: str, *types: str) -> bool:
    # A module that another thread is still importing may lack its names.
    module = sys.modules.get(library)
    return module is not None and isinstance(data, tuple(getattr(module, x, ()) for x in types))


def is_sparse(data: Any) -> bool:
    return not isinstance(data, np.ndarray) and is_from(data, "scipy.sparse", "sparray", "spmatrix")
