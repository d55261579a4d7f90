"""The report of a table whose names and labels look like markup, mathematics and code."""

import html
import re
import shlex
from contextlib import chdir
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest

import lopsided
from lopsided.datasets import make_loans
from tests.cli.running import run
from tests.report.browser import evaluate, printed

RARE, COMMON = "<b>违约</b> $5 & $x^", "_</svg><script>alert(1)</script>"
TARGET, ID = 'it\'s "状态"', "<img src=x> id"
FILE = "my $(loans); 1.csv"


class Report(NamedTuple):
    folder: object
    page: str
    summary: str


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    loans = make_loans(1500).with_columns(
        pl.col("status").replace({"default": RARE, "repaid": COMMON})
    )
    loans.rename({"status": TARGET, "loan_id": ID}).write_csv(folder / FILE, separator=";")
    options = "--miss-cost", "amount", "--false-alarm-cost", "interest", "--drop", "region"
    with chdir(folder):
        done = run("report", FILE, "--target", TARGET, "--model", "loans.model", *options)
    assert done.status == 0, done.errors
    return Report(folder, (folder / "report.html").read_text("utf-8"), done.output)


def block(report, name):
    return html.unescape(re.search(f'<pre id="{name}">(.*?)</pre>', report.page, re.DOTALL)[1])


def test_the_summary_is_short_and_gives_the_decision(report):
    assert len(report.summary.splitlines()) < 50
    assert all(
        words in report.summary for words in ("1,500 rows, 60 of them", "Caught", "Saved per row")
    )


def test_the_page_needs_no_network(report):
    assert not re.search("https?:|@import|<link", report.page)
    assert {
        link[:5] if link[0] != "#" else "#" for link in re.findall('href="([^"]*)"', report.page)
    } == {"#", "data:"}
    assert len(report.page.encode()) < 1_000_000


def test_the_tables_text_stays_text(report):
    found = evaluate(
        report.page,
        """{
            elements: document.querySelectorAll("script, img, td b, th b, svg b").length - 1,
            text: document.body.innerText,
            drawn: [...document.querySelectorAll("svg text")].map(each => each.textContent),
        }""",
        report.folder,
    )
    assert found["elements"] == 0
    assert all(text in found["text"] for text in (RARE, COMMON, FILE))
    assert any(text.startswith("class <b>") for text in found["drawn"])


@pytest.mark.parametrize(("width", "height"), [(360, 900), (1280, 720)])
def test_it_fits_a_screen_with_the_decision_first(report, width, height):
    found = evaluate(
        report.page,
        """{
            overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
            figures: document.querySelector(".tiles div").getBoundingClientRect().bottom,
            pictures: [...document.querySelectorAll("svg")].map(each => each.clientWidth),
        }""",
        report.folder,
        width,
        height,
    )
    assert found["overflow"] <= 0
    assert found["figures"] < height
    assert len(found["pictures"]) == 6
    assert min(found["pictures"]) > 280


def test_the_controls_change_the_counts_as_the_model_would(report):
    found = evaluate(
        report.page,
        """(() => {
            const part = id => document.getElementById(id);
            const shown = name => part("shown-" + name).textContent;
            const read = () => ["flagged", "caught", "cost"].map(shown);
            const enter = (id, value) => {
                part(id).value = value;
                part(id).dispatchEvent(new window.Event("input", {bubbles: true}));
                return read();
            };
            enter("miss-cost", 9), enter("alarm-cost", 1), part("cheapest").click();
            const even = [shown("threshold"), ...read()];
            return {even, all: enter("threshold", 0), dearer: enter("alarm-cost", 2)};
        })()""",
        report.folder,
    )
    model = lopsided.load_model(report.folder / "loans.model")
    promise = model.with_rule(miss_cost=9, false_alarm_cost=1).promise_
    counts = [1.5 * promise[f"{name}_per_1000"].value for name in ("flagged", "caught")]
    assert found["even"] == ["10%", *(f"{x:,.0f}" for x in (*counts, 1500 * promise["cost"].value))]
    assert (found["all"], found["dearer"][2]) == (["1,500", "60", "1,440"], "2,880")


def test_without_scripts_it_is_complete_and_shows_no_dead_controls(report):
    page = re.sub("<script>.*?</script>", "", report.page, flags=re.DOTALL)
    text = evaluate(page, "document.body.innerText", report.folder)
    assert "A miss costs" not in text and "proves no" not in text
    assert all(x in text for x in ("credit_score", "Total cost", "Gains by tenth", "Net benefit"))


def test_it_prints_on_a_few_pages(report):
    assert 2 <= len(re.findall(rb"/Type\s*/Page\b", printed(report.folder / "report.html"))) <= 9


def test_its_code_fits_the_recommended_model(report):
    names = {}
    with chdir(report.folder):
        exec(block(report, "code"), names)
    saved = lopsided.load_model(report.folder / "loans.model")
    np.testing.assert_allclose(
        names["model"].predict_proba(names["X"]), saved.predict_proba(names["X"])
    )
    np.testing.assert_array_equal(names["model"].predict(names["X"]), saved.predict(names["X"]))


def test_its_command_gives_the_same_page(report):
    with chdir(report.folder):
        run(*shlex.split(block(report, "command"))[1:], "--output", "again.html", "--jobs", "1")
    assert (report.folder / "again.html").read_text("utf-8") == report.page
