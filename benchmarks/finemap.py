"""CPU time of fine-mapping: against susieR and RiVIERA, and on many loci."""

import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from cisgraph import finemap, gwas

from . import data, susie
from .measure import command_cost, scratch, show, slowness
from .simulated_loci import Loci

RIVIERA_CPU = 173  # its fit alone, of the 20 loci of coronary artery disease


def against_susie(source):
    show("variants", "loci", "CPU s a locus", "susieR's", "times faster")
    for size, count in [(150, 60), (1_000, 30), (5_000, 6)]:
        loci = [source.draw(seed, size) for seed in range(count)]
        finemap.from_arrays(loci[0].z, loci[0].ld)
        with threadpool_limits(1):
            start = time.process_time()
            for locus in loci:
                finemap.from_arrays(locus.z, locus.ld)
            own = (time.process_time() - start) / count
        theirs = np.nan
        if susie.is_installed():
            theirs = np.mean([fit.cpu for fit in susie.fits((it.z, it.ld) for it in loci)])
        show(size, count, own, theirs, theirs / own)


def against_riviera():
    with scratch() as folder:
        loci = ["finemap", "--loci", data.GWAS / "paintor_cad"]
        costs = [command_cost(*loci, "--seed", seed, "-o", folder / f"{seed}") for seed in range(3)]
        first, second = (pd.read_table(folder / f"{seed}")["pip"] for seed in range(2))
    cpu, factor = np.median([it.cpu for it in costs]), slowness()
    show("HMC on 20 loci", cpu, "slowness", factor, "times faster", RIVIERA_CPU * factor / cpu)
    show("largest difference of two seeds", (first - second).abs().max())


def many_loci(source):
    show("loci of 1,000 variants", "wall s", "CPU s", "peak GB")
    for count in (10, 100):
        with scratch() as folder:
            for seed in range(count):
                locus = source.draw(seed, 1_000, annotated=True)
                pd.DataFrame({"z": locus.z}).to_csv(folder / f"{seed}.z", index=False)
                np.savetxt(folder / f"{seed}.ld", locus.ld, "%.5f")
                marks = pd.DataFrame(locus.annotations.astype(int)).add_prefix("mark")
                marks.to_csv(folder / f"{seed}.annotations", sep=" ", index=False)
            for mode in ("--no-hmc", "--hmc"):
                cost = command_cost("finemap", "--loci", folder, mode)
                show(f"{count} {mode}", cost.wall, cost.cpu, cost.gigabytes)


def main():
    source = Loci(gwas.panel(data.DENSE_22, build="hg19"))
    against_susie(source)
    against_riviera()
    many_loci(source)


if __name__ == "__main__":
    main()
