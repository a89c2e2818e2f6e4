"""`cisgraph finemap` and `check-finemap`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import cisgraph
from cisgraph.analysis.enrichment.options import PRIORS
from cisgraph.analysis.finemap.options import METHODS, FinemapOptions
from cisgraph.cli.gwas import PANEL, open_files, stored_panel_name
from cisgraph.cli.options import (
    ANNOTATION_FILES,
    FOLDER,
    PATH,
    READING,
    annotation_options,
    build_option,
    cluster_option,
    example,
    given,
    gwas_options,
    knowledge_base,
    panel_options,
    seed_option,
    threads_option,
    trait_option,
)
from cisgraph.cli.output import prints_findings, prints_table

if TYPE_CHECKING:
    from cisgraph import Finemapping

TABLES = ("variants", "sets", "loci", "parameters", "shared", "joint")
READY = ("z", "ld", "loci", "z_column", "panel_size")
show_option = click.option(
    "--show",
    type=click.Choice(TABLES),
    default=TABLES[0],
    show_default=True,
    help="The table to print. `shared` and `joint` need several traits.",
)
plots_option = click.option(
    "--plots",
    type=FOLDER,
    help="Draw each locus into this folder.",
)


def shown(result: Finemapping, show: str, plots: Path | None) -> Any:
    if plots:
        from cisgraph.report.locus import save_plots

        click.echo(f"Wrote {save_plots(result, plots)} plots to {plots}", err=True)
    return result.table if show == TABLES[0] else getattr(result, show)


def _only(names: tuple[str, ...], options: dict[str, Any], source: str) -> None:
    if stray := [name for name in options if name not in names and given(name)]:
        (flag,) = (
            it.opts[0] for it in click.get_current_context().command.params if it.name == stray[0]
        )
        raise click.UsageError(f"{flag} does not go with {source}")


def _from_gwas(options: dict[str, Any], settings: dict[str, Any]) -> Finemapping:
    from cisgraph.workflows.gwas.reading import default_trait

    paths, panels = options["paths"], options["panel"]
    if (
        not panels
        or (options["ancestries"] and len(paths) > 1)
        or (options["enrich"] and len(paths) > 1)
    ):
        raise click.UsageError("give a --panel; --ancestry and --enrich go with one --gwas")

    def read(path: Path, own: Any, **stated: Any) -> Any:
        return open_files(path, {it: options[it] for it in READING} | {"panel": own, **stated})

    first, panel = read(
        paths[0], panels, samples=options["samples"], population=options["population"]
    )
    traits = {default_trait(paths[0]): first} | {
        default_trait(it): read(it, ())[0] for it in paths[1:]
    }
    if len(traits) < len(paths):
        raise click.UsageError("the files of --gwas need different names")
    annotations = enrichment = None
    if options["annotations"] or options["baseline"]:
        stated = {name: options[name] for name in ANNOTATION_FILES}
        annotations = cisgraph.enrichment.annotations(
            options["annotations"], build=panel.build, **stated
        )
        if options["enrich"]:
            enrichment = cisgraph.enrichment.enrich(
                first, annotations, panel, threads=settings["threads"]
            )
    return cisgraph.finemap.from_gwas(
        traits,
        panel,
        None if options["regions"] == "hits" else options["regions"],
        ancestries=[read(Path(path), [own]) for path, own in options["ancestries"]],
        annotations=annotations,
        enrichment=enrichment,
        **{name: options[name] for name in ("prior", "genes")},
        **settings,
    )


@click.command(
    epilog=example(
        "finemap --trait gout --trait stroke --iterations 100 --show sets",
        "finemap --gwas gwas.tsv.gz --panel panel --build hg19 --show sets",
        "finemap --z locus.z --ld locus.ld --plots loci/",
    ),
    context_settings={"show_default": True},
)
@trait_option
@click.option("--regions", metavar="BED", help="The loci, or `hits` for those with p < 5e-8.")
@click.option(
    "--ancestry",
    "ancestries",
    nargs=2,
    metavar="GWAS PANEL",
    multiple=True,
    help="A further study of the trait, with its own panel. Repeatable.",
)
@click.option(
    "--prior", type=click.Choice(PRIORS), default=PRIORS[0], help="The model of `enrich`."
)
@click.option(
    "--method", type=click.Choice(METHODS), default=METHODS[0], help="auto enumerates small loci."
)
@click.option("--max-causal", metavar="N", default=FinemapOptions.max_causal, help="In one locus.")
@click.option("--variance", type=float, help="Fix that of a causal variant's expected z.")
@click.option("--coverage", default=FinemapOptions.coverage, help="Of a credible set.")
@click.option("--min-purity", default=FinemapOptions.min_purity, help="The least |r| within a set.")
@click.option(
    "--hmc/--no-hmc", default=None, help="Sample the priors; by default if there are annotations."
)
@click.option(
    "--iterations", metavar="N", default=FinemapOptions.iterations, help="In each of 4 chains."
)
@click.option("--trust-ld", is_flag=True, help="Do not look for disagreement between z and LD.")
@click.option(
    "--krls", is_flag=True, help="The paper's transform of LD, which gives false signals."
)
@click.option("--min-r", default=0.0, help="The paper keeps only |r| > 0.2 with the lead.")
@seed_option
@show_option
@plots_option
@threads_option
@cluster_option
@click.option("--z", type=PATH, multiple=True, help="From files: z-scores, once for each ancestry.")
@click.option("--ld", type=PATH, multiple=True, help="Their LD matrix, likewise.")
@click.option("--loci", type=PATH, help="From files: a folder in PAINTOR's layout.")
@click.option("--z-column", metavar="COLUMN", multiple=True, help="Each is a trait. Repeatable.")
@click.option("--panel-size", metavar="N", type=click.IntRange(20), help="The samples behind --ld.")
@click.option(
    "--gwas",
    "paths",
    type=PATH,
    multiple=True,
    help="From files: a trait's statistics. Repeatable.",
)
@click.option(
    "--annotations", type=PATH, multiple=True, help="A matrix for --z, or files for --gwas."
)
@click.option(
    "--enrich", is_flag=True, help="With --gwas: first learn the weights from the whole study."
)
@click.option("--genes", type=PATH, help="From files: gene coordinates, for the plots.")
@annotation_options
@gwas_options
@panel_options
@prints_table
def finemap(show: str, plots: Path | None, **options: Any) -> Any:
    """Give each variant of a locus its probability of being causal, and find credible sets.

    From the graph it maps a trait's loci with the priors of `enrich`, and stores the variants.
    With --z and --ld, --loci or --gwas it works on files, needs no server and stores nothing.
    """
    settings = {name: options.pop(name) for name in FinemapOptions.__annotations__}
    FinemapOptions(**settings)  # checks them
    settings["threads"] = options.pop("threads")
    if given(*READY):
        _only((*READY, "annotations", "genes"), options, "--z or --loci")
        if len(options["annotations"]) > 1:
            raise click.UsageError("--z takes one file of --annotations")
        files = {name: options[name] for name in (*READY, "genes")}
        matrix = next(iter(options["annotations"]), None)
        result = cisgraph.finemap.from_files(**files, annotations=matrix, **settings)
    elif given("paths"):
        _only(tuple(options.keys() - {"trait"}), options, "--gwas")
        result = _from_gwas(options, settings)
    else:
        _only(("trait", "regions", "ancestries", "prior", *PANEL[:1]), options, "stored traits")
        chosen = {"regions": options["regions"], "prior": options["prior"]}
        result = knowledge_base().finemap(
            options["trait"] or None,
            ancestries=dict(options["ancestries"]),
            panel=stored_panel_name(options),
            **chosen,
            **settings,
        )
    return shown(result, show, plots)


@click.command(
    "check-finemap",
    epilog=example(
        "check-finemap --trait gout --conservation annotations/liver.bed --top 20 --top 50"
    ),
)
@click.option("--trait", metavar="NAME", help="A stored trait that has been fine-mapped.")
@click.option("--variants", type=PATH, help="From files: the table that `finemap` wrote.")
@build_option("From files: their genome", required=False)
@click.option("--eqtls", type=PATH, multiple=True, help="eQTLs, with their genes. Repeatable.")
@build_option("The eQTLs' genome, if it is another", "--eqtl-build", required=False)
@click.option("--chain", type=PATH, help="A chain file that lifts the eQTLs.")
@click.option("--footprints", type=PATH, multiple=True, help="Count only eQTLs in these regions.")
@click.option(
    "--conservation", type=PATH, multiple=True, help="Regions, or a table of variants' scores."
)
@click.option(
    "--top", metavar="N", type=int, multiple=True, help="Cut-offs; by default 100 to 500."
)
@prints_findings("plot_check", "each cut-off")
def check_finemap(
    trait: str | None, variants: Path | None, build: str | None, **evidence: Any
) -> Any:
    """Are the top variants by PIP more often eQTLs, or more conserved, than those by p?"""
    if trait and not (variants or build):
        return knowledge_base().check_finemap(trait, **evidence)
    if trait or not (variants and build):
        raise click.UsageError("give a --trait, or else --variants and --build")
    return cisgraph.finemap.check(variants, build=build, **evidence)
