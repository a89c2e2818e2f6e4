"""The named queries, on the 32 real networks and a circuit of the paper's size in 32 tissues.

The circuit is simulated on the real genes' names. Beside two real studies there is a simulated
one of 100 loci, each with 20 credible variants of which one lies in an enhancer.
"""

import argparse
import os
from pathlib import Path
from statistics import median

import pandas as pd

from cisgraph import KnowledgeBase
from cisgraph.demo.run import infer_from
from cisgraph.demo.simulate import simulate

from . import data
from .circuits import PAPER
from .measure import command_cost, scratch, seconds, show, slowness

REAL, SIMULATED = "10_lymphocytes", "tissue0"
SLOW = ("tfs", "drivers", "specific", "shared")  # the others are repeated, to warm Java up
MANY_LOCI = """
    MATCH (e:Enhancer) WHERE EXISTS { ()-[:BINDS]->(e) } AND EXISTS { (e)-[:ACTIVE_IN]->() }
    WITH e ORDER BY e.start % 997, e.id LIMIT 100
    MERGE (t:Trait {name: 'many', genes: 0, finemap_run: 'none', made_by: 'cisgraph'})
    CREATE (t)-[:HAS_LOCUS]->(l:Locus {name: e.id, trait: 'many', lead: e.id, finemap_run: 'none',
        chromosome: e.chromosome, start: e.start, end: e.start + 99000, made_by: 'cisgraph'})
    WITH e, l UNWIND range(0, 19) AS n
    CREATE (l)-[:HAS_VARIANT {pip: 0.05, credible_set: 1}]->(:Variant {id: e.id + ':' + n,
        name: e.id + ':' + n, chromosome: e.chromosome, position: e.start + 5 + 4000 * n,
        made_by: 'cisgraph'})
"""


def build(kb, folder):
    world = simulate(0, PAPER, {f"lineage{n}": [f"tissue{n}"] for n in range(32)}, 32)
    symbols = pd.read_table(data.GENES, header=None)[3]
    is_tf = symbols.isin(pd.read_table(data.GENES.with_name("tfs.txt"))["gene_id"])
    world.genome.genes["symbol"] = [*symbols[is_tf], *symbols[~is_tf]]
    world.write(folder)
    infer_from(folder, folder / "circuit", networks=False)
    kb.load_genes(data.GENES, build="hg19", names=data.HGNC)
    show("load the circuit", seconds(lambda: kb.load_circuit(folder / "circuit")))
    show("load the 32 networks over Bolt", seconds(lambda: kb.load_network(data.NETWORKS)))
    data.load_links_and_height(kb)
    kb.load_scores(data.magma_file("rheumatoid_arthritis"), trait="arthritis")
    kb.load_gwas(data.ATRIAL_FIBRILLATION, trait="fibrillation", build="hg19")
    kb.finemap("fibrillation")
    kb.connectivity("arthritis", [REAL, SIMULATED])
    kb.cypher(MANY_LOCI, write=True)


def questions(kb):
    """Each has five sets of arguments, so that no time rests on one lucky gene."""
    tfs, genes = ["RELA", "SP1", "GATA3", "IRF4", "CTCF"], ["IL2RA", "CD40", "STAT4", "TNF", "CD28"]
    loci = kb.query("genes", trait="many")["locus"].unique()[:5]
    linked = kb.query("variants", trait="height")["variant"].unique()[:5]
    for tissue in (REAL, SIMULATED):
        here = {"tissue": tissue}
        yield "regulators", tissue, [{"gene": it, **here} for it in genes]
        yield "targets", tissue, [{"tf": it, **here} for it in tfs]
        deep = {"depth": 2, "min_weight": 0.1 if tissue == REAL else 0.5}
        yield "neighbourhood", tissue, [{"gene": it, **deep, **here} for it in genes]
        yield "paths", tissue, [{"gene": it, "other": "PTPN22", **here} for it in genes]
        yield "tfs", tissue, [{"trait": "arthritis", **here}] * 2
        yield "drivers", tissue, [{"trait": "arthritis", **here}] * 2
    statement = "MATCH (v:Variant) WHERE v.name IN $names RETURN v.chromosome + ':' + v.position"
    places = kb.cypher(statement, {"names": [f"{it}:0" for it in loci]}).iloc[:, 0]
    yield "elements", "simulated", [{"variant": it} for it in places]
    yield "elements", "real", [{"variant": it} for it in linked]
    yield "variants", "real", [{"trait": it} for it in ("fibrillation", "height")]
    yield "variants", "100 loci, one tissue", [{"trait": "many", "tissue": SIMULATED}] * 2
    yield "variants", "100 loci, all tissues", [{"trait": "many"}] * 2
    yield "genes", "one locus", [{"trait": "many", "locus": it} for it in loci]
    yield "genes", "100 loci", [{"trait": "many"}] * 2
    yield "tissues", "", [{"trait": "arthritis"}] * 2
    yield "specific", "a TF", [{"gene": it, "tissue": REAL} for it in tfs]
    yield "differences", "a TF", [{"gene": it, "tissue": REAL, "other": SIMULATED} for it in tfs]
    yield "shared", "", [{"trait": "many", "other": "height"}] * 2


def time_questions(kb, cases):
    show("query", "on", "rows", "python_ms", "slowest_ms", "command_s")
    for name, label, calls in cases:
        rows = median(len(kb.query(name, **it)) for it in calls * (1 if name in SLOW else 4))
        times = [1e3 * seconds(lambda: kb.query(name, **it), 3) for it in calls]  # noqa: B023
        words = [f"--{key.replace('_', '-')}={value}" for key, value in calls[0].items()]
        command = command_cost("--home", kb.home, "query", name, *words).wall
        show(name, label, round(rows), round(median(times)), round(max(times)), command)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="where to keep the graph for another run")
    os.environ.pop("CISGRAPH_URI", None)
    with scratch() as temporary:
        folder = parser.parse_args().folder or temporary
        kb = KnowledgeBase(folder / "home")
        try:
            show("machine slowness", slowness())
            if not len(kb.list_tissues()):
                build(kb, folder)
            time_questions(kb, questions(kb))
        finally:
            kb.stop()


if __name__ == "__main__":
    main()
