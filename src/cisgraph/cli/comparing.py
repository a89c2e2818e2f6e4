"""`cisgraph circuits cluster`, `merge` and `stats`, on the graph or on files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cisgraph.analysis.circuits.options import LINKAGES
from cisgraph.cli.options import (
    PATH,
    Command,
    combine,
    example,
    gene_options,
    given,
    knowledge_base,
    network_options,
)
from cisgraph.cli.output import (
    OutputFile,
    plot_option,
    prints_findings,
    prints_table,
    save_plot,
    show,
)

FILE_OPTIONS = ("network", "genes", "names", "match", "directed", "target_first", "weighted")


def source_options(by_default: str) -> Callable[[Command], Command]:
    return combine(
        click.option(
            "--tissue",
            metavar="NAME",
            multiple=True,
            help=f"A stored tissue; by default {by_default}. Repeatable.",
        ),
        click.option(
            "--network",
            type=PATH,
            multiple=True,
            help="From files: edge lists or a circuit. Repeatable.",
        ),
        gene_options,
        network_options,
    )


def networks_of(arguments: dict[str, Any]) -> Any:
    """`cisgraph.circuits` or the graph, with the other's options taken out of the arguments."""
    tissues = arguments.pop("tissue")
    if given(*FILE_OPTIONS):
        if tissues or not arguments["network"]:
            raise click.UsageError(
                "to work on files, give --network and no --tissue; to work on the graph, give "
                "no option about files"
            )
        from cisgraph import circuits

        return circuits
    for name in FILE_OPTIONS:
        del arguments[name]
    arguments["tissue"] = tissues or None
    return knowledge_base()


@click.command(
    epilog=example(
        "circuits cluster --clusters 3 --plot dendrogram.png",
        "circuits cluster --network circuit --clusters 3",
    )
)
@click.option("--clusters", metavar="N", type=int, required=True, help="Where to cut the tree.")
@click.option("--linkage", type=click.Choice(LINKAGES), default=LINKAGES[0])
@click.option(
    "--ontology", type=PATH, multiple=True, help="An OBO file, to name clusters. Repeatable."
)
@click.option(
    "--terms", type=PATH, multiple=True, help="A table of tissues and their terms. Repeatable."
)
@click.option(
    "--similarity", type=OutputFile(), help="Write the matrix of similarities to this file."
)
@click.option(
    "--details", type=OutputFile(), help="Write each cluster's enriched terms to this file."
)
@plot_option
@source_options("all that are not merged")
@prints_table
def cluster(
    similarity: Path | None, details: Path | None, plot: Path | None, **arguments: Any
) -> Any:
    """Cluster networks by their extended Jaccard similarity.

    On the graph, each cluster is stored as a merged network with its members, and they replace
    the earlier clusters.
    """
    if details and not arguments["ontology"]:
        raise click.UsageError("--details needs --ontology and --terms")
    found = networks_of(arguments).cluster(**arguments)
    if similarity:
        show(
            found.similarity.reset_index(names="" if "tissue" in found.similarity else "tissue"),
            similarity,
        )
    if details:
        show(found.terms, details)
    save_plot("plot_dendrogram", found, plot)
    return found.table


@click.command(
    epilog=example(
        "circuits merge --name gut --tissue liver --tissue colon",
        "circuits merge --network circuit",
    )
)
@click.option("--name", metavar="NAME", help="On the graph: the name of the merged network.")
@source_options("all that are not merged")
@prints_table
def merge(name: str | None, **arguments: Any) -> Any:
    """Merge networks: their union, with each edge's strongest weight.

    On the graph the result is stored with its members. From files it is printed.
    """
    if bool(arguments["network"]) == (name is not None):
        raise click.UsageError("give --name to work on the graph, or --network to work on files")
    source = networks_of(arguments)
    return source.merge(**arguments).edges() if name is None else source.merge(name, **arguments)


@click.command(epilog=example("circuits stats --network circuit --plot stats.png"))
@source_options("all")
@prints_findings("plot_stats", "each node")
def stats(**arguments: Any) -> Any:
    """Describe each network's architecture.

    A circuit's folder also gives elements per isoform, and stability when a sample is left out.
    """
    return networks_of(arguments).stats(**arguments)
