"""The `lopsided` command: arguments and printing only."""

from lopsided.cli.commands import app
from lopsided.cli.terminal import reporting_errors

__all__ = ["main"]


def main() -> None:
    with reporting_errors():
        app(prog_name="lopsided")
