"""`cisgraph query`, `export` and `report`: answers from the graph."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cisgraph.cli.options import (
    example,
    given,
    knowledge_base,
    light_store,
    parameters_option,
    place_options,
)
from cisgraph.cli.output import OutputFile, output_options, show
from cisgraph.questions import QUESTIONS, REQUIRED, Parameter, Question

if TYPE_CHECKING:
    from cisgraph import Network

GRAPH_SUFFIXES = (".graphml", ".npz")


def _is_graph_file(output: Path | None) -> bool:
    return output is not None and output.suffix.lower() in GRAPH_SUFFIXES


def _write(network: Network, output: Path | None, table_format: str | None) -> None:
    if output and _is_graph_file(output):
        from cisgraph.report.graph_files import write_graphml, write_npz

        (write_npz if output.suffix.lower() == ".npz" else write_graphml)(network, output)
    else:
        show(network.edges(), output, table_format)


def _option(parameter: Parameter) -> click.Option:
    settings: dict[str, Any] = {"help": parameter.help}
    if parameter.type is bool:
        settings["is_flag"] = True
    elif parameter.type in (str, list):
        settings |= {"metavar": "NAME", "multiple": parameter.type is list}
    else:
        settings |= {"type": parameter.type, "default": parameter.default, "show_default": True}
    flag = "--" + parameter.name.replace("_", "-")
    return click.Option([flag], required=parameter.default is REQUIRED, **settings)


def _command(question: Question) -> click.Command:
    @click.command(
        question.name,
        help=question.summary,
        epilog=example(f"query {question.name} {question.example}"),
        params=[_option(parameter) for parameter in question.parameters],
    )
    @click.option("--show-cypher", is_flag=True, help="Print the statement, ready to paste.")
    @output_options
    def run(
        show_cypher: bool, output: Path | None, table_format: str | None, **arguments: Any
    ) -> None:
        store = light_store()
        from cisgraph.workflows.questions.asking import ask

        answer = ask(store, question.name, arguments, run=not show_cypher)
        if show_cypher:
            click.echo(answer.statement.pasteable())
        elif _is_graph_file(output):
            from cisgraph.workflows.questions.graphs import as_network

            _write(as_network(answer), output, None)
        else:
            show(answer.columns, output, table_format)

    return run


@click.group(commands=[_command(question) for question in QUESTIONS.values()])
@place_options
def query() -> None:
    """Ask the graph about a gene, a variant, a locus or a trait.

    An --output that ends in .graphml or .npz gets the answer as a network.
    """


@click.command(
    epilog=example(
        "export --tissue liver --min-weight 0.5",
        "export --tissue liver --around GENE121 --depth 2 -o around.graphml",
        "export --query variants --param trait=gout",
    )
)
@click.option("--tissue", metavar="NAME")
@click.option(
    "--gene", "genes", metavar="NAME", multiple=True, help="Only edges among these. Repeatable."
)
@click.option("--around", metavar="GENE", multiple=True, help="Only its neighbourhood. Repeatable.")
@click.option("--depth", default=1, show_default=True, help="Of that neighbourhood.")
@click.option("--min-weight", type=float, help="Only edges of at least this weight.")
@click.option("--query", "name", metavar="NAME", help="In place of a tissue: a named query.")
@parameters_option
@output_options
def export(
    tissue: str | None,
    name: str | None,
    parameters: dict[str, Any],
    output: Path | None,
    table_format: str | None,
    **cut: Any,
) -> None:
    """Write a tissue, a neighbourhood or a query's answer as a network.

    It is an edge list, unless --output ends in .graphml (for Cytoscape) or .npz (for scipy).
    """
    if name and not given(*cut):
        tissues = {"tissue": tissue} if tissue else {}
        network = knowledge_base().export_query(name, **tissues | parameters)
    elif tissue and not (name or parameters):
        cut |= {it: cut[it] or None for it in ("genes", "around")}
        network = knowledge_base().export(tissue, **cut)
    else:
        raise click.UsageError("give a --tissue, or else a --query with its --param")
    _write(network, output, table_format)


@click.command(epilog=example("report --trait gout --output gout.html --loci 2"))
@click.option("--trait", metavar="NAME", multiple=True, help="By default all. Repeatable.")
@click.option("--output", "-o", type=OutputFile(), default="report.html", show_default=True)
@click.option(
    "--loci",
    metavar="N",
    type=click.IntRange(0),
    default=50,
    show_default=True,
    help="How many of each trait's loci, the strongest first, get a plot and a drawing.",
)
@place_options
def report(trait: tuple[str, ...], output: Path, loci: int) -> None:
    """Write one HTML file with all that is known of traits. It works offline."""
    click.echo(knowledge_base().report(output, trait or None, loci=loci))
