"""The one look that all pictures share."""

import io
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache, wraps
from html import escape
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

# Okabe and Ito's palette stays distinct under each kind of colour blindness; markers do so in grey print.
COLOURS = BLUE, ORANGE, GREEN, PINK, SKY, AMBER = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00"
MARKERS = "os^DvP"
INK, GREY, PALE = "#1f2933", "#6b7580", "#e3e7eb"
WIDTH = 6.0  # inches: at this width, 10-point labels are still legible on a phone
CJK_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "PingFang SC", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic")
SVG_FONTS = "DejaVu Sans, Arial, sans-serif"
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


@cache
def _style() -> dict[Any, Any]:
    installed = {font.name for font in fontManager.ttflist}
    return {
        "font.family": ["DejaVu Sans", *(name for name in CJK_FONTS if name in installed), "sans-serif"],
        "font.size": 10,
        "text.parse_math": False,  # a name with two dollar signs is not a formula
        "text.usetex": False,
        "text.color": INK,
        "svg.fonttype": "none",  # text stays text: the browser draws it, in any script
        "svg.hashsalt": "mrlab",
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.axisbelow": True,
        "axes.titlesize": 10,
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "figure.facecolor": "white",
        "grid.color": PALE,
        "legend.frameon": False,
        "legend.fontsize": 9,
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
    }


def styled(draw: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Draw in mrlab's style, and leave the user's own matplotlib settings as they were."""

    @wraps(draw)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        with mpl.rc_context(_style()):
            return draw(*args, **kwargs)

    return wrapper


class Chart(Figure):
    """A matplotlib figure that shows itself in Jupyter, and that `savefig` writes to a file."""

    def __init__(self, title: str, height: float = 3.4) -> None:
        super().__init__(figsize=(WIDTH, height), layout="constrained")
        self.suptitle(title, x=0.01, ha="left", fontsize=11, fontweight="bold")

    @styled
    def savefig(self, *args: Any, **kwargs: Any) -> None:
        super().savefig(*args, **kwargs)

    def svg(self) -> str:
        buffer = io.StringIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            self.savefig(buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        # Every label repeats this machine's list of fonts, which is half the file.
        drawing = re.sub(r'(<text [^>]*?)font-family: [^;"]*;? ?', r"\1", buffer.getvalue().partition("<svg")[2])
        return f'<svg role="img" aria-label="{escape(self.get_suptitle())}" font-family="{SVG_FONTS}"{drawing}'

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"image/svg+xml": self.svg(), "text/plain": self.get_suptitle()}, raw=True)


def label(name: object, length: int = 32) -> str:
    """A name that fits beside an axis. Both ends stay, since file names tend to differ at either."""
    text = UNPRINTABLE.sub("\ufffd", str(name))
    return text if len(text) <= length else f"{text[: length // 2]}…{text[1 - length // 2 :]}"


def number(value: float) -> str:
    """Three significant digits, but whole numbers in full: 0.0123, 4.56, 12,345."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def tick(value: float, _: object = None) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M")):
        if abs(value) >= 10 * size:
            return f"{value / size:g} {suffix}"
    if 0 < abs(value) < 1e-4:
        return f"{value:.1e}".replace(".0e", "e").replace("e-0", "e-")
    return f"{value:,.8g}"


def axes(chart: Chart, x: str, y: str, log: str = "") -> Axes:
    """The single pair of axes of a chart. `log` names the logarithmic ones, as in "xy"."""
    plot = chart.subplots()
    plot.grid()
    plot.set(xlabel=f"{x} (log scale)" if "x" in log else x, ylabel=f"{y} (log scale)" if "y" in log else y)
    scale(plot, log)
    return plot


def scale(plot: Axes, log: str) -> None:
    """Write ticks as plain numbers; matplotlib's own are formulas on a logarithmic axis."""
    for name, axis in (("x", plot.xaxis), ("y", plot.yaxis)):
        if name in log:
            plot.set(**{f"{name}scale": "log"})
            axis.set_major_locator(PlainLogLocator())
            axis.set_minor_formatter(NullFormatter())
        axis.set_major_formatter(FuncFormatter(tick))


class PlainLogLocator(LogLocator):
    """Powers of ten, with 2 and 5 between them where the range is too short to show several."""

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        if vmax < 3 * vmin:
            return [value for value in MaxNLocator(4).tick_values(vmin, vmax) if value > 0]
        return LogLocator(subs=(1, 2, 5) if vmax < 150 * vmin else (1,), numticks=8).tick_values(vmin, vmax)


def whole_numbers(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def bars(plot: Axes, labels: Sequence[str], values: Iterable[float], colour: str = BLUE) -> None:
    """Horizontal bars, first on top, each with its value."""
    lengths = list(values)
    drawn = plot.barh(range(len(labels)), lengths, color=colour, height=0.7)
    plot.bar_label(drawn, [number(length) for length in lengths], padding=3, fontsize=9, color=GREY)
    plot.set_yticks(range(len(labels)), labels)
    plot.set(xlim=(0, 1.2 * max(lengths) or 1), ylim=(len(labels) - 0.4, -0.6), xticks=[])
    plot.tick_params(axis="y", length=0)
    plot.spines["bottom"].set_visible(False)


@styled
def ranking(title: str, unit: str, labels: Sequence[str], values: Iterable[float]) -> Chart:
    if not labels:
        return blank(title)
    chart = Chart(title, 0.8 + 0.22 * len(labels))
    plot = chart.subplots()
    bars(plot, labels, values)
    plot.set_xlabel(unit)
    return chart


@styled
def blank(title: str, reason: str = "The answer has no rows to draw.") -> Chart:
    chart = Chart(title, 0.9)
    chart.text(0.01, 0.3, reason, color=GREY)
    return chart
