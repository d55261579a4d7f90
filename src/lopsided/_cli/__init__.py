"""The `lopsided` command: arguments and printing only."""

import atexit
import gc

from lopsided._cli.commands import app
from lopsided._cli.terminal import reporting_errors

__all__ = ["main"]


def main() -> None:
    # Importing makes objects by the million, and no garbage. Nor need any be collected on exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    with reporting_errors():
        # On Windows, a marker such as ? would be expanded to the names of files.
        app(prog_name="lopsided", windows_expand_args=False)
