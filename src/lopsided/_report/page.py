"""The report, and the same views for notebooks. Every value from the table is escaped."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lopsided._plan import Provenance
from lopsided._report import wording
from lopsided._report.canvas import as_svg
from lopsided._report.diagnosis_plots import class_layers
from lopsided._report.maps import Layer, draw_map, frame_around
from lopsided._runtime.messages import as_options
from lopsided.comparison.result import Comparison
from lopsided.diagnosis.result import Diagnosis


@dataclass(frozen=True)
class Run:
    """How a report came about, and what else it shows of the file."""

    title: str
    target: str
    reading: Sequence[str]
    command: str
    code: str
    seed: int
    versions: dict[str, str]
    row_names: dict[int, str]  # The ids of the suspicious rows, where the table has ids.
    resampled: dict[str, Provenance]  # By the treatment's name, over the labelled rows.


def _as_options(value: object) -> object:
    return as_options(value) if type(value) is str else value


@cache
def _templates(for_command: bool = False) -> Environment:
    environment = Environment(
        loader=PackageLoader("lopsided._report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_as_options if for_command else None,
    )
    environment.globals |= {"words": wording, "svg": lambda figure: Markup(as_svg(figure))}
    environment.filters["count"] = "{:,}".format
    return environment


def report_html(diagnosis: Diagnosis, comparison: Comparison, run: Run) -> str:
    maps = _before_and_after(diagnosis, run.resampled)
    template = _templates(bool(run.command)).get_template("report.html")
    return template.render(diagnosis=diagnosis, comparison=comparison, run=run, maps=maps)


def notebook_html(result: Diagnosis | Comparison) -> str:
    name = "diagnosis" if isinstance(result, Diagnosis) else "comparison"
    page = _templates().get_template("notebook.html").render(kind=name, result=result)
    return (
        f'<iframe sandbox title="Lopsided {name}" srcdoc="{html.escape(page)}" '
        'style="width:100%;height:44rem;border:0;resize:vertical"></iframe>'
    )


def _before_and_after(diagnosis: Diagnosis, resampled: dict[str, Provenance]) -> dict[str, Any]:
    """Maps on one scale. The map is linear, so a new row lies between its parents on it too."""
    labelled = diagnosis.class_codes >= 0
    points, codes = diagnosis.coordinates[labelled], diagnosis.class_codes[labelled]
    before = class_layers(diagnosis, points, codes)
    limits = frame_around(before)
    maps = {"As given": draw_map(before, limits)}
    for name, origin in resampled.items():
        made, start = origin.synthetic, points[origin.base]
        moved = start + origin.gap[:, None].astype(np.float32) * (points[origin.neighbor] - start)
        layers = class_layers(diagnosis, moved[~made], codes[origin.base][~made])
        maps[f"After {name}"] = draw_map([*layers, Layer("synthetic", moved[made])], limits)
    return maps
