"""The `lopsided` command: arguments and printing only."""

from lopsided._cli.commands import app
from lopsided._cli.terminal import reporting_errors

__all__ = ["main"]


def main() -> None:
    with reporting_errors():
        app(prog_name="lopsided")
