"""The intermediate files of the paper's authors, such as `tf---promoter.txt`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from cisgraph.circuit import Activities, Circuit, Elements, promoters_of_genes, strongest
from cisgraph.errors import InputError
from cisgraph.loader.files import regions
from cisgraph.loader.files.activities import element_rows, no_activity, shared_samples
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.matrices import Matrix
from cisgraph.loader.files.motifs import AUTHORS_OFFSET
from cisgraph.loader.files.sources import Source, read_source
from cisgraph.loader.files.tables import Table
from cisgraph.tally import Tally

KINDS = ("promoter", "enhancer")


def is_authors_circuit(folder: Path) -> bool:
    return any(folder.glob("tf---*"))


def _source(folder: Path, stem: str, checksums: dict[str, str]) -> Source:
    found = sorted(folder.glob(f"{stem}*"))
    if len(found) != 1:
        raise InputError(f"{folder} must hold one file named {stem}..., and has {len(found)}")
    return read_source(found[0]).recorded(checksums)


def _shares(table: Table, column: int, offset: float, what: str) -> np.typing.NDArray[np.float64]:
    values = (table.numbers(column) + offset).round(12)
    table.refuse(~((values >= offset) & (values <= 1)), column, f"is not {what}")
    return values


def read_authors_circuit(folder: Path, checksums: dict[str, str], tally: Tally) -> Circuit:
    def read(stem: str, columns: int) -> Table:
        source = _source(folder, stem, checksums)
        return read_table(source, lambda keys: bool({*KINDS} & {*keys}), tally, columns=columns)

    motifs, links = {}, {}
    for kind in KINDS:
        table = read(f"tf---{kind}", 3)
        motifs[kind] = pd.DataFrame(
            {
                "element": regions.text_of(table, 1),
                "tf": regions.text_of(table, 0),
                "confidence": _shares(table, 2, AUTHORS_OFFSET, "a stored confidence, 0 to 0.9"),
            }
        )
        is_enhancer = kind == "enhancer"
        table = read(f"{kind}---transcript", 4 + is_enhancer)
        links[kind] = pd.DataFrame(
            {
                "element": regions.text_of(table, 0),
                "isoform": regions.text_of(table, 1),
                "distance": np.abs(table.numbers(2)),
                "weight": _shares(table, 3, 0, "a weight from 0 to 1") if is_enhancer else 1.0,
                "gene": regions.text_of(table, 3 + is_enhancer),
            }
        )
    tally.note(f"{AUTHORS_OFFSET} added to each confidence, as the authors' program does")
    isoforms = pd.concat(links.values())[["isoform", "gene"]].drop_duplicates()
    isoforms = isoforms.rename(columns={"isoform": "id"}).sort_values("id", ignore_index=True)
    if (twice := isoforms["id"].duplicated()).any():
        raise InputError(f"{folder}: transcript {isoforms['id'][twice].iloc[0]!r} has two genes")
    tfs = pd.Index(pd.concat(motifs.values())["tf"].unique()).sort_values()

    measured = [*KINDS, *(["transcript"] if any(folder.glob("transcript_expr*")) else [])]
    matrices = {kind: Matrix(_source(folder, f"{kind}_expr", checksums)) for kind in measured}
    samples, tissues = shared_samples(list(matrices.values()), None, tally)

    def activity(kind: str, ids: pd.DataFrame) -> Activities:
        values = no_activity(len(samples), len(ids))
        for rows, piece in element_rows([matrices[kind]], ids[["id"]], samples, tally, highest=1):
            values[:, rows] = piece.T
        return values

    def elements(kind: str) -> Elements:
        ids = pd.Index(pd.concat([motifs[kind], links[kind]])["element"].unique()).sort_values()
        bound = motifs[kind].assign(
            element=ids.get_indexer(pd.Index(motifs[kind]["element"])),
            tf=tfs.get_indexer(pd.Index(motifs[kind]["tf"])),
        )
        linked = (
            links[kind]
            .drop(columns="gene")
            .assign(
                element=ids.get_indexer(pd.Index(links[kind]["element"])),
                isoform=pd.Index(isoforms["id"]).get_indexer(pd.Index(links[kind]["isoform"])),
            )
        )
        table = _with_places(ids)
        return Elements(
            table,
            strongest(bound, ["element", "tf"], "confidence"),
            strongest(linked, ["element", "isoform"], "weight"),
            activity(kind, table),
        )

    promoters, enhancers = map(elements, KINDS)
    genes, belongs = promoters_of_genes(promoters.links, isoforms, len(promoters.table))
    expression = np.array([belongs @ sample for sample in promoters.activity]).T
    return Circuit(
        tfs.tolist(),
        isoforms,
        promoters,
        enhancers,
        samples,
        tissues,
        pd.DataFrame(expression, genes, samples),
        isoform_activity=activity("transcript", isoforms) if "transcript" in matrices else None,
    )


def _with_places(ids: pd.Index[str]) -> pd.DataFrame:
    """FANTOM5's ids spell their places."""
    loci = regions.parse_loci(pa.array(ids.tolist(), pa.string()))
    loci["chromosome"] = loci["chromosome"].map(regions.known_chromosome)
    table = pd.DataFrame({"id": ids})
    return table if loci["chromosome"].isna().any() else table.join(loci)
