"""Summary statistics in GWAS-SSF, the GWAS Catalog's format."""

import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xopen import xopen

from cisgraph.analysis.gwas.variants import ALLELES, Gwas, allele_names, codes
from cisgraph.report.tables import spreadsheet_safe
from cisgraph.threads import ordered_map, readers

ROWS_AT_ONCE = 2**16
ASSEMBLIES = {"hg18": "NCBI36", "hg19": "GRCh37", "hg38": "GRCh38"}
# The standard's own columns, which are always there, and those written where they are known.
REQUIRED = {
    "beta": "beta",
    "se": "standard_error",
    "frequency": "effect_allele_frequency",
    "neg_log10_p": "neg_log_10_p_value",
}
OPTIONAL = ("n", "n_eff", "info", "r2pred", "r2_held_out", "clump_size")


def _naming(variants: pd.DataFrame) -> Callable[[slice], dict[str, pa.Array]]:
    """A function from rows to the columns that name their variants."""
    names = [it.replace("\t", " ").replace('"', "'") for it in allele_names(variants).tolist()]
    alleles = pa.array([spreadsheet_safe(name) or None for name in names], pa.string())

    def columns(rows: slice) -> dict[str, pa.Array]:
        chromosomes = codes(variants, "chromosome")[rows]
        positions, rs = (variants[name].to_numpy()[rows] for name in ("position", "rs"))
        digits = pa.array(rs, mask=rs == 0).cast(pa.string())
        return {
            "chromosome": pa.array(chromosomes + 1, mask=chromosomes < 0),
            "base_pair_location": pa.array(positions, mask=chromosomes < 0),
            **{name: alleles.take(codes(variants, name)[rows]) for name in ALLELES},
            "rsid": pc.binary_join_element_wise("rs", digits, ""),
        }

    return columns


def _numbers(variants: pd.DataFrame, name: str, rows: slice) -> pa.Array:
    if name not in variants:
        return pa.nulls(len(variants.index[rows]))
    return pa.array(variants[name].to_numpy()[rows], from_pandas=True)


def _text(columns: Callable[[slice], dict[str, pa.Array]], count: int) -> Iterator[bytes]:
    """The header, and then many lines at a time."""

    def lines(first: int) -> bytes:
        cells = [
            it.cast(pa.string()) for it in columns(slice(first, first + ROWS_AT_ONCE)).values()
        ]
        rows = pc.binary_join_element_wise(
            *cells, "\t", null_handling="replace", null_replacement="#NA"
        )
        text = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")
        return bytes(text[0].as_buffer()) + b"\n"

    yield ("\t".join(columns(slice(1))) + "\n").encode()
    yield from ordered_map(lines, range(0, count, ROWS_AT_ONCE), readers())


def blocks(gwas: Gwas) -> Iterator[bytes]:
    variants, naming = gwas.variants, _naming(gwas.variants)

    def columns(rows: slice) -> dict[str, pa.Array]:
        found = naming(rows)
        rsids = found.pop("rsid")
        found |= {heading: _numbers(variants, name, rows) for name, heading in REQUIRED.items()}
        found["rsid"] = rsids
        found |= {name: _numbers(variants, name, rows) for name in OPTIONAL if name in variants}
        if gwas.is_signed:
            found["z"] = pa.array(gwas.z(rows).astype(np.float32), from_pandas=True)
        return found

    return _text(columns, len(gwas))


def save_variants(variants: pd.DataFrame, path: Path) -> None:
    """Any numbers for each variant, which is named as in GWAS-SSF."""
    naming, numeric = (
        _naming(variants),
        [it for it in variants.columns if variants[it].dtype.kind == "f"],
    )

    def columns(rows: slice) -> dict[str, pa.Array]:
        return naming(rows) | {name: _numbers(variants, name, rows) for name in numeric}

    _write(_text(columns, len(variants)), path)


def _write(text: Iterator[bytes], path: Path) -> None:
    with xopen(path, "wb", threads=0) as file:
        for block in text:
            file.write(block)


def save(gwas: Gwas, path: Path) -> None:
    _write(blocks(gwas), path)
    if not path.is_file():  # a pipe or a device has no place beside it
        return
    with path.open("rb") as written:
        digest = hashlib.file_digest(written, lambda: hashlib.md5(usedforsecurity=False))
    metadata = {
        "file_type": "GWAS-SSF v1.0",
        "data_file_name": path.name,
        "data_file_md5sum": digest.hexdigest(),
        "genome_assembly": ASSEMBLIES.get(gwas.build or ""),
        "coordinate_system": "1-based",
        "is_harmonised": gwas.forward_strand,
        "is_sorted": True,
    }
    lines = [f"{name}: {json.dumps(value)}\n" for name, value in metadata.items()]  # also YAML
    path.with_name(f"{path.name}-meta.yaml").write_text("".join(lines))
