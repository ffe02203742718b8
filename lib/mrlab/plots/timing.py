"""Pictures of a study's timings.

`times` has a row for each finished cell: series, job, dataset, input_bytes, runner, cluster_size, size (its label),
and the median, fastest and slowest seconds.
"""

from collections.abc import Iterator
from math import ceil
from textwrap import fill

import pandas as pd
from matplotlib.axes import Axes

from mrlab.plots.chart import AMBER, BLUE, COLOURS, GREY, INK, MARKERS, Chart, label, scale, styled


@styled
def overview(times: pd.DataFrame) -> Chart:
    """A bar for every cell, grouped by job and dataset."""
    looks, rows = _looks(times), times.drop_duplicates("series")
    subject = label(rows["job"].iloc[0]) if rows["job"].nunique() == 1 else "each job"
    chart = Chart(f"Seconds for {subject}: shorter is faster", 1.3 + len(rows) * max(0.42, 0.12 + 0.19 * len(looks)))
    plot = chart.subplots()
    thickness = 0.8 / len(looks)
    place = {series: position for position, series in enumerate(rows["series"])}
    for offset, (size, (colour, _)) in enumerate(looks.items()):
        cells = times[times["size"] == size]
        y = cells["series"].map(place) - 0.4 + (offset + 0.5) * thickness
        whiskers = {"ecolor": INK, "elinewidth": 0.9, "capsize": 1.5, "capthick": 0.9}
        bars = plot.barh(
            y, cells["median"], thickness, xerr=_spread(cells), color=colour, error_kw=whiskers, label=size
        )
        plot.bar_label(
            bars,
            [f"{value:.{3 if value < 0.1 else 2 if value < 10 else 1}f}" for value in cells["median"]],
            padding=4,
            fontsize=8.5,
        )
    plot.set_yticks(range(len(rows)), [_name(row, times) for _, row in rows.iterrows()], fontsize=9)
    plot.tick_params(axis="y", length=0)
    plot.set(xlabel="seconds: the median, and the range of the repeats", xlim=(0, 1.14 * times["slowest"].max()))
    plot.set_ylim(len(rows) - 0.5, -0.5)
    plot.grid(axis="x")
    _legend(chart)
    return chart


@styled
def against_cluster_size(times: pd.DataFrame, runner: str) -> Chart:
    """A panel for each job and dataset, with the line of one local worker."""
    chart = Chart("Time against cluster size")
    for plot, cells in _panels(chart, times, "series", columns=3, height=1.65):
        sized = cells[cells["runner"] == runner]
        sizes, seconds = sized["cluster_size"].to_numpy(), sized["median"].to_numpy()
        plot.errorbar(sizes, seconds, _spread(sized), marker="o", markersize=4, capsize=2, label="measured")
        if len(sizes) > 1:
            plot.plot(sizes, seconds[0] * sizes[0] / sizes, ":", color=INK, linewidth=1.2, label="perfect scaling")
        for alone in cells.query("runner == 'local' and cluster_size == 1")["median"]:
            plot.axhline(alone, linestyle="--", color=GREY, linewidth=1.2, label="one local worker", clip_on=False)
        plot.set(xticks=sizes, ylim=(0, 1.15 * cells["slowest"].max()))
        plot.margins(x=0.15)
        plot.set_title(_name(cells.iloc[0], times, 20), fontsize=9, fontweight="normal")
        plot.set_xlabel("nodes" if runner == "hadoop" else "workers", fontsize=9, labelpad=0)
    chart.supylabel("seconds", fontsize=10)
    _legend(chart)
    return chart


@styled
def against_input_size(times: pd.DataFrame) -> Chart:
    """A panel for each job, with a line for each cluster size."""
    chart, looks = Chart("Time against input size"), _looks(times)
    for plot, cells in _panels(chart, times.sort_values("input_bytes", kind="stable"), "job", columns=2, height=2.0):
        for size, (colour, marker) in looks.items():
            line = cells[cells["size"] == size]
            x, dashes = line["input_bytes"] / 1e6, "--" if colour == GREY else "-"
            plot.errorbar(x, line["median"], _spread(line), fmt=marker + dashes, c=colour, ms=4, capsize=2, label=size)
        scale(plot, log="xy")
        plot.set_title(fill(label(cells["job"].iloc[0], 64), 32), fontsize=9, fontweight="normal")
        plot.set_xlabel("input in MB (log scale)", fontsize=9)
    chart.supylabel("seconds (log scale)", fontsize=10)
    _legend(chart)
    return chart


@styled
def where_time_went(title: str, steps: pd.DataFrame) -> Chart:
    """A panel for each cluster size in `steps`, with each step's seconds of start-up and of work."""
    names, sizes = list(steps["step"].unique()), steps["size"].unique()
    chart = Chart(label(title, 58), 1.45 + 0.33 * len(names))
    for plot, size in zip(chart.subplots(1, len(sizes), sharey=True, squeeze=False)[0], sizes, strict=True):
        own = steps[steps["size"] == size]
        y = own["step"].map(names.index)
        plot.barh(y, own["startup"], 0.6, color=AMBER, label="start-up and waiting")
        bars = plot.barh(y, own["work"], 0.6, left=own["startup"], color=BLUE, label="work")
        plot.bar_label(bars, [f"{value:.2f}" for value in own["seconds"]], padding=3, fontsize=8.5)
        plot.set_yticks(range(len(names)), [fill(label(name, 48), 24) for name in names], fontsize=9)
        plot.set(xlabel="seconds", xlim=(0, 1.35 * steps["seconds"].max()), ylim=(len(names) - 0.5, -0.5))
        plot.set_title(size, fontsize=9, fontweight="normal")
        plot.tick_params(axis="y", length=0)
        plot.tick_params(labelsize=9)
        plot.grid(axis="x")
    _legend(chart)
    return chart


def _looks(times: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """A colour and marker for each cluster size, the same in every picture. One local worker is grey."""
    sizes = times.drop_duplicates("size").sort_values(["runner", "cluster_size"], ascending=[False, True])
    alone = ((sizes["runner"] == "local") & (sizes["cluster_size"] == 1)).any()
    colours = [GREY] * int(alone) + list(COLOURS) * len(sizes)
    return {size: (colours[index], MARKERS[index % len(MARKERS)]) for index, size in enumerate(sizes["size"])}


def _panels(
    chart: Chart, times: pd.DataFrame, by: str, columns: int, height: float
) -> Iterator[tuple[Axes, pd.DataFrame]]:
    names = times.sort_index()[by].unique()
    columns = 2 if len(names) == 4 else min(columns, len(names))
    rows = ceil(len(names) / columns)
    chart.set_figheight(max(3.0 if columns == 1 else 2.6, 0.8 + rows * height))
    for position, name in enumerate(names, start=1):
        plot = chart.add_subplot(rows, columns, position)
        plot.grid()
        plot.tick_params(labelsize=9)
        yield plot, times[times[by] == name]


def _spread(cells: pd.DataFrame) -> list[pd.Series]:
    return [cells["median"] - cells["fastest"], cells["slowest"] - cells["median"]]


def _name(row: pd.Series, times: pd.DataFrame, width: int = 30) -> str:
    if row["dataset"] and times["job"].nunique() == 1:
        return label(row["dataset"])
    return f"{fill(label(row['job'], 2 * width), width)}\n{label(row['dataset'], max(width, 26))}".strip()


def _legend(chart: Chart) -> None:
    """One legend for all panels."""
    entries = {name: mark for plot in chart.axes for mark, name in zip(*plot.get_legend_handles_labels(), strict=True)}
    chart.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=min(len(entries), 4))
