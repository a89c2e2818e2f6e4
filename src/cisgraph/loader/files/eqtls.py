"""eQTLs: a variant's place, its gene, and perhaps a tissue and a posterior."""

import numpy as np
import pandas as pd

from cisgraph.analysis.intervals import CHROMOSOME_SPACING, CHROMOSOMES, Intervals
from cisgraph.errors import InputError
from cisgraph.loader.files import regions
from cisgraph.loader.files.builds import check_builds, known_build
from cisgraph.loader.files.chains import read_chain
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.groups import TISSUE_KEYS
from cisgraph.loader.files.name_tables import NAME_KEYS, name_columns, resolve_rows
from cisgraph.loader.files.sources import PathLike, Source
from cisgraph.loader.files.tables import Table
from cisgraph.names import GeneNames
from cisgraph.tally import Tally

POSITION_KEYS = ["pos", "position", "bp", "basepairlocation", "variantpos", "snppos"]
VARIANT_KEYS = ["variantid", "variant", "eqtl"]
POSTERIOR_KEYS = ["pip", "cpp", "posterior", "probability"]


def read_eqtls(source: Source, names: GeneNames, build: str, tally: Tally) -> pd.DataFrame:
    """The place, `gene`, `weight` (the posterior, or 1) and `tissue` (or the file's stem)."""
    table = read_table(source, lambda keys: not {*keys}.isdisjoint(NAME_KEYS), tally)
    if not (genes := name_columns(table)):
        raise InputError(f"{source.origin} has no column of genes; head it `gene`")
    chromosomes, positions = _variants(table, build)
    weights = np.ones(len(table))
    if (posterior := table.find(POSTERIOR_KEYS)) is not None:
        weights = table.numbers(posterior)
        table.refuse(~((weights >= 0) & (weights <= 1)), posterior, "is no probability")
    tissue = table.find(TISSUE_KEYS)
    given = pd.DataFrame({column: table.name_list(column) for column in genes})
    rows = pd.DataFrame(
        {
            "chromosome": chromosomes,
            "start": positions - 1,
            "end": positions,
            "gene": resolve_rows(given, names, tally),
            "weight": weights,
            "tissue": source.name if tissue is None else regions.text_of(table, tissue),
        }
    )
    return regions.on_chromosomes(rows, source.origin, tally).drop_duplicates(ignore_index=True)


def _variants(table: Table, build: str) -> tuple[pd.Series[str], np.typing.NDArray[np.int64]]:
    chromosome, position = table.find(regions.CHROMOSOME_KEYS), table.find(POSITION_KEYS)
    if chromosome is not None and position is not None:
        return regions.text_of(table, chromosome), table.positions(position)
    if (column := table.find(VARIANT_KEYS)) is None:
        raise InputError(f"{table.origin} needs columns `chr` and `pos`, or GTEx's `variant_id`")
    pattern = r"([a-zA-Z0-9]+)[_:](\d{1,10})(?:[_:].*?)?(?:_(b3[678]))?"
    table.refuse(~table.matches(column, pattern), column, "is not like chr1_1000_A_G")
    parts = regions.text_of(table, column).str.extract(f"^{pattern}$")
    for stated in parts[2].dropna().unique():
        check_builds("the variant ids", known_build(stated), "their places", build)
    return parts[0], parts[1].to_numpy(np.int64)


def lifted(
    eqtls: pd.DataFrame, build: str, wanted: str, chain: PathLike | None, tally: Tally
) -> pd.DataFrame:
    """The eQTLs on the wanted build. Those that map to no place, or to several, are left out."""
    if build == wanted:
        return eqtls
    if chain is None:
        raise InputError(
            f"the eQTLs are on {build}, but the genes or enhancers are on {wanted}; "
            "give a chain file that lifts them with --chain"
        )
    lift = read_chain(chain)
    if (lift.source, lift.target) != (build, wanted):
        raise InputError(f"{chain} lifts {lift.source} to {lift.target}, not {build} to {wanted}")
    rows, places, _ = lift.moved(Intervals.of(eqtls).starts)
    chromosomes, starts = np.divmod(places, CHROMOSOME_SPACING)
    kept = eqtls.take(rows).assign(
        chromosome=CHROMOSOMES[chromosomes], start=starts, end=starts + 1
    )
    tally.note(f"lifted from {build} to {wanted}: {len(kept):,} of {len(eqtls):,}")
    if kept.empty:
        raise InputError(f"{chain} lifts none of the eQTLs")
    return kept.reset_index(drop=True)
