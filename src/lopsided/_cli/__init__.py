"""The `lopsided` command: arguments and printing only."""

from lopsided._cli.commands import app
from lopsided._cli.terminal import reporting_errors

__all__ = ["main"]


def main() -> None:
    with reporting_errors():
        # On Windows, a marker such as ? would be expanded to the names of files.
        app(prog_name="lopsided", windows_expand_args=False)
