"""The analyses of stage 1 on inputs that have been read, from files or from the graph."""

from collections.abc import Collection, Mapping

import pandas as pd

from cisgraph.analysis.checks import check_choice, check_seed
from cisgraph.analysis.enrichment import loci, models, traits
from cisgraph.analysis.enrichment.options import (
    SET_SIZES,
    SIMILARITIES,
    EnrichOptions,
    LocusOptions,
)
from cisgraph.analysis.enrichment.result import WEIGHTS, Comparison, Enrichment, Loci
from cisgraph.analysis.gwas.variants import Gwas, Panel
from cisgraph.analysis.intervals import Intervals
from cisgraph.analysis.nearest import territories
from cisgraph.analysis.tables import stacked
from cisgraph.errors import InputError
from cisgraph.loader.files.builds import LENGTHS, check_builds
from cisgraph.loader.files.constraint import read_constraint
from cisgraph.loader.files.name_tables import read_gene_list
from cisgraph.loader.files.sources import PathLike, as_paths, read_source
from cisgraph.names import GeneNames
from cisgraph.tally import Tally
from cisgraph.threads import available_cores
from cisgraph.workflows.enrichment.annotations import Annotations
from cisgraph.workflows.enrichment.options import GeneTests
from cisgraph.workflows.gwas.scoring import read_pathways

NO_WEIGHTS = pd.DataFrame(columns=["trait", *WEIGHTS])
_LIFT = "; lift one of them with --chain"


def enrich(
    trait: str,
    gwas: Gwas,
    annotations: Annotations,
    panel: Panel | None,
    options: EnrichOptions,
    threads: int | None,
) -> Enrichment:
    build, tally = annotations.build, Tally()
    check_builds("the statistics", gwas.build, "the annotations", build, _LIFT)
    check_builds(
        "the panel's variants", panel.build if panel else None, "the annotations", build, _LIFT
    )
    threads = threads or available_cores()
    result = models.enrich(trait, gwas, annotations.items, build, panel, options, threads, tally)
    tally.log(f"Tested {trait} in {len(annotations):,} annotations")
    return result


def find_loci(
    trait: str,
    gwas: Gwas,
    annotations: Annotations,
    weights: pd.DataFrame,
    genes: pd.DataFrame,
    blocks: pd.DataFrame | None,
    options: LocusOptions,
    threads: int | None,
) -> Loci:
    build, tally = annotations.build, Tally()
    check_builds("the statistics", gwas.build, "the annotations", build, _LIFT)
    used = {*weights["annotation"][weights["weight"].fillna(0) != 0]}
    if lacking := used - {it.name for it in annotations.items}:
        raise InputError(f"the enrichment has a weight for {min(lacking)!r}, which is not given")
    tally.note(f"annotations in the prior: {len(used):,}" if used else "the prior is flat")
    threads = threads or available_cores()
    found = loci.find_loci(
        trait, gwas, annotations.items, weights, build, genes, blocks, options, threads, tally
    )
    tally.log(f"Found {len(found.table):,} loci of {trait}")
    return found


def compare(
    weights: pd.DataFrame,
    found: pd.DataFrame,
    blocks: pd.DataFrame | None,
    by: str | None,
    clusters: int | None,
) -> Comparison:
    check_choice("similarity", by, SIMILARITIES)
    if (twice := weights.duplicated(["trait", "annotation"])).any():
        raise InputError(f"trait {weights['trait'][twice].iloc[0]!r} is given twice")
    tally = Tally()
    if blocks is None and len(found):
        tally.note(f"with no LD blocks, windows of {traits.WINDOW // 10**6} Mb stand for them")
    # Tables of loci do not state their build.
    longest = tuple(map(max, *LENGTHS.values(), strict=True))
    spans = traits.windows(longest) if blocks is None else Intervals.of(blocks)
    result = traits.compare(weights, found, spans, by, clusters, tally)
    tally.log(f"Compared {len(result.similarity):,} traits")
    return result


def listed_genes(path: PathLike, names: GeneNames, checksums: dict[str, str]) -> set[str]:
    source, tally = read_source(path).recorded(checksums), Tally()
    matches = [names.match(name) for name in read_gene_list(source, tally)]
    names.report(matches, tally)
    tally.log(f"Read {source.name}: {len(matches):,} genes")
    return {match.symbol for match in matches}


def lists_of(found: pd.DataFrame, pleiotropic: bool) -> dict[str, set[str]]:
    """The genes nearest to leads: by trait, or those of several traits and the others."""
    found = found.dropna(subset="gene")
    if found.empty:
        raise InputError("there is no locus with a gene; run `cisgraph loci`")
    if not pleiotropic:
        return {str(trait): {*genes} for trait, genes in found.groupby("trait")["gene"]}
    if not (shared := {*traits.shared_genes(found)["gene"]}):
        raise InputError("no gene is nearest to leads of two traits")
    return {"pleiotropic": shared, "other": {*found["gene"]} - shared}


def examine_genes(
    lists: Mapping[str, Collection[str]],
    names: GeneNames,
    nearest_among: pd.DataFrame | None,
    stated: GeneTests,
    checksums: dict[str, str],
) -> pd.DataFrame:
    """`nearest_among` has the coordinates from which the lists were picked, if they were."""
    from cisgraph.analysis.enrichment import gene_sets  # scipy.stats is slow to import

    paths, pli, tally = as_paths(stated.get("sets", ())), stated.get("constraint"), Tally()
    if bool(paths) == bool(pli):
        raise InputError("give either --sets or --constraint")
    bases = None if nearest_among is None else territories(nearest_among)
    background = {*names.genes} or None
    origin = "with coordinates, and " * bool(background)
    if listed := stated.get("background"):
        background, origin = listed_genes(listed, names, checksums), f"of {listed}, and "
    if bases is not None and background:
        background &= {*bases.index}

    if pli:
        check_seed(seed := stated.get("seed", 0))
        scores = read_constraint(read_source(pli).recorded(checksums), names, tally)
        scores = scores[scores.index.isin(list(background))] if background else scores
        together = [lists] if stated.get("pleiotropic") else [{it: lists[it]} for it in lists]
        table = stacked([gene_sets.constraint(it, scores, bases, seed, tally) for it in together])
        tally.log(f"Background: the {len(scores):,} genes {origin}with a pLI")
        return table
    sets = read_pathways(paths, names, checksums)
    members: set[str] = set().union(*sets.values())
    background = members & (background or members)
    sizes = stated.get("min_size", SET_SIZES[0]), stated.get("max_size", SET_SIZES[1])
    testable = {name: own for name, own in lists.items() if not background.isdisjoint(own)}
    tally.names("lists with no gene in the background", lists.keys() - testable.keys())
    tables = {
        name: gene_sets.overlaps(own, sets, background, sizes, bases, tally)
        for name, own in (testable or lists).items()
    }
    tally.lines = list(dict.fromkeys(tally.lines))
    tally.log(f"Background: the {len(background):,} genes {origin}in some set")
    return stacked([it.assign(list=name)[["list", *it]] for name, it in tables.items()])
