"""Summary statistics and panels as the home keeps them."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from cisgraph.analysis.gwas.variants import ALLELES, Gwas, Panel, allele_names, codes, with_alleles
from cisgraph.analysis.intervals import CHROMOSOMES
from cisgraph.errors import InputError
from cisgraph.home import replacing
from cisgraph.loader.files.chains import read_chain
from cisgraph.loader.files.panels.filesets import Fileset
from cisgraph.loader.files.panels.reader import Prepared, open_panel
from cisgraph.loader.files.sources import LargeSource, PathLike, read_source
from cisgraph.loader.graph.shelf import Shelf
from cisgraph.queries.catalogue import Properties
from cisgraph.tally import Tally

STATISTICS, MANIFEST, CHAIN = "statistics.parquet", "panel.json", "chain"


def _described(gwas: Gwas) -> dict[str, Any]:
    return {"build": gwas.build, "forward_strand": gwas.forward_strand, "doubt": gwas.doubt}


def gwas_checksum(gwas: Gwas) -> str:
    variants = gwas.variants
    stated = [gwas.build, gwas.forward_strand, [*variants], allele_names(variants).tolist()]
    return table_checksum(variants, stated)


def table_checksum(table: pd.DataFrame, stated: object = None) -> str:
    """Of columns of numbers or categories, and of what else is stated about them."""
    digest = hashlib.sha256(json.dumps(stated).encode())
    for name, values in table.items():
        is_coded = isinstance(values.dtype, pd.CategoricalDtype)
        digest.update(np.ascontiguousarray(codes(table, str(name)) if is_coded else values).data)
    return digest.hexdigest()


def save_gwas(shelf: Shelf, checksum: str, gwas: Gwas) -> None:
    table = pa.Table.from_pandas(gwas.variants, preserve_index=False)
    with replacing(shelf.path(checksum) / STATISTICS) as file:
        parquet.write_table(
            table.replace_schema_metadata({"cisgraph": json.dumps(_described(gwas))}),
            file,
            use_dictionary=["chromosome", *ALLELES],
            write_page_checksum=True,
        )


def open_gwas(shelf: Shelf, trait: Properties) -> Gwas:
    try:
        path = shelf.path(trait["gwas"]) / STATISTICS
        with parquet.ParquetFile(path, page_checksum_verification=True) as file:
            stated = json.loads(file.schema_arrow.metadata[b"cisgraph"])
            columns = {it: file.read([it]).column(0).to_pandas() for it in file.schema_arrow.names}
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"the statistics of {trait['name']!r} are not in this home, or are damaged; "
            "load them again"
        ) from error
    columns["chromosome"] = columns["chromosome"].cat.set_categories(CHROMOSOMES)
    effect, other = (columns[column].cat.categories for column in ALLELES)
    variants = pd.DataFrame(columns, copy=False)
    return Gwas(with_alleles(variants, effect.union(other).sort_values()), **stated)


def place_of(shelf: Shelf, trait: Properties, rs: int) -> str | None:
    with parquet.ParquetFile(shelf.path(trait["gwas"]) / STATISTICS) as file:
        for group in range(file.num_row_groups):
            if len(rows := np.flatnonzero(file.read_row_group(group, ["rs"])[0].to_numpy() == rs)):
                (row,) = (
                    file.read_row_group(group, ["chromosome", "position"])
                    .take(rows[:1])
                    .to_pylist()
                )
                return row["chromosome"] and f"{row['chromosome']}:{row['position']}"
    return None


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def save_panel(
    folder: Path,
    given: Sequence[Fileset],
    prepared: Prepared,
    build: str,
    chain: PathLike | None,
    checksums: dict[str, str],
) -> str:
    """Write the list of its files into `folder`, and return the panel's checksum."""
    hashes = {path: LargeSource(path).sha256 for fileset in given for path in fileset.paths}
    checksums |= {str(path): value for path, value in hashes.items()}
    if chain:
        (folder / CHAIN).write_bytes(read_source(chain).recorded(checksums).data)
    for path in folder.iterdir():
        with path.open("rb+") as converted:
            os.fsync(converted.fileno())
    used = [path for fileset in prepared.filesets for path in fileset.paths]
    spelled = {it: it.name if it.parent == folder else str(it.absolute()) for it in used}
    manifest = {
        "filesets": [[spelled[path] for path in astuple(it)] for it in prepared.filesets],
        "outside": {spelled[it]: [_stamp(it), hashes[it]] for it in used if it.parent != folder},
        "samples": prepared.samples,
        "build": build,
    }
    with replacing(folder / MANIFEST) as file:
        file.write(json.dumps(manifest).encode())
    content = [sorted(checksums.values()), prepared.samples, build]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def open_stored_panel(shelf: Shelf, node: Properties) -> Panel:
    folder, again = shelf.path(node["folder"]), "run `cisgraph load panel` again"
    if not (folder / MANIFEST).is_file():
        raise InputError(f"panel {node['name']!r} is not in this home; {again}")
    manifest = json.loads((folder / MANIFEST).read_text())
    for name, (stamp, checksum) in manifest["outside"].items():
        path = Path(name)
        if not (path.is_file() and (_stamp(path) == stamp or LargeSource(path).sha256 == checksum)):
            raise InputError(f"{path} has moved or changed since its panel was loaded; {again}")
    filesets = [Fileset(*(folder / name for name in names)) for names in manifest["filesets"]]
    chain = read_chain(folder / CHAIN) if (folder / CHAIN).exists() else None
    prepared = Prepared(filesets, manifest["samples"], manifest["build"])
    return open_panel(prepared, [str(it.genotypes) for it in filesets], chain, Tally())
