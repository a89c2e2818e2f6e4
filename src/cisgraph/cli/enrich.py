"""`cisgraph enrich` and `loci`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import cisgraph
from cisgraph.analysis.enrichment.options import (
    ERRORS,
    FLANK,
    MODELS,
    PRIORS,
    PRUNINGS,
    SPARSITIES,
    EnrichOptions,
    LocusOptions,
)
from cisgraph.cli.gwas import open_files, stored_panel_name
from cisgraph.cli.options import (
    ANNOTATION_FILES,
    FOLDER,
    PATH,
    annotation_options,
    combine,
    example,
    given,
    gwas_options,
    knowledge_base,
    panel_options,
    threads_option,
    trait_option,
)
from cisgraph.cli.output import OutputFile, prints_table, show

if TYPE_CHECKING:
    from cisgraph import Annotations, Gwas, Panel

file_options = combine(
    click.option("--gwas", "path", type=PATH, help="From files: summary statistics."),
    click.option(
        "--annotations", type=PATH, multiple=True, help="From files: annotations. Repeatable."
    ),
    click.argument("more", metavar="", type=PATH, nargs=-1),
    annotation_options,
    gwas_options,
    panel_options,
)


def _from_files(
    trait: tuple[str, ...], arguments: dict[str, Any]
) -> tuple[str, Gwas, Annotations | None, Panel | None] | None:
    """Take the options about files out of `arguments`, and read what they name, if anything."""
    path, paths, more = (arguments.pop(name) for name in ("path", "annotations", "more"))
    stated = {name: arguments.pop(name) for name in ANNOTATION_FILES}
    if more and (not paths or stated["baseline"]):
        raise click.UsageError(f"{more[0]} needs an --annotations or a --baseline of its own")
    if not given("path", "annotations", *ANNOTATION_FILES):
        return None
    if path is None or len(trait) > 1:
        raise click.UsageError("on files, give --gwas, and at most one --trait as its name")
    from cisgraph.workflows.gwas.reading import default_trait

    stated_build = arguments["build"]
    statistics, panel = open_files(path, arguments)
    annotations = None
    if paths or stated["baseline"]:
        if not (build := statistics.build or (panel.build if panel else stated_build)):
            raise click.UsageError("give the build of the annotations with --build")
        annotations = cisgraph.enrichment.annotations([*paths, *more], build=build, **stated)
    return trait[0] if trait else default_trait(path), statistics, annotations, panel


@click.command(
    epilog=example(
        "enrich --trait gout --trait stroke --model groups --plots enrichment/",
        "enrich --gwas gwas.tsv.gz --annotations annotations/ --build hg19 --panel panel",
    ),
    context_settings={"show_default": True},
)
@trait_option
@click.option(
    "--annotation", metavar="NAME", multiple=True, help="Only this annotation or group. Repeatable."
)
@click.option(
    "--tissue", metavar="NAME", multiple=True, help="Only this tissue's elements. Repeatable."
)
@click.option("--flank", metavar="BASES", default=FLANK, help="Widen the tissues' elements.")
@click.option("--model", type=click.Choice(MODELS), default=MODELS[0], help="The one to print.")
@click.option(
    "--sparsity",
    type=click.Choice([*map(str, SPARSITIES), "best"]),
    default=str(EnrichOptions.sparsity),
    help="Of the sparse model; best has the highest penalised likelihood.",
)
@click.option(
    "--pruning",
    type=click.Choice(PRUNINGS),
    default=EnrichOptions.pruning,
    help="The paper prunes by p, which distorts the null.",
)
@click.option(
    "--errors",
    type=click.Choice(ERRORS),
    default=EnrichOptions.errors,
    help="Whether standard errors allow for LD.",
)
@click.option("--no-panel", is_flag=True, help="Prune by distance, though a panel is stored.")
@click.option("--keep-mhc", is_flag=True, help="Use the variants of the MHC too.")
@click.option("--path", "path_file", type=OutputFile(), help="Write the enrichment path here.")
@click.option("--pairs", type=OutputFile(), help="Write covariances and partial correlations here.")
@click.option(
    "--plots",
    type=FOLDER,
    help="Write the heat map, and each trait's weights, path and overlaps, to this folder.",
)
@threads_option
@file_options
@prints_table
def enrich(
    trait: tuple[str, ...],
    model: str,
    sparsity: str,
    path_file: Path | None,
    pairs: Path | None,
    plots: Path | None,
    **settings: Any,
) -> Any:
    """Learn which annotations and cell types carry a trait.

    From the graph it uses all annotations and the tissues' elements, and stores the results.
    With --gwas and --annotations it works on files, needs no server and stores nothing.
    """
    settings["sparsity"] = None if sparsity == "best" else float(sparsity)
    annotation, tissue, flank, no_panel = map(
        settings.pop, ("annotation", "tissue", "flank", "no_panel")
    )
    if given("path") and (
        given("annotation", "tissue", "flank") or not given("annotations", "baseline")
    ):
        raise click.UsageError("on files, give --annotations, and nothing that names stored ones")
    if files := _from_files(trait, settings):
        name, statistics, annotations, panel = files
        assert annotations is not None
        result = cisgraph.enrichment.enrich(statistics, annotations, panel, trait=name, **settings)
    else:
        panel_name = stored_panel_name(settings) or not no_panel
        chosen: dict[str, Any] = {"annotation": annotation or None, "tissue": tissue or None}
        result = knowledge_base().enrich(
            trait or None, **chosen, flank=flank, panel=panel_name, **settings
        )
    for table, file in [(result.path, path_file), (result.pairs, pairs)]:
        if file:
            show(table, file)
    if plots:
        from cisgraph.report.enrichment import save_plots

        click.echo(f"Wrote {len(save_plots(result, model, plots))} plots to {plots}", err=True)
    return result.weights(model)


@click.command(
    epilog=example(
        "loci --trait gout --trait stroke",
        "loci --gwas gwas.tsv.gz --genes genes.bed --annotations annotations/ --build hg19",
    ),
    context_settings={"show_default": True},
)
@trait_option
@click.option(
    "--prior",
    type=click.Choice(PRIORS),
    default=PRIORS[0],
    help="The model of `enrich` whose weights are used. Without one it is flat.",
)
@click.option("--min-ppa", default=LocusOptions.min_ppa, help="A lead's PPA is above this.")
@click.option("--max-p", default=LocusOptions.max_p, help="And its p is below this.")
@click.option("--distance", metavar="BASES", default=LocusOptions.distance, help="Around a lead.")
@click.option("--keep-mhc", is_flag=True, help="Keep loci that overlap the MHC.")
@click.option("--variants", type=OutputFile(), help="Write each variant's PPA to this file.")
@threads_option
@click.option("--genes", type=PATH, help="From files: gene coordinates.")
@click.option("--blocks", type=PATH, help="From files: LD blocks.")
@file_options
@prints_table
def loci(
    trait: tuple[str, ...],
    prior: str,
    variants: Path | None,
    genes: Path | None,
    blocks: Path | None,
    **settings: Any,
) -> Any:
    """Find a trait's risk loci, from each variant's posterior probability of association.

    From the graph, the loci are stored and replace the trait's earlier ones. With --gwas and
    --genes it works on files, fits the weights of any --annotations, and stores nothing.
    """
    if given("path") != given("genes") or (blocks and not genes):
        raise click.UsageError("on files, give both --gwas and --genes")
    if files := _from_files(trait, settings):
        name, statistics, annotations, panel = files
        weights, threads = None, settings["threads"]
        if annotations and prior != "flat":
            fitted = cisgraph.enrichment.enrich(
                statistics, annotations, panel, trait=name, threads=threads
            )
            weights = fitted.weights(prior)
        assert genes is not None
        result = cisgraph.enrichment.loci(
            statistics, genes, annotations, weights, blocks=blocks, trait=name, **settings
        )
    else:
        if stored_panel_name(settings) or (variants and len(trait) != 1):
            raise click.UsageError("stored loci take no --panel, and --variants needs one --trait")
        result = knowledge_base().loci(trait or None, prior=prior, **settings)
    if variants and result.variants is not None:
        from cisgraph.report.gwas_ssf import save_variants

        save_variants(result.variants, variants)
    return result.table
