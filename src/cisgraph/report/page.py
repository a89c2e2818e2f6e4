"""The HTML report: sections of text, tables, plots and drawings, in one file."""

import base64
import hashlib
import io
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from cisgraph.report.drawing import Drawing
from cisgraph.report.tables import columns_of, for_reading
from cisgraph.version import __version__

MOST_ROWS, DOTS_PER_INCH = 1_000, 130


@dataclass
class Section:
    """Its blocks are shown in the order in which they are added. All text is escaped."""

    title: str
    folded: bool = False
    blocks: list[tuple[str, Any]] = field(default_factory=list)

    def text(self, text: str) -> None:
        self.blocks.append(("text", text))

    def findings(self, findings: list[str]) -> None:
        self.blocks.append(("findings", findings))

    def table(self, caption: str, table: pd.DataFrame, most: int = MOST_ROWS) -> None:
        if table.empty:
            return
        shown = table.head(most).dropna(axis=1, how="all")
        columns = columns_of(shown)
        cells = [[_cell(value) for value in values] for values in columns.values()]
        more = f" The first {most:,} of {len(table):,} rows." * (len(table) > most)
        rows = list(zip(*cells, strict=True))
        numeric = [any(number is not None for _, number in column) for column in cells]
        headings = list(zip(columns, numeric, strict=True))
        self.blocks.append(
            ("table", {"caption": caption + more, "columns": headings, "rows": rows})
        )

    def plot(self, description: str, figure: Figure) -> None:
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=DOTS_PER_INCH)
        encoded, width = base64.b64encode(image.getvalue()).decode(), figure.get_figwidth() * 96
        self.blocks.append(("plot", {"alt": description, "png": encoded, "width": round(width)}))

    def drawing(self, drawing: Drawing) -> None:
        self.blocks.append(("drawing", drawing.laid_out()))

    def part(self, title: str, *, folded: bool = False) -> Section:
        self.blocks.append(("section", section := Section(title, folded)))
        return section


def _cell(value: Any) -> tuple[str, float | None]:
    """Its text, and the number by which it sorts."""
    if isinstance(value, bool):
        return "yes" if value else "no", None
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3g}", value
    return for_reading(value), None


def render(page: Section) -> str:
    def asset(name: str) -> str:
        return files(__package__).joinpath("assets", name).read_text("utf-8")

    script = asset("report.js")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(asset("report.html")).render(
        page=page,
        version=__version__,
        style=asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
