"""The tables that `enrich`, `loci` and `finemap` write, read back."""

from collections.abc import Callable

import pandas as pd

from cisgraph.errors import InputError
from cisgraph.loader.files import regions
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.sources import Source
from cisgraph.loader.files.tables import Table
from cisgraph.tally import Tally


def _read(
    source: Source, tally: Tally, *needed: str
) -> tuple[Table, Callable[[str], pd.Series[str]]]:
    table = read_table(source, lambda keys: {*needed} <= {*keys}, tally)
    if not {*needed} <= {*table.keys}:
        raise InputError(f"{source.origin} needs the columns {', '.join(needed)}")

    def text(key: str) -> pd.Series[str]:
        # Tables are written with an apostrophe before what a spreadsheet would run.
        cells = regions.text_of(table, table.find([key])).str.replace(
            r"^'(?=[=+@-])", "", regex=True
        )
        return cells.replace("", source.name) if key == "trait" else cells

    return table, text


def read_weights(source: Source, tally: Tally) -> pd.DataFrame:
    table, text = _read(source, tally, "annotation", "z")
    names = {key: text(key) for key in ("trait", "annotation", "group")}
    rows = pd.DataFrame({**names, "z": table.numbers(table.choose("z"))})
    table.refuse((rows["annotation"] == "").to_numpy(), table.choose("annotation"), "is no name")
    return rows


def read_loci(source: Source, tally: Tally) -> pd.DataFrame:
    table, text = _read(source, tally, "chromosome", "start", "end", "ppa")
    columns = [table.choose(key) for key in ("chromosome", "start", "end")]
    ppa = table.numbers(table.choose("ppa"))
    table.refuse(~((ppa >= 0) & (ppa <= 1)), table.choose("ppa"), "is no probability")
    rows = regions.places(table, columns, None, zero_based=True).drop(columns="strand")
    rows = rows.assign(trait=text("trait"), gene=text("gene").mask(lambda it: it == ""), ppa=ppa)
    return regions.on_chromosomes(rows, source.origin, tally)


def read_variants(source: Source, tally: Tally) -> pd.DataFrame:
    table, text = _read(source, tally, "chromosome", "position", "pip", "neglog10p")
    rows = pd.DataFrame({"chromosome": text("chromosome")})
    rows["position"] = table.positions(table.choose("position"))
    for name in ("pip", "neg_log10_p"):
        rows[name] = table.numbers(table.choose(name))
        table.refuse(~(rows[name] >= 0).to_numpy(), table.choose(name), "is no number from 0 up")
    table.refuse((rows["pip"] > 1).to_numpy(), table.choose("pip"), "is no probability")
    return regions.on_chromosomes(rows, source.origin, tally)
