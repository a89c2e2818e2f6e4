"""`finemap` on files and arrays, for Python users. It needs no server.

All functions that fine-map take the settings `method`, `max_causal`, `variance`, `coverage`,
`min_purity`, `hmc`, `iterations`, `trust_ld`, `krls`, `min_r` and `seed`.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd
from numpy.typing import ArrayLike

from cisgraph.analysis.checks import check_choice
from cisgraph.analysis.enrichment.options import PRIORS
from cisgraph.analysis.enrichment.result import Enrichment
from cisgraph.analysis.finemap.options import FinemapOptions, FinemapSettings
from cisgraph.analysis.finemap.regions import hits
from cisgraph.analysis.finemap.result import Finemapping
from cisgraph.analysis.gwas.matching import placed_by
from cisgraph.analysis.gwas.variants import Gwas, Panel
from cisgraph.circuit import Findings
from cisgraph.errors import InputError
from cisgraph.loader.files.builds import check_builds
from cisgraph.loader.files.loci import find_loci
from cisgraph.loader.files.sources import PathLike, Paths, as_paths
from cisgraph.loader.files.trait_results import read_variants
from cisgraph.tally import Tally
from cisgraph.workflows.enrichment.annotations import Annotations
from cisgraph.workflows.finemap import checking
from cisgraph.workflows.finemap.ready import LocusFiles, locus_of, read_loci
from cisgraph.workflows.finemap.running import (
    NO_GENES,
    finished,
    map_studies,
    map_trait,
    weights_of,
)
from cisgraph.workflows.reading import read_file, read_gene_table, regions_from_file

__all__ = ["check", "from_arrays", "from_files", "from_gwas"]


def _genes(path: PathLike | None) -> pd.DataFrame:
    return NO_GENES if path is None else read_gene_table(path, (), {}).coordinates


def from_files(
    z: Paths = (),
    ld: Paths = (),
    annotations: PathLike | None = None,
    *,
    loci: PathLike | None = None,
    z_column: str | Iterable[str] = (),
    panel_size: int | None = None,
    genes: PathLike | None = None,
    threads: int | None = None,
    **settings: Unpack[FinemapSettings],
) -> Finemapping:
    """One locus, with a file of z and of LD for each ancestry; or a folder of `loci`.

    Each `z_column` is a trait. `panel_size` is the number of samples behind the LD.
    """
    options, coordinates = FinemapOptions(**settings), _genes(genes)
    if bool(as_paths(z)) == (loci is not None) or (loci and (as_paths(ld) or annotations)):
        raise InputError("give --z and --ld, or else --loci")
    files = [
        LocusFiles(as_paths(z), as_paths(ld), as_paths(annotations)[0] if annotations else None)
    ]
    if loci is not None:
        files = [LocusFiles([a], [b], c) for a, b, c in find_loci(Path(loci).expanduser())]
    traits, columns = {}, [z_column] if isinstance(z_column, str) else list(z_column)
    for column in columns or [""]:
        tally, trait = Tally(), column or (Path(loci).resolve().name if loci else files[0].name)
        found = read_loci(files, column, panel_size, tally)
        traits[trait] = map_trait(trait, found, None, options, threads, tally)
    return finished(traits, coordinates, options.coverage)


def from_arrays(
    z: ArrayLike | Mapping[str, ArrayLike],
    ld: ArrayLike,
    annotations: pd.DataFrame | None = None,
    *,
    panel_size: int | None = None,
    threads: int | None = None,
    **settings: Unpack[FinemapSettings],
) -> Finemapping:
    """One locus. Both arrays may have a first axis of ancestries, and z may map traits to theirs.

    The index of a Series of z names the variants.
    """
    options, traits = FinemapOptions(**settings), {}
    for trait, own in (z if isinstance(z, Mapping) else {"trait": z}).items():
        locus = locus_of("locus", own, ld, annotations, panel_size)
        traits[trait] = map_trait(trait, [locus], None, options, threads, Tally())
    return finished(traits, NO_GENES, options.coverage)


def from_gwas(
    gwas: Gwas | Mapping[str, Gwas],
    panel: Panel,
    regions: PathLike | pd.DataFrame | None = None,
    *,
    ancestries: Sequence[tuple[Gwas, Panel]] = (),
    annotations: Annotations | None = None,
    enrichment: Enrichment | None = None,
    prior: str = PRIORS[0],
    genes: PathLike | None = None,
    threads: int | None = None,
    **settings: Unpack[FinemapSettings],
) -> Finemapping:
    """One study, or several traits by name, in a BED file or table of regions or around the hits.

    `ancestries` are further studies of one trait. The weights of `annotations` have the prior that
    an `enrichment` gives them, or else a standard normal one.
    """
    options, coordinates = FinemapOptions(**settings), _genes(genes)
    check_choice("prior", prior, PRIORS)
    given = dict(gwas) if isinstance(gwas, Mapping) else {"trait": gwas}
    if ancestries and len(given) > 1:
        raise InputError("further ancestries belong to one trait")
    build = annotations.build if annotations else None
    check_builds("the annotations", build, "the panel's variants", panel.build)
    given = {trait: placed_by(own, panel) for trait, own in given.items()}
    further = [(placed_by(*it), it[1]) for it in ancestries]
    if regions is None:
        regions = hits([*given.values(), *(it for it, _ in further)])
    elif not isinstance(regions, pd.DataFrame):
        regions = regions_from_file(regions, panel.build, {})
    items, traits = annotations.items if annotations and prior != "flat" else [], {}
    spans = regions[["chromosome", "start", "end"]].drop_duplicates()
    for trait, own in given.items():
        weights = weights_of(enrichment, prior, trait) if enrichment and prior != "flat" else None
        traits[trait] = map_studies(
            trait, [(own, panel), *further], spans, items, weights, options, threads
        )
    return finished(traits, coordinates, options.coverage)


def check(
    variants: Finemapping | PathLike, *, build: str, **evidence: Unpack[checking.Evidence]
) -> Findings:
    """Compare the top variants by PIP with those by p, in a result or the table that it wrote.

    `eqtls` may be on another `eqtl_build`, with a `chain`, and limited to `footprints`.
    `conservation` is any annotation. `top` lists the cut-offs.
    """
    table = (
        variants.table
        if isinstance(variants, Finemapping)
        else read_file(read_variants, variants, {})
    )
    return checking.check(table, build, evidence)
