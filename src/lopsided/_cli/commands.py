"""The commands. Their work is imported lazily, so that `--help` is quick."""

import json
from enum import StrEnum
from pathlib import Path
from time import monotonic
from typing import Annotated

import typer
from typer import Argument, Option

from lopsided._cli.options import (
    Aim,
    By,
    DecisionOptions,
    Jobs,
    Json,
    Model,
    Population,
    Reading,
    Running,
    Saved,
    Scheduler,
    Source,
    as_typed,
    given,
    with_groups,
)
from lopsided._cli.terminal import STARTED, note, say, working
from lopsided._methods import METHODS, method_named, refusal_of_blocks
from lopsided._runtime.messages import as_options
from lopsided._version import __version__
from lopsided.exceptions import InputError
lazy from lopsided import comparison
lazy from lopsided._data.dataset import Dataset
lazy from lopsided._jobs.compiling import compile_ahead
lazy from lopsided._jobs.deciding import (
    dataset_of,
    decision_arguments,
    read_share,
    read_top,
    rule_arguments,
)
lazy from lopsided._jobs.diagnosing import write_row_table
lazy from lopsided._jobs.evaluating import evaluate_file
lazy from lopsided._jobs.labelled import LabelledFile, with_labels
lazy from lopsided._jobs.predicting import predict_file
lazy from lopsided._jobs.resampling import resample_file
lazy from lopsided._jobs.scoring import ScoredFile
lazy from lopsided._report.page import write_evaluation
lazy from lopsided._report.reporting import Origin, write_report
lazy from lopsided._report.text import retuning, summary
lazy from lopsided._report.text import table as aligned
lazy from lopsided._report.wording import one_line
lazy from lopsided._runtime.json_data import json_data
lazy from lopsided.comparison import Comparison
lazy from lopsided.diagnosis import Diagnosis
lazy from lopsided.diagnosis import diagnose as diagnose_dataset
lazy from lopsided.evaluation import Evaluation
lazy from lopsided.files import ReadOptions, TableFile
lazy from lopsided.files._options import Request
lazy from lopsided.files._reading import is_large, open_file
lazy from lopsided.files._writing import check_output
lazy from lopsided.model import load_model

_DRAWING_SECONDS = 2.5
_FAILED_CHECK = 3  # Statuses 1 and 2 are for errors.

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(asked: bool) -> None:
    if asked:
        say(f"lopsided {__version__}")
        raise typer.Exit


@app.callback()
def _lopsided(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Diagnose, resample and compare on tables whose important class is rare."""


def _check_outputs(inputs: list[Path], *paths: Path | None, table: bool) -> None:
    wanted = [path for path in paths if path is not None]
    for path in wanted:
        check_output(path, inputs, table=table)
    if len({path.resolve() for path in wanted}) < len(wanted):
        raise InputError("--output and --model name the same file.")


def _check_table_output(inputs: list[Path], output: Path) -> bool:
    """Return whether it may be a folder, as it may for a folder or a large file, the last input."""

    folder = not output.suffix and (inputs[-1].is_dir() or is_large(inputs[-1]))
    check_output(output, inputs, folder=folder)
    return folder


def _open(
    source: Source, reading: Reading, *, whole: bool = False, refusal: str = ""
) -> LabelledFile:
    request = Request(ReadOptions(**given(reading)), source.target)
    file = open_file(source.file, request, whole=whole, refusal=refusal)
    return with_labels(file, source.drop or [], source.keep or [], source.positive or [])


def _say_how_read(file: TableFile) -> None:
    note(file.description, *(f"Note: {line}" for line in file.notes))


def _show(result: Diagnosis | Comparison | Evaluation, as_json: bool) -> None:
    if as_json:
        say(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        say(as_options(f"\n{result}"))


def _compare(
    table: LabelledFile,
    decision: DecisionOptions,
    reading: Reading,
    seed: int,
    model: Path | None,
    spare: float = 0,
) -> tuple[Dataset, Comparison]:
    """The model is saved before anything is printed, as a closed pipe would end the command.

    A time limit counts from the command's start, and leaves `spare` seconds for what follows.
    """
    arguments = decision_arguments(table, given(decision), ReadOptions(**given(reading)), seed)
    compile_ahead()
    if (limit := decision.time_limit or 0) > 0:
        spent = monotonic() - STARTED.get() + spare
        arguments["time_limit"] = max(limit - spent, limit / 5)
    _say_how_read(table.file)
    found = comparison.compare(**arguments)
    if model is not None:
        found.model.save(model)
        note(f"Saved the model as {model}")
    return arguments["X"], found


@app.command()
@with_groups
def report(
    *,
    source: Source,
    output: Annotated[Path, Option(metavar="FILE", help="The page to write.")] = Path(
        "report.html"
    ),
    model: Model = None,
    decision: DecisionOptions,
    running: Running,
    reading: Reading,
) -> None:
    """Diagnose, compare treatments, and write the decision as one HTML page."""
    _check_outputs([source.file, decision.test or source.file], output, model, table=False)
    with working(running.jobs, running.scheduler):
        table = _open(source, reading)
        dataset, comparison = _compare(
            table, decision, reading, running.seed, model, _DRAWING_SECONDS
        )

        command = as_typed("report", source, decision, reading, seed=running.seed)
        origin = Origin(table.file, given(reading), command)
        write_report(dataset, comparison, output, table.target, origin)
    say(as_options(f"\n{summary(comparison)}\n"))
    say(f"Wrote {output}")


@app.command()
@with_groups
def diagnose(
    *,
    source: Source,
    as_json: Json = False,
    rows: Annotated[
        Path | None, Option(metavar="OUT", help="Write what was found of each row.")
    ] = None,
    k: Annotated[int, Option("--k", min=1, metavar="N", help="Neighbours of each row.")] = 5,
    scale: Annotated[bool, Option(help="Measure distance on scaled columns.")] = True,
    population: Population,
    running: Running,
    reading: Reading,
) -> None:
    """Say why the rare class is hard to learn."""
    _check_outputs([source.file], rows, table=True)
    with working(running.jobs, running.scheduler):
        table = _open(source, reading, whole=rows is not None)
        dataset = dataset_of(table, given(population), running.seed, lists_rows=rows is not None)
        _say_how_read(table.file)
        diagnosis = diagnose_dataset(dataset, None, k=k, scale=scale)
        if rows is not None:
            note(*write_row_table(table.file, diagnosis, rows), f"Wrote {rows}")
        _show(diagnosis, as_json)


def _parameter(text: str) -> tuple[str, object]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), json.loads(value)
    except ValueError:
        return name.strip(), value


@app.command(epilog=f"Methods: {', '.join(METHODS)}.")
@with_groups
def resample(
    *,
    source: Source,
    method: Annotated[str, Option(metavar="NAME", help="See the list below.")],
    output: Annotated[Path, Option(metavar="OUT", help="Its extension chooses the format.")],
    ratio: Annotated[
        float | None, Option(metavar="R", help="Rare rows per common row afterwards.  [default: 1]")
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COL", help="Rows that share its value are one subject's.")
    ] = None,
    provenance: Annotated[
        bool, Option("--provenance", help="Add where each row came from.")
    ] = False,
    parameter: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="A parameter of the sampler.")
    ] = None,
    running: Running,
    reading: Reading,
) -> None:
    """Change the balance of the classes, and write the table in its own units."""
    method = method_named(method)
    with working(running.jobs, running.scheduler):
        folder, refusal = _check_table_output([source.file], output), refusal_of_blocks(method)
        if group is not None:
            refusal = "`group` needs the whole table in the memory of one machine."
        table = _open(source, reading, whole=bool(refusal), refusal=refusal)

        _say_how_read(table.file)
        chosen = dict(map(_parameter, parameter or []))
        done = resample_file(
            table,
            output,
            method,
            ratio=ratio,
            group=group,
            parameters=chosen,
            provenance=provenance,
            seed=running.seed,
            folder=folder,
        )
    note(*(f"Note: {line}" for line in done.notes))
    counts = [(one_line(label), before, after) for label, before, after in done.counts]
    say(f"Wrote {sum(after for _, _, after in counts):,} rows to {output}")
    say("\n".join(aligned([("Class", "Before", "After"), *counts])))
    say("Resample training rows only: scores on resampled rows are far too good.")


@app.command()
@with_groups
def compare(
    *,
    source: Source,
    as_json: Json = False,
    model: Model = None,
    decision: DecisionOptions,
    running: Running,
    reading: Reading,
) -> None:
    """Find by experiment whether a treatment helps, and which threshold to use."""
    _check_outputs([source.file, decision.test or source.file], model, table=False)
    with working(running.jobs, running.scheduler):
        _show(_compare(_open(source, reading), decision, reading, running.seed, model)[1], as_json)


@app.command()
@with_groups
def predict(
    *,
    model: Saved,
    file: Annotated[Path, Argument(readable=False, help="The rows to score.")],
    output: Annotated[Path, Option(metavar="OUT", help="Its extension chooses the format.")],
    reasons: Annotated[
        int | None,
        Option(min=1, max=100, metavar="N", help="Add the cells that raise each score most."),
    ] = None,
    top: Annotated[
        str | None, Option(metavar="N|SHARE", help="Flag just so many, in place of the rule.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    reading: Reading,
) -> None:
    """Score new rows: add `probability` and `prediction` to a table."""
    with working(jobs, scheduler):
        folder = _check_table_output([model, file], output)
        count = None if top is None else read_top(top)
        opened = _open_for(model, file, reading)
        done = predict_file(opened, output, reasons=reasons, top=count, folder=folder)
    _say_how_read(opened.file)
    note(*(f"Note: {line}" for line in done.notes))
    say(f"Wrote {opened.file.n_rows:,} rows to {output}, {done.flagged:,} of them flagged.")


def _open_for(model: Path, file: Path, reading: Reading) -> ScoredFile:
    return ScoredFile.open(model, file, ReadOptions(**given(reading)))


@app.command()
@with_groups
def retune(
    *,
    model: Saved,
    output: Annotated[Path, Option(metavar="FILE", help="The new model.")],
    threshold: Annotated[
        str | None, Option(metavar="P", help="Flag from this probability.")
    ] = None,
    aim: Aim,
    as_json: Json = False,
) -> None:
    """Give a model another rule, without training it again."""
    _check_outputs([model], output, table=False)

    before, asked = load_model(model), {} if threshold is None else {"threshold": threshold}
    after = before.with_rule(**rule_arguments(given(aim) | asked))
    after.save(output)
    note(f"Saved the model as {output}")
    figures = after._rule._asdict() | {"promise": after.promise_, "before": before.promise_}
    say(json.dumps(json_data(figures), indent=2) if as_json else retuning(before, after))


class Alarm(StrEnum):
    DRIFTED = "drifted"
    DEGRADED = "degraded"


@app.command()
@with_groups
def evaluate(
    *,
    model: Saved,
    file: Annotated[Path, Argument(readable=False, help="Later rows, with or without labels.")],
    target: Annotated[
        str | None, Option(metavar="COL", help="The labels.  [default: as in training, if there]")
    ] = None,
    by: By = None,
    time: Annotated[
        str | None, Option(metavar="COL", help="Gives the periods.  [default: found]")
    ] = None,
    prevalence: Annotated[
        str | None, Option(metavar="SHARE", help="The real rare share, if these rows are a sample.")
    ] = None,
    as_json: Json = False,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write a page too.")] = None,
    fail_on: Annotated[
        Alarm | None,
        Option(case_sensitive=False, help="End with status 3 if it is this, or worse."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    reading: Reading,
) -> None:
    """Check a model on later rows: ok, drifted or degraded."""
    _check_outputs([model, file], output, table=False)
    with working(jobs, scheduler):
        share = None if prevalence is None else read_share("prevalence", prevalence)
        opened = _open_for(model, file, reading)
        _say_how_read(opened.file)
        note(*(f"Note: {line}" for line in opened.notes))
        found = evaluate_file(opened, target, by or [], time, share)
        if output is not None:
            write_evaluation(found, f"{model.name} on {file.name}", output)
            note(f"Wrote {output}")
        _show(found, as_json)
    if fail_on is not None and found.status in (fail_on, Alarm.DEGRADED):
        raise typer.Exit(_FAILED_CHECK)
