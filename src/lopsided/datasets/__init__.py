"""Tables with a rare class: generated, cut from your own, or downloaded."""

from lopsided.datasets._benchmark import fetch_datasets
from lopsided.datasets._examples import make_example
from lopsided.datasets._imbalance import make_imbalance
from lopsided.datasets._loans import make_loans

__all__ = ["fetch_datasets", "make_example", "make_imbalance", "make_loans"]
