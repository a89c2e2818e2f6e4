"""`cisgraph load`: files into the graph."""

from pathlib import Path
from typing import Any

import click

from cisgraph.cli.options import (
    PATH,
    annotation_options,
    build_option,
    chain_option,
    example,
    gwas_options,
    knowledge_base,
    names_option,
    network_options,
    place_options,
    sample_options,
    score_options,
    top_edges_option,
    type_option,
)
from cisgraph.cli.output import prints_table


@click.group()
@place_options
def load() -> None:
    """Put genes, networks, circuits, GWAS, panels, annotations and gene scores into the graph."""


@load.command(epilog=example("load genes genes.bed --build hg19"))
@click.argument("path", metavar="FILE", type=PATH)
@build_option()
@names_option
@prints_table
def genes(**arguments: Any) -> Any:
    """Load gene coordinates: BED, GTF, MAGMA's gene.loc, or a table with a header."""
    return knowledge_base().load_genes(**arguments)


@load.command(epilog=example("load network circuit/networks/"))
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option("--tissue", metavar="NAME", help="The name for a single file, in place of its stem.")
@network_options
@type_option
@top_edges_option
@prints_table
def network(paths: tuple[Path, ...], **arguments: Any) -> Any:
    """Load edge lists from files, folders, or zip and tar archives.

    Each file becomes a tissue named by its stem, and replaces a tissue of that name.
    """
    return knowledge_base().load_network(paths, **arguments)


@load.command(epilog=example("load circuit circuit"))
@click.argument("path", metavar="FOLDER", type=PATH)
@click.option("--tissue", metavar="NAME", multiple=True, help="Only this tissue. Repeatable.")
@click.option("--samples", type=PATH, help="A table of sample and tissue, to group them anew.")
@build_option("For the authors' files, their genome", required=False)
@type_option
@top_edges_option
@prints_table
def circuit(tissue: tuple[str, ...], **arguments: Any) -> Any:
    """Load a circuit's layers and each tissue's TF-gene network.

    FOLDER is from `circuits infer`, or holds the intermediate files of the paper's authors.
    """
    return knowledge_base().load_circuit(tissue=tissue or None, **arguments)


@load.command(epilog=example("load links links.tsv --tissue liver --build hg19"))
@click.argument("path", metavar="FILE", type=PATH)
@click.option(
    "--tissue", metavar="NAME", help="A stored or a new tissue; by default the file's stem."
)
@build_option()
@click.option("--cell-type", metavar="NAME", help="Which one, in a file of several.")
@prints_table
def links(**arguments: Any) -> Any:
    """Load a tissue's ready-made enhancer-gene links: ABC, JEME, BEDPE or a table."""
    return knowledge_base().load_links(**arguments)


@load.command(epilog=example("load clusters clusters.tsv"))
@click.argument("path", metavar="FILE", type=PATH)
@prints_table
def clusters(**arguments: Any) -> Any:
    """Load a table of tissue and cluster, in place of the earlier clusters.

    A cluster whose network has been loaded keeps it. Any other is merged from its members.
    """
    return knowledge_base().load_clusters(**arguments)


@load.command(epilog=example("load scores scores.tsv --trait asthma"))
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option("--trait", metavar="NAME", help="The name for a single file, in place of its stem.")
@score_options
@prints_table
def scores(paths: tuple[Path, ...], **arguments: Any) -> Any:
    """Load gene p-values: from Pascal, from MAGMA, or any table of genes and p."""
    return knowledge_base().load_scores(paths, **arguments)


@load.command(
    epilog=example(
        "load gwas gwas.tsv.gz --trait gout --build hg19", "load gwas stroke.tsv.gz --build hg19"
    )
)
@click.argument("source", metavar="FILE", type=PATH)
@click.option("--trait", metavar="NAME", help="By default the file's stem.")
@gwas_options
@prints_table
def gwas(**arguments: Any) -> Any:
    """Load summary statistics as they were published, in place of the trait's earlier ones."""
    return knowledge_base().load_gwas(**arguments)


@load.command(epilog=example("load panel panel --build hg19"))
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option("--name", metavar="NAME", help="By default from the files' names.")
@build_option("The files' genome, unless they say", required=False)
@chain_option
@sample_options
@prints_table
def panel(paths: tuple[Path, ...], **arguments: Any) -> Any:
    """Register reference genotypes: PLINK 1, PLINK 2 or VCF.

    PATH is a prefix, a file, a folder, or a pattern with @ for the chromosome. PLINK's files are
    read where they lie, so keep them there.
    """
    return knowledge_base().load_panel(paths, **arguments)


@load.command(epilog=example("load annotations annotations/ --build hg19 --groups clusters.tsv"))
@click.argument("paths", metavar="[PATH]...", type=PATH, nargs=-1)
@build_option("The files' genome")
@chain_option
@click.option("--group", metavar="NAME", help="The group of all of these.")
@click.option("--tissue", metavar="NAME", help="The stored tissue that they were measured in.")
@annotation_options
@prints_table
def annotations(paths: tuple[Path, ...], **arguments: Any) -> Any:
    """Load regions (BED, narrowPeak, a table of cell types) or tables with a row per variant.

    Each file, cell type or column becomes an annotation, and replaces one of that name.
    """
    return knowledge_base().load_annotations(paths, **arguments)


@load.command(epilog=example("load blocks blocks.bed --build hg19"))
@click.argument("path", metavar="FILE", type=PATH)
@build_option()
@prints_table
def blocks(**arguments: Any) -> Any:
    """Load LD blocks, such as LDetect's, in place of the earlier ones."""
    return knowledge_base().load_blocks(**arguments)
