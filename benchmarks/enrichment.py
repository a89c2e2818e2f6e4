"""Time and memory of annotation enrichment: against RiVIERA's package, and on a whole genome."""

import argparse

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy.special import expit, logit
from xopen import xopen

from cisgraph.loader.files.builds import LENGTHS

from .genome import TABS
from .measure import command_cost, new_graph, scratch, seconds, show, slowness

RIVIERA_CPU = 92  # its ridge fit alone, on 200,000 variants
BASELINE, GROUPS, MEMBERS = 52, 10, 22
PLANTED = ["base_0", "base_1", "base_2", "cell_0_0", "cell_0_1", "cell_0_2"]


def write_problem(folder, variants, run=1, seed=0):
    """Annotations of density 5% in runs of so many variants, correlated within groups.

    Six have a weight of 1. The base rate is 0.01 and alpha is 0.2.
    """
    rng, lengths = np.random.default_rng(seed), np.array(LENGTHS["hg19"][:22])
    lengths[5] = 25_000_000  # stops short of the MHC
    spacing = lengths.sum() // (variants + 22 * run)
    counts = lengths // spacing // run * run
    chromosomes = np.repeat(np.arange(1, 23), counts)[:variants]
    positions = np.concatenate([1 + spacing * np.arange(count) for count in counts])[:variants]
    log_odds, pieces = np.full(variants, logit(0.01)), variants // run

    def save(kind, name, inside):
        (folder / kind).mkdir(exist_ok=True)
        first = np.flatnonzero(inside) * run
        columns = [chromosomes[first], positions[first] - 1, positions[first + run - 1]]
        csv.write_csv(pa.table(columns, [*"abc"]), folder / kind / f"{name}.bed", TABS)
        if name in PLANTED:
            log_odds[: pieces * run] += np.repeat(inside, run)

    for number in range(BASELINE):
        save("baseline", f"base_{number}", rng.random(pieces) < 0.05)
    groups = []
    for group in range(GROUPS):
        shared = rng.random(pieces) < 0.1
        for member in range(MEMBERS):
            groups.append(f"cell_{group}_{member}\tgroup_{group}\n")
            save(
                "cells", f"cell_{group}_{member}", rng.random(pieces) < np.where(shared, 0.32, 0.02)
            )
    (folder / "groups.tsv").write_text("annotation\tgroup\n" + "".join(groups))
    p = rng.random(variants) ** np.where(rng.random(variants) < expit(log_odds), 1 / 0.2, 1)
    with xopen(folder / "gwas.tsv.gz", "wb", threads=0) as file:
        file.write(b"chr\tpos\tp\n")
        csv.write_csv(pa.table([chromosomes, positions, p], [*"abc"]), file, TABS)


def arguments(folder):
    annotations = ["--baseline", folder / "baseline", "--groups", folder / "groups.tsv"]
    return [*annotations, "--build", "hg19"]


def enrich(folder):
    files = ["--gwas", folder / "gwas.tsv.gz", "--annotations", folder / "cells"]
    cost = command_cost(
        "enrich", *files, *arguments(folder), "--pruning", "none", "-o", folder / "out.tsv"
    )
    weights = pd.read_table(folder / "out.tsv", index_col="annotation")["weight"][PLANTED]
    show(
        "enrich", cost.wall, cost.cpu, cost.gigabytes, f"{weights.min():.2f} to {weights.max():.2f}"
    )
    return cost


def against_riviera():
    from cisgraph import enrichment, gwas

    with scratch() as folder:
        write_problem(folder, 200_000)
        cost = min((enrich(folder) for _ in range(3)), key=lambda it: it.cpu)
        statistics = gwas.harmonise(folder / "gwas.tsv.gz", build="hg19")
        stated = {"baseline": folder / "baseline", "groups": folder / "groups.tsv"}
        annotations = enrichment.annotations(folder / "cells", build="hg19", **stated)
        fit = seconds(
            lambda: enrichment.enrich(statistics, annotations, pruning="none", threads=1), 3
        )
    factor = slowness()
    show("slowness", factor)
    show("all three models in Python", fit, "times faster", RIVIERA_CPU * factor / fit)
    show("the whole command", cost.cpu, "times faster", RIVIERA_CPU * factor / cost.cpu)


def whole_genome(variants):
    show(f"{variants:,} variants", "wall s", "CPU s", "peak GB", "planted weights")
    with scratch() as folder, new_graph() as knowledge:
        write_problem(folder, variants, run=4)
        enrich(folder)
        (folder / "genes.bed").write_text("1\t0\t9\tA\n")
        knowledge.load_genes(folder / "genes.bed", build="hg19")
        knowledge.load_gwas(folder / "gwas.tsv.gz", build="hg19")
        for step in (
            ["load", "annotations", folder / "cells", *arguments(folder)],
            ["enrich"],
            ["loci"],
        ):
            cost = command_cost("--home", knowledge.home, *step)
            show(f"{' '.join(step[:2])}, stored", cost.wall, cost.cpu, cost.gigabytes)
        top = "MATCH (:Trait)-[r:ENRICHED_IN]->(a) RETURN a.name ORDER BY r.z DESC LIMIT 10"
        show("the top annotations by Cypher", seconds(lambda: knowledge.cypher(top), 5))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, nargs="*", default=[500_000, 5_000_000])
    sizes = parser.parse_args().variants
    against_riviera()
    for variants in sizes:
        whole_genome(variants)


if __name__ == "__main__":
    main()
