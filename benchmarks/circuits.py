"""Circuits at the paper's size, simulated, against a plain pandas join for each sample."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from cisgraph.analysis.circuits.routes import Router
from cisgraph.demo.genome import Sizes
from cisgraph.demo.simulate import simulate
from cisgraph.workflows.circuits.opening import open_circuit

from .measure import command_cost, new_graph, scratch, seconds, show, slowness

PAPER = Sizes(
    genes=19_125, tfs=662, isoforms=53_449, promoters=184_827, enhancers=43_011, motifs=13
)
SAMPLES, TISSUES, LINEAGES = 808, 394, 32
JOINED_SAMPLES = 5


def pandas_join(circuit, sample):
    """One sample's network, from layers that are already in memory and keyed by integers."""
    gene = pd.factorize(circuit.isoforms["gene"])[0]

    def active(elements):
        links = elements.links.assign(x=elements.activity[sample][elements.links["element"]])
        return links[links["x"] > 0]

    def route(elements, links):
        links = links.assign(gene=gene[links["isoform"]])[["element", "gene", "weight"]]
        paths = elements.motifs.merge(links, on="element")
        paths["weight"] *= paths["confidence"]
        return paths.groupby(["tf", "gene"])["weight"].max()

    near, far = active(circuit.promoters), active(circuit.enhancers)
    far = far.join(near.groupby("isoform")["x"].max().rename("y"), on="isoform", how="inner")
    far["weight"] *= np.sqrt(far["x"] * far["y"])
    by_promoters = route(circuit.promoters, near.assign(weight=near["x"]))
    return by_promoters.add(route(circuit.enhancers, far), fill_value=0)


def simulate_inputs(folder, samples, tissues):
    lineages = {
        f"lineage{first}": [f"tissue{number}" for number in range(first, tissues, LINEAGES)]
        for first in range(min(tissues, LINEAGES))
    }
    simulate(0, PAPER, lineages, samples).write(folder)


def on_files(folder):
    def timed(step, *arguments):
        cost = command_cost("circuits", *arguments)
        show(step, cost.wall, cost.gigabytes, slowness())
        return cost.wall

    names = ("transcripts", "promoters", "enhancers", "motifs")
    inputs = [f"--{name}={folder / name}.bed" for name in names]
    inputs += [f"--expression={folder}/expression.tsv.gz", f"--samples={folder}/samples.tsv"]
    out = folder / "circuit"
    infer = ["infer", out, *inputs, "--build=hg19", f"--output={folder}/tissues.tsv"]
    bare = timed("infer, without edge lists", *infer, "--no-networks")
    whole = timed("infer", *infer)
    show("mean edges", round(pd.read_table(folder / "tissues.tsv")["edges"].mean()))
    timed("cluster, from the circuit", "cluster", "--network", out, "--clusters=8")
    timed("cluster, from edge lists", "cluster", "--network", out / "networks", "--clusters=8")
    timed("stats of a tissue", "stats", "--network", out / "networks" / "tissue0.txt.gz")
    timed("coexpression", "coexpression", out)

    circuit = open_circuit(out)
    router, count = Router(circuit), len(circuit.samples)
    np.testing.assert_allclose(
        np.sort(pandas_join(circuit, 0)), np.sort(router.edges(router.layers([0]))[2]), rtol=1e-4
    )
    tissues = circuit.tissues.values()
    some = np.linspace(0, count - 1, JOINED_SAMPLES).astype(int)
    joins = seconds(lambda: [len(pandas_join(circuit, it)) for it in some]) / len(some) * count
    ours = seconds(lambda: [len(router.edges(router.layers(it))[2]) for it in tissues])
    show("pandas join, scaled to all samples", joins)
    show("the same step here, on one core", ours)
    show("pandas over that step, infer without lists, infer", *(joins / np.r_[ours, bare, whole]))


def on_the_graph(folder):
    with new_graph() as kb:
        kb.load_genes(folder / "genes.bed", build="hg19")
        load = ["--home", kb.home, "load", "circuit", folder / "circuit", "--tissue"]
        for step, tissue in [("load layers and a tissue", "tissue0"), ("another", "tissue1")]:
            cost = command_cost(*load, tissue)
            show(step, cost.wall, cost.gigabytes, slowness())
        tf, gene, _ = kb.export("tissue0", min_weight=1).edges().iloc[0]
        show("trace, Python", seconds(lambda: kb.trace("tissue0", tf, gene), 11))
        trace = ["circuits", "trace", "--tissue=tissue0", "--tf", tf, "--gene", gene]
        show("trace, command", command_cost("--home", kb.home, *trace).wall)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="of the samples and tissues")
    parser.add_argument("--folder", type=Path, help="where to keep the inputs for another run")
    arguments = parser.parse_args()
    with scratch() as temporary:
        folder = arguments.folder or temporary
        if not (folder / "scores.tsv").exists():
            simulate_inputs(folder, *(round(arguments.share * it) for it in (SAMPLES, TISSUES)))
        show("step", "wall_s", "peak_gb", "machine_slowness")
        on_files(folder)
        on_the_graph(folder)


if __name__ == "__main__":
    main()
