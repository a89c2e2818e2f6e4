"""VCF and compressed .bed files, made into PLINK 1 files that can be read at any row."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from cisgraph.analysis.gwas.genotypes import pack, to_bed
from cisgraph.errors import InputError
from cisgraph.loader.files.builds import build_of_header
from cisgraph.loader.files.panels.filesets import Fileset
from cisgraph.loader.files.panels.plink import BED_MAGIC
from cisgraph.loader.files.panels.samples import chosen_rows
from cisgraph.loader.files.sources import LargeSource, reading

RECORDS_AT_ONCE = 1_000
_COMPRESSED = b"\x1f\x8b"
# By cyvcf2's type of a call: no, one or two alternate alleles, or missing.
_DOSAGES = np.array([0, 1, 2, -1], np.int8)


@contextmanager
def _opened(path: Path, samples: list[str] | None = None) -> Iterator[Any]:
    from cyvcf2 import VCF, cyvcf2

    cyvcf2.set_htslib_log_level(0)
    try:
        # An absolute path, which htslib cannot take for an address.
        file = VCF(str(path.resolve()), gts012=True, strict_gt=True, samples=samples)
        try:
            yield file
        finally:
            file.close()
    except InputError:
        raise
    except Exception as error:  # cyvcf2 raises nothing narrower for a bad record
        if isinstance(error, OSError) and error.errno:
            raise
        raise InputError(
            f"{path} is not a VCF file, or is damaged or cut short: {error}"
        ) from error


def vcf_header(path: Path) -> tuple[list[str], str | None]:
    """The samples and the build."""
    with _opened(path) as file:
        if not file.samples or "##FORMAT=<ID=ES," in file.raw_header:
            raise InputError(f"{path} holds no genotypes")
        return list(file.samples), build_of_header(file.raw_header)


def readable(fileset: Fileset, prefix: Path, chosen: Collection[str] | None) -> Fileset:
    """The files themselves if they can be read at any row, else new ones at `prefix`."""
    new = Fileset(*(prefix.with_suffix(suffix) for suffix in (".bed", ".bim", ".fam")))
    if fileset.is_vcf:
        _convert_vcf(fileset.genotypes, new, chosen)
        return new
    with LargeSource(fileset.genotypes).raw() as raw:
        if raw.peek(2)[:2] != _COMPRESSED:
            return fileset
    with (
        new.genotypes.open("wb") as file,
        reading(str(fileset.genotypes)),
        xopen(fileset.genotypes, "rb", threads=0) as packed,
    ):
        shutil.copyfileobj(packed, file)
    return Fileset(new.genotypes, fileset.variants, fileset.samples)


def _convert_vcf(path: Path, new: Fileset, chosen: Collection[str] | None) -> None:
    ids, _ = vcf_header(path)
    rows = chosen_rows(path, ids, chosen)
    wanted = None if rows is None else [ids[row] for row in rows]
    with (
        _opened(path, wanted) as vcf,
        new.genotypes.open("wb") as bed,
        new.variants.open("w", encoding="utf-8") as bim,
    ):
        new.samples.write_text("".join(f"0\t{it}\t0\t0\t0\t-9\n" for it in vcf.samples), "utf-8")
        bed.write(BED_MAGIC)
        alleles = (it for record in vcf for it in _alleles(record))
        while block := list(islice(alleles, RECORDS_AT_ONCE)):
            lines, dosages = zip(*block, strict=True)
            bim.writelines(lines)
            bed.write(to_bed(pack(np.array(dosages)), len(vcf.samples)))
        if not bim.tell():
            raise InputError(f"{path} has no variant with genotypes")


def _alleles(record: Any) -> Iterator[tuple[str, NDArray[np.int8]]]:
    """A line of .bim and the dosages for each alternate allele. A haploid call counts twice."""
    if "GT" not in record.FORMAT:
        return
    alternates = record.ALT
    if len(alternates) > 1:
        calls = record.genotype.array()[:, :-1]
        first, second = calls[:, 0], np.where(calls[:, -1] == -2, calls[:, 0], calls[:, -1])
    for number, allele in enumerate(alternates, 1):
        if len(alternates) == 1:
            dosages = _DOSAGES[record.gt_types]
        else:
            dosages = (first == number).astype(np.int8) + (second == number)
            dosages[(first < 0) | (second < 0)] = -1
        name = (record.ID or ".")[:50]
        yield f"{record.CHROM}\t{name}\t0\t{record.POS}\t{allele}\t{record.REF}\n", dosages
