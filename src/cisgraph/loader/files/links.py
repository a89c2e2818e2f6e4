"""Ready-made enhancer-gene links: ABC, JEME, BEDPE, or a table of enhancers and genes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cisgraph.analysis.intervals import Intervals
from cisgraph.circuit import PLACE, strongest
from cisgraph.errors import InputError, known_name
from cisgraph.loader.files import regions
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.name_tables import name_columns, resolve_rows
from cisgraph.loader.files.sources import Source
from cisgraph.loader.files.tables import Table
from cisgraph.names import GeneNames
from cisgraph.tally import Tally

ENHANCER_KEYS = ["enhancer", "element", "peak", "region", "enhancerid"]
SCORE_KEYS = ["abcscore", "score", "weight", "confidence", "correlation"]
BEDPE_KEYS = ["start1", "x1"]
ANCHOR_SLACK = 1_000  # a loop's anchor this near a gene's start is that gene's
START_SLACK = 5_000
MOST_LINKS = 5_000_000


@dataclass(frozen=True, eq=False)
class Links:
    """`enhancers` has `id` and the place; `links` has `element` (its row), `gene` and `weight`."""

    enhancers: pd.DataFrame
    links: pd.DataFrame


def gene_starts(genes: pd.DataFrame) -> pd.DataFrame:
    """`gene` and the place of its first base; both ends of a gene whose strand is not known."""
    forward, backward = genes[genes["strand"] != "-"], genes[genes["strand"] != "+"]
    starts = pd.concat([forward, backward.assign(start=backward["end"] - 1)], ignore_index=True)
    return starts.assign(end=starts["start"] + 1, gene=starts["symbol"])[["gene", *PLACE]]


def _is_header(keys: list[str]) -> bool:
    named = not {*keys}.isdisjoint(ENHANCER_KEYS) and any("gene" in key for key in keys)
    return named or regions.heads_places(keys) or not {*keys}.isdisjoint(BEDPE_KEYS)


def read_links(
    source: Source, names: GeneNames, genes: pd.DataFrame, cell_type: str | None, tally: Tally
) -> Links:
    """`genes` are the coordinates, which may be empty unless the file holds loops."""
    table = read_table(source, _is_header, tally)
    if len(table) > MOST_LINKS:
        raise InputError(f"{source.origin} has more than the limit of {MOST_LINKS:,} links")
    is_bedpe = table.width >= 6 and all(table.matches(it, r"\d+").all() for it in (1, 2, 4, 5))
    is_bedpe = is_bedpe and not regions.place_columns(table)
    rows, score = _from_loops(table, names, genes, tally) if is_bedpe else _from_named(table)
    weights = regions.optional_numbers(table, score)
    if score is None or np.isnan(weights).all():
        tally.note("no column of scores, so each weight is 1")
        weights[:] = 1
    else:
        tally.note(f"weights from {table.describe(score)}")
    rows["weight"] = weights[rows.index]
    rows = rows[_of_cell_type(table, cell_type)[rows.index]]
    tally.count("links without a score, left out", int((~np.isfinite(rows["weight"])).sum()))
    if (rows := rows[np.isfinite(rows["weight"])]).empty:
        raise InputError(f"{source.origin} has no link with a score")

    rows = regions.on_chromosomes(rows, source.origin, tally)
    rows["gene"] = resolve_rows(rows.filter(["gene", "gene_id"]), names, tally)
    tally.count("links without a gene, left out", int((rows["gene"] == "").sum()))
    rows = rows[rows["gene"] != ""].assign(strand="")
    if rows.empty or (names.genes and not rows["gene"].isin(names.genes).any()):
        raise InputError(f"{source.origin}: none of its genes is among those with coordinates")
    _check_build(rows, genes, source.origin)

    enhancers = rows[PLACE].drop_duplicates().sort_values(PLACE, ignore_index=True)
    rows = rows.merge(enhancers.reset_index(names="element"), on=PLACE)
    rows["number"] = pd.factorize(rows["gene"], sort=True)[0]
    links = strongest(rows, ["element", "number"], "weight")[["element", "gene", "weight"]]
    tally.count("repeated links, of which the highest counts", len(rows) - len(links))
    return Links(enhancers.assign(id=regions.locus_names(enhancers)), links)


def _from_named(table: Table) -> tuple[pd.DataFrame, int | None]:
    if not table.header and table.width > 1 and table.matches(1, r"(.*\$){4}[-+]").all():
        parts = regions.text_of(table, 1).str.split("$", expand=True)  # JEME
        starts = pd.to_numeric(parts[3], errors="coerce")
        return regions.loci_in(table, 0).assign(gene=parts[1], gene_id=parts[0], tss=starts), 2
    if columns := regions.place_columns(table):
        rows = regions.places(table, columns, None, zero_based=True)
    elif table.header or table.matches(0, r".+:\d+-\d+").any():
        rows = regions.loci_in(table, table.find(ENHANCER_KEYS) or 0)
    elif table.width >= 4:
        rows = regions.places(table, [0, 1, 2], None, zero_based=True)
        return rows.assign(gene=table.name_list(3)), 4
    else:
        raise InputError(f"{table.origin} is not ABC, JEME, BEDPE, or enhancers with their genes")
    if not table.header:
        return rows.assign(gene=table.name_list(1)), 2
    named = [table.find(["targetgene", "target"]), *name_columns(table)]
    if not (genes := [it for it in named if it is not None and table.keys[it] != "name"]):
        raise InputError(f"{table.origin} has no column of genes; head it `gene`")
    tss = regions.optional_numbers(table, table.find(["targetgenetss"]))
    rows = rows.assign(gene=table.name_list(genes[0]), gene_id=table.name_list(genes[-1]), tss=tss)
    return rows, table.find(SCORE_KEYS)


def _from_loops(
    table: Table, names: GeneNames, genes: pd.DataFrame, tally: Tally
) -> tuple[pd.DataFrame, int | None]:
    """The gene is the one named, as in ABC's BEDPE, or else any that starts at either anchor."""
    anchors = [regions.places(table, it, None, zero_based=False) for it in ([0, 1, 2], [3, 4, 5])]
    anchors = [
        it.assign(start=table.positions(start)) for it, start in zip(anchors, (1, 4), strict=True)
    ]
    score = table.find(SCORE_KEYS) if table.header else 7
    given = regions.text_of(table, 6).str.replace(r"_\w+\|.*", "", regex=True)
    if np.mean([names.match(name).symbol in names.genes for name in given.unique()]) > 0.5:
        tally.note("read as BEDPE, with the enhancer first and the gene in column 7")
        return anchors[0].assign(gene=given), score
    if genes.empty:
        raise InputError(f"{table.origin} holds loops, which need the genes' coordinates first")
    starts = gene_starts(genes)
    near = Intervals.of(starts).widened(ANCHOR_SLACK, ANCHOR_SLACK)
    pieces = []
    for at_gene, other in (anchors, anchors[::-1]):
        spelled = at_gene.assign(chromosome=at_gene["chromosome"].map(regions.known_chromosome))
        loop, start = Intervals.of(spelled.fillna({"chromosome": ""})).pairs(near)
        pieces.append(other.take(loop).assign(gene=starts["gene"].to_numpy()[start]))
    if (rows := pd.concat(pieces)).empty:
        raise InputError(f"{table.origin}: no loop has a gene's start at an anchor")
    tally.note("read as BEDPE: an anchor is an enhancer of the genes that start at the other")
    tally.count(
        "loops with no gene's start at an anchor, left out", len(table) - rows.index.nunique()
    )
    return rows, score


def _of_cell_type(table: Table, cell_type: str | None) -> np.typing.NDArray[np.bool_]:
    # Older ABC files head this column twice, in two spellings.
    column = table.keys.index("celltype") if "celltype" in table.keys else None
    if column is None and cell_type is not None:
        raise InputError(f"{table.origin} has no column of cell types")
    cells = regions.text_of(table, column)
    held = cells.unique().tolist()
    if cell_type is None and len(held) > 1:
        raise InputError(
            f"{table.origin} holds {len(held):,} cell types, such as {held[0]!r}; "
            "choose one with --cell-type"
        )
    return (cells == known_name("cell type", cell_type or held[0], held)).to_numpy()


def _check_build(rows: pd.DataFrame, genes: pd.DataFrame, origin: str) -> None:
    """ABC and JEME say where each gene starts, which shows a wrong build."""
    if "tss" in rows and not genes.empty:
        both = rows.dropna(subset="tss").merge(genes, left_on="gene", right_on="symbol")
        inside = both["tss"].between(both["start_y"] - START_SLACK, both["end_y"] + START_SLACK)
        if len(both) >= 20 and inside.mean() < 0.5:
            raise InputError(
                f"{origin}: only {inside.mean():.0%} of its genes start where the gene coordinates "
                "have them, so the two are on different builds"
            )
