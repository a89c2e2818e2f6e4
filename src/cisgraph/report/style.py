"""What the plots have in common."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

SIGNIFICANT_Q = 0.05
STRONG, PLAIN, BAND, DARK = "#c2410c", "#94a3b8", "#e2e8f0", "#334155"
LONGEST_LABEL = 48


def label(name: str) -> str:
    """Shortened, and with no `$` for matplotlib to read as mathematics."""
    short = name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…"
    return short.replace("$", r"\$")


def panels(
    count: int, width: float, height: float, *, sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    """A row of open axes, each of this width in inches."""
    figure = Figure(figsize=(max(6, count * width), height), layout="constrained")
    row = list(figure.subplots(1, count, squeeze=False, sharey=sharey)[0])
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row
