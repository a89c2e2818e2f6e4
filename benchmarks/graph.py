"""Loads, exports and the stored analysis, each against the usual way in the same run."""

import math
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import sparse

from cisgraph.workflows.loading import importing

from . import data, simulated
from .measure import command_cost, new_graph, scratch, seconds, show, slowness

BATCH = 10_000


def unwind_and_merge(kb, paths):
    """A map an edge, both ends found by index. Reading and the nodes are not timed."""
    total = 0
    for number, path in enumerate(paths):
        edges = pd.read_table(path, names=["tf", "target", "weight"])
        for label, column in [("TF", "tf"), ("Gene", "target")]:
            statement = f"UNWIND $all AS s MERGE (:{label} {{symbol: s, made_by: 'cisgraph'}})"
            kb.cypher(statement, {"all": edges[column].unique().tolist()}, write=True)
        rows = edges.to_dict("records")
        statement = f"""
            UNWIND $rows AS row MATCH (a:TF {{symbol: row.tf}}), (b:Gene {{symbol: row.target}})
            MERGE (a)-[r:REGULATES_IN_T{number}]->(b) SET r.weight = row.weight
        """
        with kb._connection.graph().session(write=True) as session:
            for start in range(0, len(rows), BATCH):
                batch = rows[start : start + BATCH]
                total += seconds(lambda: session.run(statement, rows=batch).consume())  # noqa: B023
    return total


def row_per_edge(kb):
    statement = "MATCH (a:TF)-[r:REGULATES_IN_FULL]->(b) RETURN a.symbol, b.symbol, r.weight"
    with kb._connection.graph().session(write=False) as session:
        sources, targets, weights = zip(*session.run(statement), strict=True)
    ends, _labels = pd.factorize(np.array(sources + targets, object))
    return sparse.csr_array((weights, tuple(np.split(ends, 2))))


def the_32_networks():
    with new_graph() as kb:
        home = ["--home", kb.home]
        genes = [data.GENES, "--build", "hg19", "--names", data.HGNC]
        show("load genes", command_cost(*home, "load", "genes", *genes).wall, slowness())
        # Over Bolt, like the baseline. benchmarks.atlas times the importer.
        with patch.object(importing, "FEWEST_EDGES", math.inf):
            load = seconds(lambda: kb.load_network(data.NETWORKS))
        show("load 32 networks over Bolt", load, slowness())
        show("load them again", command_cost(*home, "load", "network", data.NETWORKS).wall)
        show("load 10 traits", command_cost(*home, "load", "scores", data.MAGMA).wall)
        show("32 x 10 connectivity", command_cost(*home, "connectivity").wall, slowness())
        lookup = """
            MATCH (tf)-[r:REGULATES_IN_10_LYMPHOCYTES]->(:Gene {symbol: 'IL2RA'})
            RETURN tf.symbol, r.weight
        """
        show("a gene's regulators, Python", seconds(lambda: kb.cypher(lookup), 21))
        show("a gene's regulators, command", command_cost(*home, "cypher", lookup).wall)
        best = kb.list_results().groupby("trait").head(3)
    with new_graph() as kb:
        kb.load_genes(data.GENES, build="hg19")
        usual = unwind_and_merge(kb, sorted(data.NETWORKS.iterdir()))
        show("UNWIND and MERGE", usual, slowness(), usual / load)
    return best


def a_full_tissue():
    with new_graph() as kb, scratch() as folder:
        path = simulated.write_network(folder / "full.txt.gz", 1_300_000)
        show("load 1.3 million edges", seconds(lambda: kb.load_network(path)))
        show("export them, first call", seconds(lambda: kb.export("full")))
        export = seconds(lambda: kb.export("full"), 5)
        show("export them", export, slowness())
        usual = seconds(lambda: row_per_edge(kb), 3)
        show("a row per edge", usual, slowness(), usual / export)
        command = ["--home", kb.home, "export", "--tissue", "full", "-o", folder / "out.tsv"]
        show("export them to a file, command", command_cost(*command).wall)
        show("remove them", seconds(lambda: kb.remove(tissue="full")))


if __name__ == "__main__":
    show("step", "wall_s", "machine_slowness", "times_cisgraph")
    a_full_tissue()
    print(the_32_networks()[["trait", "tissue", "z", "q"]].to_string(index=False))
