"""Pictures, text and notebook views of results."""

import html

import numpy as np
import pytest

import lopsided
from lopsided._report import wording
from lopsided._report.maps import Layer, draw_map
from lopsided.datasets import make_example


@pytest.fixture(scope="module")
def diagnosis():
    return lopsided.diagnose(*make_example("subclusters"))


@pytest.fixture(scope="module")
def comparison():
    return lopsided.compare(*make_example("overlap"))


def key_of(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_maps_name_what_they_show(diagnosis):
    assert key_of(diagnosis.plot()) == ["class 0 (27)", "class 1 (473)"]
    assert key_of(diagnosis.plot(color="type"))[0].startswith("safe")
    assert [text[:9] for text in key_of(diagnosis.plot(color="cluster"))[:2]] == [
        "cluster 1",
        "cluster 2",
    ]


def test_bars_have_the_classes_sizes(diagnosis):
    assert [bar.get_width() for bar in diagnosis.plot("counts").axes[0].patches] == [27, 473]
    assert sum(bar.get_width() for bar in diagnosis.plot("types").axes[0].patches) == pytest.approx(
        2
    )
    assert diagnosis.plot("counts")._repr_png_().startswith(b"\x89PNG")


def test_rare_and_lone_rows_stay_visible_among_many():
    rng = np.random.default_rng(0)
    many = np.vstack([rng.normal(size=(300_000, 2)), [[9, 9]]])
    figure = draw_map([Layer("few", rng.normal(8, size=(50, 2))), Layer("many", many, "#9aa3ad")])
    few, rest = figure.axes[0].collections
    assert len(few.get_offsets()) == 50
    assert few.get_zorder() > rest.get_zorder()
    assert len(rest.get_offsets()) < 20_000
    assert [9, 9] in rest.get_offsets().tolist()


def test_many_classes_share_a_few_colours():
    y = np.arange(40).repeat(np.arange(5, 45))
    many = lopsided.diagnose(np.random.default_rng(0).normal(size=(len(y), 2)), y)
    assert key_of(many.plot())[-1].startswith("35 other classes")
    assert "and 10 larger classes" in str(many)


@pytest.mark.parametrize("kind", ["candidates", "precision_recall", "calibration"])
def test_a_comparison_draws_its_winner(comparison, kind):
    figure = comparison.plot(kind)
    assert comparison.recommended in key_of(figure) + [
        text.get_text() for text in figure.axes[0].texts
    ]


def test_an_unknown_or_missing_picture_is_explained(diagnosis, comparison):
    with pytest.raises(ValueError, match="'map', 'counts', 'types'"):
        diagnosis.plot("pie")
    with pytest.raises(ValueError, match="miss_cost"):
        comparison.plot("cost")


def test_notebook_views_stay_in_their_frame(diagnosis, comparison):
    for result, words in (
        (diagnosis, diagnosis.findings[0].message),
        (comparison, comparison.summary),
    ):
        frame = result._repr_html_()
        assert frame.startswith("<iframe sandbox")
        assert frame.count("<") == 2
        assert words in html.unescape(html.unescape(frame))
        assert " ".join(words.split()) in " ".join(str(result).split())


@pytest.mark.parametrize(
    ("form", "value", "text"),
    [
        (wording.percent, 0.99827, "99.83%"),
        (wording.percent, 0.0017274, "0.17%"),
        (wording.percent, 1, "100%"),
        (wording.short, 577.9, "578"),
        (wording.short, 20.0, "20"),
        (wording.figure, -12345.6, "-12,346"),
        (wording.score, 0.000412, "0.00041"),
    ],
)
def test_figures_are_rounded_without_misleading(form, value, text):
    assert form(value) == text
