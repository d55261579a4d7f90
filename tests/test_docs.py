"""Every example in the manual runs, and every link in it leads somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.cli.running import run
from tests.support import shared_file

ROOT = Path(__file__).resolve().parents[1]
MANUAL = sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("docs/examples/*.md")])
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *MANUAL]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if page.name == "fraud.md":
        shutil.copy(shared_file("tables/creditcard_fraud_sample.parquet"), "creditcard.parquet")
    names = {"__name__": "example"}
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        for line in text.replace("\\\n", " ").splitlines():
            if language == "sh" and line.startswith("lopsided "):
                done = run(*shlex.split(line, comments=True)[1:])
                assert done.status == 0, done.errors


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in MANUAL if page.relative_to(ROOT).as_posix() not in readme] == []
