"""What the plots have in common."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cisgraph.errors import InputError, known_name

STRONG, PLAIN, BAND, DARK = "#c2410c", "#94a3b8", "#e2e8f0", "#334155"
LONGEST_LABEL = 48


def label(name: str) -> str:
    """Shortened, and with no `$` for matplotlib to read as mathematics."""
    short = name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…"
    return short.replace("$", r"\$")


def only(table: pd.DataFrame, column: str, name: str | None) -> tuple[str, pd.DataFrame]:
    """The one trait or locus to plot, and its rows. It needs no name if it is alone."""
    names = table[column].unique().tolist()
    if not names:
        raise InputError(f"no {column} has a result, so there is nothing to plot")
    if name is None and len(names) > 1:
        raise InputError(f"the result holds more than one {column}; name the one to plot")
    name = known_name(column, name or names[0], names)
    return name, table[table[column] == name]


def panels(
    count: int, width: float, height: float, *, sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    """A row of open axes, each of this width in inches."""
    figure = Figure(figsize=(max(6, count * width), height), layout="constrained")
    row = list(figure.subplots(1, count, squeeze=False, sharey=sharey)[0])
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row
