"""A whole panel, from one set of files or one for each chromosome."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cisgraph.analysis.gwas.genotypes import Packed
from cisgraph.analysis.gwas.variants import Panel, sites, taken
from cisgraph.analysis.intervals import CHROMOSOMES
from cisgraph.arrays import Indices
from cisgraph.errors import InputError
from cisgraph.loader.files.builds import check_places, settled_build
from cisgraph.loader.files.chains import Chain
from cisgraph.loader.files.panels.conversion import readable, vcf_header
from cisgraph.loader.files.panels.filesets import Fileset
from cisgraph.loader.files.panels.plink import Reader, open_genotypes, read_listing
from cisgraph.loader.files.panels.samples import Choice, chosen_rows, sample_ids
from cisgraph.loader.files.variants import Columns, joined, only
from cisgraph.progress import bar
from cisgraph.tally import Tally


@dataclass(frozen=True)
class Prepared:
    """PLINK files that can be read at any row, the chosen samples or None, and any build."""

    filesets: Sequence[Fileset]
    samples: Collection[str] | None
    build: str | None


def prepare(
    filesets: Sequence[Fileset], choice: Choice, build: str | None, folder: Path, tally: Tally
) -> Prepared:
    """Choose the samples, and convert into `folder` what is not plain PLINK."""
    first = filesets[0]
    for path in (fileset.genotypes for fileset in filesets if fileset.is_vcf):
        if stated := vcf_header(path)[1]:
            build = settled_build(str(path), build, stated)
    ids = vcf_header(first.samples)[0] if first.is_vcf else sample_ids(first.samples)
    chosen = choice.among(ids, first.samples if ".psam" in first.samples.suffixes else None, tally)
    converted = []
    with bar("Reading genotypes", len(filesets)) as advance:
        for number, fileset in enumerate(filesets):
            converted.append(readable(fileset, folder / str(number), chosen))
            advance(1)
    return Prepared(converted, chosen, build)


def open_panel(
    prepared: Prepared,
    names: Sequence[str],
    chain: Chain | None,
    tally: Tally,
    assumed_build: str | None = None,
) -> Panel:
    """`names` stand for the sets of files in messages. Any other build outranks the assumed one."""
    build, firsts = prepared.build, [0]
    readers: list[Reader] = []
    pieces: list[Columns] = []
    holders: dict[int, str] = {}
    members: list[str] = []
    for name, fileset in zip(names, prepared.filesets, strict=True):
        ids = sample_ids(fileset.samples)
        chosen = chosen_rows(Path(name), ids, prepared.samples)
        own = sorted(ids if chosen is None else [ids[row] for row in chosen])
        if own != (members := members or own):
            raise InputError(f"{name} has other samples than {names[0]}")
        listing = read_listing(fileset.variants)
        build = settled_build(name, build, listing.build or build or assumed_build)
        readers.append(open_genotypes(fileset, listing, len(ids), chosen))
        row = firsts[-1]
        for piece in listing.pieces:
            piece["row"] = np.arange(row, row := row + len(piece["rs"]), dtype=np.int32)
            pieces.append(only(piece, (piece["chromosome"] >= 0) & (piece["position"] > 0)))
            for chromosome in np.flatnonzero(np.bincount(pieces[-1]["chromosome"])).tolist():
                if holders.setdefault(chromosome, name) != name:
                    raise InputError(
                        f"both {holders[chromosome]} and {name} hold chromosome "
                        f"{CHROMOSOMES[chromosome]}; name only one of them"
                    )
        firsts.append(row)

    variants = joined(names[0], pieces)
    tally.count("variants on scaffolds or without a place, left out", firsts[-1] - len(variants))
    if variants.empty or build is None:
        raise InputError(f"{names[0]} has no variant with a place on a chromosome")
    if chain is not None:
        check_places(names[0], build, np.sort(sites(variants)))
        variants, build = chain.lift(variants, build, tally), chain.target
    site = sites(variants)
    if (site[1:] < site[:-1]).any():
        order = np.argsort(site, kind="stable")
        variants, site = taken(variants, order), site[order]
    check_places(names[0], build, site)

    def read(rows: Indices) -> Packed:
        packed = np.empty((len(rows), -(-len(members) // 32)), np.uint64)
        order = np.argsort(rows, kind="stable")
        parts = np.split(order, np.searchsorted(rows[order], firsts[1:-1]))
        for reader, first, part in zip(readers, firsts, parts, strict=False):
            if len(part):
                packed[part] = reader(rows[part] - first)
        return packed

    return Panel(variants, len(members), build, read)
