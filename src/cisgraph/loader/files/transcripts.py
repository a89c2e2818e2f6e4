"""Transcripts, from GTF or BED, as the first base of each isoform."""

import numpy as np
import pandas as pd

from cisgraph.circuit import PLACE
from cisgraph.errors import InputError
from cisgraph.loader.files import gtf, regions
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.name_tables import name_columns, resolve_rows
from cisgraph.loader.files.sources import Source
from cisgraph.names import GeneNames
from cisgraph.tally import Tally

TRANSCRIPT_KEYS = ["transcript", "transcriptid", "transcriptstableid", "isoform", "txname", "name"]
ONE_BASED_ADVICE = "; if these are 1-based points, say so with --one-based"


def read_transcripts(
    source: Source, names: GeneNames, tally: Tally, *, one_based: bool = False
) -> pd.DataFrame:
    """`id`, `gene` and the place. With gene coordinates among the names, only those genes count."""
    rows = _from_gtf(source) if gtf.is_gtf(source) else _from_table(source, tally, one_based)
    rows = regions.on_chromosomes(rows, source.origin, tally)
    if (unstranded := rows["strand"] == "").all():
        raise InputError(f"{source.origin} has no strands, so it does not say where genes start")
    tally.count("transcripts without a strand, left out", int(unstranded.sum()))
    rows = rows[~unstranded]
    rows = rows.assign(gene=resolve_rows(rows[["gene", "gene_id"]], names, tally))
    known = rows["gene"].isin(names.genes) if names.genes else rows["gene"] != ""
    if not known.any():
        raise InputError(
            f"{source.origin}: none of its genes is among those of --genes; "
            "if they are ids, give a table of them with --names"
        )
    tally.count("transcripts of other genes, left out", int((~known).sum()))
    first = np.where(rows["strand"] == "+", rows["start"], rows["end"] - 1)
    isoforms = rows.assign(start=first, end=first + 1)[known][["id", "gene", *PLACE]]
    isoforms = isoforms.drop_duplicates().sort_values(["chromosome", "start", "id", "gene"])
    # A BED may name each transcript by its gene, and a transcript may stand on both X and Y.
    shared = isoforms["id"].duplicated(keep=False)
    isoforms.loc[shared, "id"] += "@" + regions.locus_names(isoforms[shared])
    if (repeated := isoforms["id"].duplicated()).any():
        name = isoforms["id"][repeated].iloc[0].rpartition("@")[0]
        raise InputError(f"{source.origin}: transcript {name!r} belongs to two genes")
    return isoforms.reset_index(drop=True)


def _from_gtf(source: Source) -> pd.DataFrame:
    rows = []
    for *place, attributes in gtf.features(source, ("transcript", "mRNA", "lnc_RNA"), ("exon",)):
        gene_id = attributes.get("gene_id") or attributes.get("Parent", "").removeprefix("gene:")
        gene = attributes.get("gene_name") or attributes.get("gene", "")
        name = attributes.get("transcript_id") or attributes.get("ID") or gene or gene_id
        rows.append((name, gene, gene_id, *place))
    table = pd.DataFrame(rows, columns=["id", "gene", "gene_id", *PLACE])
    keys = ["id", "gene", "gene_id", "chromosome", "strand"]
    return table.groupby(keys, as_index=False).agg({"start": "min", "end": "max"})


def _from_table(source: Source, tally: Tally, one_based: bool) -> pd.DataFrame:
    table = read_table(source, regions.heads_places, tally, columns=4)
    if columns := regions.place_columns(table):
        strand, name = table.find(["strand"]), table.find(TRANSCRIPT_KEYS)
        named = [table.find(["name2"]), *name_columns(table), name]
        if not (genes := [column for column in named if column is not None]):
            raise InputError(f"{source.origin} has no column of genes; head it `gene`")
        genes = [column for column in genes if column != name] or genes
    else:
        # Column 7 is the gene, unless it is BED12's thick start.
        has_genes = table.width > 6 and not table.matches(6, r"\d+").all()
        columns, strand, name, genes = [0, 1, 2], 5, 3, [6 if has_genes else 3]
    zero_based = regions.is_bed(table, columns, source.name) and not one_based
    tally.note(f"starts read as {'0-based (BED)' if zero_based else '1-based'}")
    tally.note(f"genes from {table.describe(genes[0])}")
    return regions.places(
        table, columns, strand, zero_based=zero_based, advice=ONE_BASED_ADVICE
    ).assign(
        id=regions.text_of(table, genes[0] if name is None else name),
        gene=table.name_list(genes[0]),
        gene_id=table.name_list(genes[-1]),
    )
