"""Run the command in this process, which spares each test the start of a new one."""

import io
import warnings
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

import pytest

from lopsided._cli import main


class Done(NamedTuple):
    status: int
    output: str
    errors: str


def run(*arguments):
    output, errors = io.StringIO(), io.StringIO()
    with (
        mock.patch("sys.argv", ["lopsided", *map(str, arguments)]),
        redirect_stdout(output),
        redirect_stderr(errors),
        warnings.catch_warnings(action="default", category=UserWarning),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return Done(ended.value.code or 0, output.getvalue(), errors.getvalue())
