"""Each gene's intolerance of loss of function: gnomAD's or ExAC's pLI."""

import numpy as np
import pandas as pd

from cisgraph.errors import InputError
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.name_tables import NAME_KEYS, name_columns
from cisgraph.loader.files.sources import Source
from cisgraph.names import GeneNames
from cisgraph.tally import Tally

PLI_KEYS = ["pli", "lofpli"]


def read_constraint(source: Source, names: GeneNames, tally: Tally) -> pd.Series[float]:
    """By symbol. Of a gene's transcripts the canonical one counts, or else the highest pLI."""
    table = read_table(source, lambda keys: bool({*keys} & {*NAME_KEYS, *PLI_KEYS}), tally)
    genes, column = name_columns(table), table.find(PLI_KEYS)
    if not genes or column is None:
        raise InputError(f"{source.origin} needs columns headed gene and pLI")
    values = table.numbers(column)
    table.refuse((values < 0) | (values > 1), column, "is no pLI, which lies between 0 and 1")
    matches = {name: names.match(name) for name in {*table.name_list(genes[0])} - {""}}
    names.report(matches.values(), tally)
    rows = pd.DataFrame({"name": table.name_list(genes[0]), "pli": values, "canonical": False})
    if (canonical := table.find(["canonical"])) is not None:
        rows["canonical"] = table.matches(canonical, "true|yes|1")
    rows = rows[(rows["name"] != "") & ~np.isnan(values)].sort_values(["canonical", "pli"])
    if rows.empty:
        raise InputError(f"{source.origin} has no row with both a gene and a pLI")
    symbols = rows["name"].map({name: match.symbol for name, match in matches.items()})
    return rows["pli"].groupby(symbols).last().rename_axis("symbol")
