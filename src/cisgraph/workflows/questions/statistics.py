"""The named queries that go on from their statement's genes to a statistic."""

from dataclasses import fields

import pandas as pd

from cisgraph.analysis.connectivity.options import ConnectivityOptions
from cisgraph.errors import InputError
from cisgraph.graph import Graph
from cisgraph.queries import enrichment, genes
from cisgraph.queries.networks import export_network
from cisgraph.queries.statement import Columns
from cisgraph.report.tables import columns_of
from cisgraph.workflows.questions.asking import Answer
from cisgraph.workflows.reading import without_excluded


def with_statistics(graph: Graph, answer: Answer) -> Columns:
    scored, parameters = pd.DataFrame(answer.columns), answer.statement.parameters
    if scored.empty:
        raise InputError("no gene has a score, coordinates and an edge; see `cisgraph load genes`")
    network = export_network(graph, answer.tissues[parameters["tissue"]])
    if answer.question == "tfs":
        from cisgraph.analysis.target_scores import score_regulators

        table = score_regulators(network, scored)
    else:
        from cisgraph.analysis.connectivity.drivers import find_drivers

        run = graph.read(enrichment.run_parameters, parameters["run"])
        options = ConnectivityOptions(
            **{it.name: run[it.name] for it in fields(ConnectivityOptions)}
        )
        if run["exclude"]:
            scored = without_excluded(scored, run["exclude"], graph.read(genes.gene_names), {})
        table = find_drivers(network, scored, options, parameters["scored"])
    return {name: list(values) for name, values in columns_of(table).items()}
