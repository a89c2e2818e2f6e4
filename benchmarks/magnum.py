"""The whole `connectivity` command at 10,000 draws, against Magnum's frozen CPU times."""

from statistics import median

import pandas as pd

from . import data, simulated
from .measure import command_cost, scratch, show, slowness

MAGNUM_ON_A_MILLION_EDGES = 681
PUBLISHED = ["--null", "published", "--keep-mhc", "--exclude", data.TFS_AND_MHC]
REPEATS = 3


def compare(label, pairs, magnum_seconds, options):
    """Each pair is a command of its own, as it was for Magnum."""
    cpu = scaled = peak = 0
    for network, trait in pairs:
        files = ["--network", network, "--scores", data.magnum_scores(trait), "--genes", data.GENES]
        runs = [
            (command_cost("connectivity", *files, "--permutations", 10_000, *options), slowness())
            for _ in range(REPEATS)
        ]
        cpu += median(cost.cpu for cost, _ in runs)
        scaled += median(cost.cpu / factor for cost, factor in runs)
        peak = max(peak, *(cost.gigabytes for cost, _ in runs))
    null = "published" if options else "matched"
    show(label, null, cpu, scaled, peak, magnum_seconds, round(magnum_seconds / scaled))


def main():
    magnum = pd.read_table(data.MAGNUM / "magnum_results.tsv")
    real = [(data.network_file(row.network), row.trait) for row in magnum.itertuples()]
    trait = "rheumatoid_arthritis"
    protein = [(data.DATA / "networks" / "ppi" / "bioplex_table.tsv.gz", trait)]
    show("input", "null", "cpu_s", "scaled_cpu_s", "peak_gb", "magnum_cpu_s", "times_faster")
    with scratch() as folder:
        million = [(simulated.write_network(folder / "full.txt.gz", 1_060_000), trait)]
        for options in (PUBLISHED, []):
            compare("four real pairs", real, magnum["cpu_s"].sum(), options)
            compare("1.06 million edges", million, MAGNUM_ON_A_MILLION_EDGES, options)
            compare("BioPlex", protein, magnum["cpu_s"].min(), options)


if __name__ == "__main__":
    main()
