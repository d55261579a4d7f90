"""Whatever happens to the cache of compiled kernels, a run succeeds with the current code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import lopsided
from lopsided._kernels import kernel
from lopsided._runtime.threads import thread_count


def double(value):
    return 2 * value


def compiles():
    """Whether a new dispatcher, like that of a new process, finds nothing in the cache."""
    compiled = kernel(double)
    assert compiled(21) == 42
    return not compiled.stats.cache_hits


@pytest.fixture
def entry(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert compiles()
    [path] = (path for path in tmp_path.rglob("*") if path.is_file())
    return path


def flip_a_bit(stored):
    middle = len(stored) // 2
    return stored[:middle] + bytes([stored[middle] ^ 1]) + stored[middle + 1 :]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda stored: stored[:100], flip_a_bit])
def test_a_damaged_entry_is_compiled_again_and_repaired(entry, damage):
    entry.write_bytes(damage(entry.read_bytes()))
    assert compiles()
    assert not compiles()


def test_an_entry_serves_only_its_own_signature(entry):
    assert kernel(double)(0.25) == 0.5
    [other] = set(entry.parent.iterdir()) - {entry}
    other.replace(entry)
    assert compiles()


def test_an_entry_that_cannot_be_read_or_written_is_passed_over(entry):
    entry.unlink()
    entry.mkdir()
    assert compiles()


def test_the_folder_may_be_lost_after_import(entry):
    compiled = kernel(double)
    shutil.rmtree(entry.parent)
    entry.parent.touch()
    assert compiled(21) == 42


def run(code, folder, **variables):
    env = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")} | variables
    command = [sys.executable, "-B", "-c", code]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


@pytest.fixture
def kernels(tmp_path):
    """A copy of the package with one more kernel, whose callee is in another file."""
    copy, ignore = tmp_path / "lopsided", shutil.ignore_patterns("__pycache__")
    folder = shutil.copytree(Path(lopsided.__file__).parent, copy, ignore=ignore) / "_kernels"
    (folder / "callee.py").write_text("from . import inlined\n@inlined\ndef part(): return 1\n")
    (folder / "caller.py").write_text(
        "from . import kernel\nfrom .callee import part\n@kernel\ndef whole(): return part()\n"
    )
    return folder


CALL = "from lopsided._kernels.caller import whole; print(whole(), len(whole.stats.cache_hits))"
IS_AWAITED = "from lopsided._kernels import awaits_compiling as f, caller; print(f(caller.whole))"


def test_an_edit_to_a_callee_in_another_file_is_noticed(kernels, tmp_path):
    assert [run(CALL, tmp_path).stdout for _ in range(2)] == ["1 0\n", "1 1\n"]
    callee = kernels / "callee.py"
    callee.write_text(callee.read_text().replace("return 1", "return 2"))
    assert run(IS_AWAITED, tmp_path).stdout == "True\n"
    assert run(CALL, tmp_path).stdout == "2 0\n"
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


@pytest.mark.skipif(thread_count() < 2, reason="No core is to spare.")
def test_a_first_comparison_starts_a_helper_that_compiles_what_it_needs_last(tmp_path):
    start = "from lopsided._jobs.compiling import compile_ahead as go; print(go().wait(), go())"
    assert run(start, tmp_path).stdout == "0 None\n"
    ahead = set(tmp_path.rglob("*.nbc"))
    work = "import lopsided; X = lopsided.datasets.make_loans(600); "
    assert not run(work + "lopsided.compare(X.drop('status'), X['status'])", tmp_path).returncode
    assert [path.name[:14] for path in set(tmp_path.rglob("*.nbc")) - ahead] == ["boosting.boost"]


def test_a_write_that_finds_no_room_leaves_nothing(kernels, tmp_path):
    pytest.importorskip("resource")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)); "
    assert run(limit + CALL, tmp_path).stdout == "1 0\n"
    assert not list(tmp_path.rglob("*.nbc"))


def test_disabling_the_compiler_is_refused_by_name(tmp_path):
    error = run("import lopsided._neighbors", tmp_path, NUMBA_DISABLE_JIT="1").stderr
    assert "InputError" in error and "NUMBA_DISABLE_JIT" in error.splitlines()[-1]
