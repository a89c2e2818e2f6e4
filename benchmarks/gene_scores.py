"""Time and memory from GWAS to gene scores: against PascalX and PLINK, and on a whole genome."""

import argparse
import shutil
import sys
from statistics import median

from cisgraph import gwas

from . import data, gwas_checks
from .genome import write_genome
from .measure import command_cost, new_graph, process_cost, scratch, seconds, show, slowness

PASCALX_CPU = 16.1  # its quickest whole run, after the import of the panel


def report(step, cost):
    show(step, cost.wall, cost.cpu, cost.gigabytes)


def against_peers():
    inputs = ["--panel", data.DENSE_22, "--build", "hg19"]
    scoring = ["score-genes", "--gwas", data.ATRIAL_FIBRILLATION, "--genes", data.GENES, *inputs]
    show("statistic", "CPU s", "slowness", "scaled", "times faster than PascalX's sum")
    for statistic in ("sum", "max"):
        pairs = [
            (command_cost(*scoring, "--statistic", statistic).cpu, slowness()) for _ in range(5)
        ]
        cpu, factor = map(median, zip(*pairs, strict=True))
        show(statistic, cpu, factor, cpu / factor, PASCALX_CPU * factor / cpu)
    if shutil.which("plink1.9"):
        panel = gwas.panel(data.DENSE_22, build="hg19")
        statistics = gwas.harmonise(data.ATRIAL_FIBRILLATION, build="hg19")
        ranked, rows = gwas_checks.for_clumping(statistics, panel)
        with scratch() as folder:
            report(
                "PLINK --clump", process_cost(*gwas_checks.plink_arguments(folder, ranked, rows))
            )
            gwas.write(ranked, folder / "ranked.tsv")
            costs = [
                command_cost("gwas", "prune", folder / "ranked.tsv", *inputs) for _ in range(2)
            ]
            report("gwas prune", costs[1])
        gwas.prune(ranked, panel)
        show("gwas.prune in Python", seconds(lambda: gwas.prune(ranked, panel), 3))


def whole_genome(variants):
    show(f"{variants:,} variants", "wall s", "CPU s", "peak GB")
    with scratch() as folder:
        write_genome(folder, variants)
        file, panel = [folder / "gwas.tsv.gz", "--build", "hg19"], ["--panel", folder / "panel"]
        reading = "import sys, cisgraph; cisgraph.gwas.harmonise(sys.argv[1], build='hg19')"
        report("read", process_cost(sys.executable, "-c", reading, file[0]))
        report("gwas harmonise", command_cost("gwas", "harmonise", *file, "-o", folder / "out.tsv"))
        scoring = ["score-genes", "--gwas", *file, *panel, "--genes", data.GENES]
        for statistic in ("sum", "max"):
            report(f"score-genes, {statistic}", command_cost(*scoring, "--statistic", statistic))
        report("the sum, and Reactome", command_cost(*scoring, "--pathways", data.REACTOME))
        report("gwas prune", command_cost("gwas", "prune", *file, *panel))
        report("gwas plot", command_cost("gwas", "plot", *file, "-o", folder / "plot.png"))
        qc = command_cost("gwas", "qc", *file, "-o", folder / "typed.tsv")
        report("gwas qc", qc)
        report(
            "gwas impute, of what that drops",
            command_cost("gwas", "impute", folder / "typed.tsv", *panel),
        )
        with new_graph() as knowledge:
            knowledge.load_genes(data.GENES, build="hg19")
            home = ["--home", knowledge.home]
            report("load gwas", command_cost(*home, "load", "gwas", *file))
            report("load panel", command_cost(*home, "load", "panel", panel[1], *file[1:]))
            report("score-genes, stored", command_cost(*home, "score-genes"))
            top = "MATCH (g:Gene)-[s:SCORED_FOR]->() RETURN g.symbol ORDER BY s.p LIMIT 10"
            show("the top genes by Cypher", seconds(lambda: knowledge.cypher(top), 5))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, nargs="*", default=[10**6, 10**7])
    sizes = parser.parse_args().variants
    against_peers()
    for variants in sizes:
        whole_genome(variants)


if __name__ == "__main__":
    main()
