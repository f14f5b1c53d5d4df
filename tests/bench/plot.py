"""The studies' small plots."""
from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping, Sequence

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator


@dataclass
class Panel:
    title: str
    x_label: str
    curves: Mapping[str, Mapping[int, float]]  # by name, each from x to y
    levels: Mapping[str, float] = field(default_factory=dict)  # horizontal lines
    log_y: bool = True


def save_plot(path: Path, rows: Sequence[Sequence[Panel]]) -> None:
    """An SVG that keeps its text as text, and is the same for the same figures."""
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sbm", "font.size": 9})
    matplotlib.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    figure = Figure(figsize=(9, 2.7 * len(rows)), layout="constrained")
    grid = figure.subplots(len(rows), len(rows[0]), squeeze=False)
    for axes, panel in zip(grid.flat, (panel for row in rows for panel in row)):
        axes.set(title=panel.title, xlabel=panel.x_label, xscale="log")
        for name, curve in panel.curves.items():
            axes.plot(list(curve), list(curve.values()), "o-", markersize=3, label=name)
        for (name, level), style in zip(panel.levels.items(), ("--", ":")):
            axes.axhline(level, color="black", linestyle=style, linewidth=1, label=name)
        if panel.log_y:
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axes.yaxis.set_minor_locator(NullLocator())
        else:
            axes.set_ylim(bottom=0)
        ticks = sorted({x for curve in panel.curves.values() for x in curve})
        ticks = ticks if len(ticks) <= 7 else [x for x in ticks if x & (x - 1) == 0]
        axes.set_xticks(ticks, [str(x) for x in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
    for row in grid:
        max(row, key=lambda axes: len(axes.get_lines())).legend(frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
