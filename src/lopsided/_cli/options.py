"""Options that several commands share, in groups."""

import functools
import inspect
import shlex
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Jobs = Annotated[int | None, Option(metavar="N", help="Cores to use.  [default: all]")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]
Model = Annotated[Path | None, Option(metavar="FILE", help="Save the recommended model here.")]
By = Annotated[
    list[str] | None, Option(metavar="COL", help="Give figures for each of its groups; repeatable.")
]
Saved = Annotated[Path, Argument(readable=False, help="A model saved by --model.")]


def _text(metavar: str, meaning: str) -> Any:
    return Option(metavar=metavar, help=meaning, show_default=False)


@dataclass(frozen=True)
class Source:
    file: Annotated[
        Path,
        Argument(readable=False, help="CSV, Parquet (or a folder of it), Excel, ARFF or KEEL."),
    ]
    target: Annotated[str, _text("COL", "The column of labels; its number if there is no header.")]
    drop: Annotated[list[str] | None, _text("COL", "A column to leave out; repeatable.")] = None
    keep: Annotated[list[str] | None, _text("COL", "Use a column that would be left out.")] = None
    positive: Annotated[
        list[str] | None, _text("CLASS", "The class that matters; repeatable.  [default: rarest]")
    ] = None


@dataclass(frozen=True)
class Running:
    seed: Annotated[
        int, Option(min=0, max=2**32 - 1, metavar="N", help="Makes a run repeatable.")
    ] = 0
    jobs: Jobs = None
    scheduler: Scheduler = None


@dataclass(frozen=True)
class Reading:
    """The fields of `ReadOptions`."""

    separator: Annotated[str | None, _text("CHAR", "Between cells; or 'tab' or 'space'.")] = None
    decimal: Annotated[str | None, _text("CHAR", "The decimal mark, '.' or ','.")] = None
    encoding: Annotated[str | None, _text("NAME", "Such as utf-8 or gbk.")] = None
    header: Annotated[int | None, _text("LINE", "The line of column names; 0 for none.")] = None
    sheet: Annotated[str | None, _text("NAME", "A worksheet, or a table in a zip file.")] = None
    date_order: Annotated[str | None, _text("ORDER", "dmy, mdy or ymd.")] = None
    missing: Annotated[list[str] | None, _text("TEXT", "Means a blank; repeatable.")] = None
    text: Annotated[list[str] | None, _text("COL", "Keep as text, a category; repeatable.")] = None
    uneven_rows: Annotated[str | None, _text("skip|pad", "For rows of the wrong length.")] = None


@dataclass(frozen=True)
class Population:
    """What the rows stand for."""

    time: Annotated[
        str | None, _text("COL|none", "Test on later rows.  [default: if they differ]")
    ] = None
    group: Annotated[
        str | None, _text("COL|none", "Keep a subject in one fold.  [default: found]")
    ] = None
    weight: Annotated[str | None, _text("COL|none", "The cases that each row stands for.")] = None
    prevalence: Annotated[str | None, _text("SHARE", "The real share of the rare class.")] = None


@dataclass(frozen=True)
class Aim:
    """What a rule is to achieve."""

    miss_cost: Annotated[str | None, _text("N|COL", "What a missed rare row costs.")] = None
    false_alarm_cost: Annotated[str | None, _text("N|COL", "What a false alarm costs.")] = None
    capacity: Annotated[str | None, _text("SHARE", "Flag at most this share, such as 2%.")] = None
    min_recall: Annotated[str | None, _text("SHARE", "Catch at least this share.")] = None
    min_precision: Annotated[str | None, _text("SHARE", "Least share of flags right.")] = None


@dataclass(frozen=True)
class DecisionOptions(Population, Aim):
    class_cost: Annotated[
        list[str] | None, _text("CLASS=N", "What missing a class costs; repeatable.")
    ] = None
    increasing: Annotated[
        list[str] | None, _text("COL", "The risk never falls as it rises; repeatable.")
    ] = None
    decreasing: Annotated[
        list[str] | None, _text("COL", "The risk never rises as it rises; repeatable.")
    ] = None
    learners: Annotated[
        str | None,
        _text("NAMES", "Such as logistic, or additive for a scorecard.  [default: a blend]"),
    ] = None
    by: By = None
    test: Annotated[Path | None, _text("FILE", "Held-back rows to score the model on.")] = None
    time_limit: Annotated[float | None, _text("SECONDS", "For the whole run.")] = None


def given(group: Any) -> dict[str, Any]:
    """The options of a group that were used."""
    return {name: value for name, value in vars(group).items() if value is not None}


def as_typed(command: str, source: Source, *groups: Any, **others: Any) -> str:
    """The command line that gives these options."""
    options = {name: value for group in (source, *groups) for name, value in given(group).items()}
    file = str(options.pop("file"))
    words = ["lopsided", command, f"./{file}" if file.startswith("-") else file]
    for name, value in (options | others).items():
        for each in value if isinstance(value, list) else [value]:
            words += [f"--{name.replace('_', '-')}", str(each)]
    return shlex.join(words)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass parameter of a command as that class's fields."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in declared.items() if is_dataclass(each.annotation)
    }

    @functools.wraps(command, assigned=("__name__", "__doc__"))
    def grouped(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{each.name: values.pop(each.name) for each in fields(group)})
        command(**values)

    flat = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, each in declared.items()
        for parameter in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [each]
        )
    ]
    del grouped.__wrapped__
    grouped.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    grouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return grouped
