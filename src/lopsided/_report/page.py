"""The report, and the same views for notebooks. Every value from the table is escaped."""

import html
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lopsided._report import tables, wording
from lopsided._report.canvas import as_svg
from lopsided._report.comparison_plots import calibration_picture
from lopsided._runtime.messages import as_options
from lopsided.comparison.result import Comparison
from lopsided.diagnosis.result import Diagnosis
from lopsided.evaluation import Evaluation
from lopsided.files._atomic import AnyPath, atomic_write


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
    # The page allows this one script, which holds nothing from the table, by its hash.
    script = files("lopsided._report").joinpath("templates/controls.js").read_text("utf-8")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    environment.globals |= {"SCRIPT": Markup(script), "SCRIPT_HASH": f"sha256-{digest}"}
    environment.globals |= {"tables": tables, "calibration_picture": calibration_picture}
    environment.filters["count"] = "{:,}".format
    return environment


def report_html(diagnosis: Diagnosis, comparison: Comparison, run: Run) -> str:
    template = _templates(bool(run.command)).get_template("report.html")
    return template.render(diagnosis=diagnosis, comparison=comparison, run=run)


def write_evaluation(evaluation: Evaluation, title: str, path: Path) -> None:
    page = _templates(True).get_template("evaluation.html").render(result=evaluation, title=title)
    write_page(page, path)


def write_page(page: str, path: AnyPath, inputs: Sequence[Path] = ()) -> None:
    with atomic_write(path, inputs=inputs) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace", newline="\n")


def notebook_html(result: Diagnosis | Comparison | Evaluation) -> str:
    name = type(result).__name__.lower()
    page = _templates().get_template("notebook.html").render(kind=name, result=result)
    return (
        f'<iframe sandbox title="Lopsided {name}" srcdoc="{html.escape(page)}" '
        'style="width:100%;height:44rem;border:0;resize:vertical"></iframe>'
    )
