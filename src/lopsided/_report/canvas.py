"""What all the pictures share: colours, type and size."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

# Okabe and Ito's palette, which colour-blind readers can tell apart.
VERMILION, BLUE, GREEN, ORANGE = "#d55e00", "#0072b2", "#009e73", "#e69f00"
PINK, SKY, BLACK = "#cc79a7", "#56b4e9", "#222222"
GREY, INK = "#9aa3ad", "#3b444d"
SERIES = (VERMILION, BLUE, GREEN, ORANGE, PINK, SKY, BLACK)
MARKERS = "o^sDvPX"

WIDTH = 4.4  # Inches. At this size, text stays legible when the picture fills a phone's width.

_CHINESE_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB",
    "SimHei", "WenQuanYi Zen Hei", "Arial Unicode MS",
)  # fmt: skip


class Picture(Figure):
    """A figure that shows itself in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=130)
        return image.getvalue()


@cache
def _style() -> Any:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return {
        "font.family": ["DejaVu Sans", *[name for name in _CHINESE_FONTS if name in installed][:1]],
        "font.size": 10.5,
        "text.parse_math": False,  # A label such as "$5 to $10" is text.
        "text.usetex": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.axisbelow": True,
        "grid.color": "#e6e9ec",
        "legend.frameon": False,
        "svg.fonttype": "none",  # The reader's browser supplies the fonts, for any script.
        "svg.hashsalt": "lopsided",
    } | dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK)


@contextmanager
def drawing(height: float) -> Iterator[Any]:
    """Yield the axes of a new picture."""
    with mpl.rc_context(_style()):
        yield Picture(figsize=(WIDTH, height), layout="constrained").subplots()


def legend(axes: Any, entries: Sequence[tuple[str, str, str]], columns: int = 2) -> None:
    """A key below the picture, from (text, colour, marker)."""
    marks = [Line2D([], [], color=colour, marker=mark, linestyle="") for _, colour, mark in entries]
    texts = [text for text, _, _ in entries]
    spacing = {"handletextpad": 0.1, "columnspacing": 1.0}
    axes.figure.legend(marks, texts, loc="outside lower center", ncols=columns, **spacing)


def as_svg(figure: Figure) -> str:
    """The picture as an element for a page."""
    image = io.StringIO()
    with mpl.rc_context(_style()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(image, format="svg", dpi=190, metadata=unsigned)
    svg = image.getvalue()
    # Inside HTML, an SVG needs no namespaces, and its style sheet would apply to the whole page.
    svg = re.sub(r"<style.*?</style>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL)
    return re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg, count=2)
