"""Results as text, pictures and pages. matplotlib and Jinja load only when something is drawn."""

from typing import Any

from lopsided._report.text import describe

__all__ = ["describe", "notebook_html", "plot_comparison", "plot_diagnosis"]


def plot_diagnosis(diagnosis: Any, kind: str = "map", color: str = "class") -> Any:
    """A figure: "counts", "types", or a "map" coloured by "class", "type" or "cluster"."""
    from lopsided._report import diagnosis_plots

    return diagnosis_plots.plot(diagnosis, kind, color)


def plot_comparison(comparison: Any, kind: str = "candidates") -> Any:
    """A figure: "candidates", "precision_recall", "calibration" or "cost"."""
    from lopsided._report import comparison_plots

    return comparison_plots.plot(comparison, kind)


def notebook_html(result: Any) -> str:
    """A diagnosis or comparison as HTML, in a frame that keeps its style from the notebook's."""
    from lopsided._report import page

    return page.notebook_html(result)
