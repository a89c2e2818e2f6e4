"""A simulated study on that genome: expression in tissues, a trait, and data to check against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv
from scipy.special import ndtr
from xopen import xopen

from cisgraph.arrays import Indices
from cisgraph.demo.genome import CHROMOSOMES, Genome, Sizes, motif_instances, simulate_genome

LINEAGES = {
    "digestive": ("colon", "liver", "pancreas"),
    "immune": ("blood", "spleen", "thymus"),
    "neural": ("brain", "retina"),
}
PLANTED = "liver"
PLACE = ["chromosome", "start", "end"]
DRIVERS = 3
CHIP_TFS = 4


@dataclass(frozen=True, eq=False)
class World:
    """`expression` is samples by elements. `modules` has each tissue's genes, by number.

    `switches` are the enhancers of the planted module, which no other tissue uses.
    """

    genome: Genome
    motifs: pd.DataFrame
    samples: pd.DataFrame
    expression: NDArray[np.float32]
    modules: dict[str, Indices]
    scores: pd.DataFrame
    switches: pd.DataFrame

    def write(self, folder: Path) -> None:
        """What `circuits infer` reads, the genes, and the trait's `scores.tsv`."""
        genome, symbols = self.genome, pa.array(self.genome.genes["symbol"])
        folder.mkdir(parents=True, exist_ok=True)
        isoforms = genome.isoforms.assign(gene=symbols.take(genome.isoforms["gene"].to_numpy()))
        motifs = self.motifs.assign(tf=symbols.take(self.motifs["tf"].to_numpy()))
        for name, table, columns in [
            ("genes", genome.genes, ["symbol", "score", "strand"]),
            ("transcripts", isoforms, ["id", "score", "strand", "gene"]),
            ("promoters", genome.elements[: genome.promoters], ["id", "score", "strand"]),
            ("enhancers", genome.elements[genome.promoters :], ["id"]),
            ("motifs", motifs, ["tf", "confidence"]),
        ]:
            save(table.assign(score=0)[[*PLACE, *columns]], folder / f"{name}.bed")
        names = ["element", *self.samples["sample"]]
        save(
            pa.table([pa.array(genome.elements["id"]), *self.expression], names),
            folder / "expression.tsv.gz",
        )
        save(self.samples[["sample", "tissue"]], folder / "samples.tsv")
        save(self.scores, folder / "scores.tsv")

    def write_evidence(self, folder: Path, seed: int = 0) -> None:
        """Noisy ChIP-seq, eQTLs, RNA-seq and links that follow from the true circuit."""
        rng, genome = np.random.default_rng(seed), self.genome
        elements, symbols = genome.elements, genome.genes["symbol"].to_numpy()
        (folder / "chip").mkdir(exist_ok=True)
        experiments, eqtls, rnaseq = [], [], pd.DataFrame({"gene": symbols})
        highest = self.expression.max(axis=0).clip(min=1e-9)
        for tissue, samples in self.samples.groupby("tissue"):
            level = self.expression[samples.index].mean(axis=0)
            activity = level / highest
            for tf in range(CHIP_TFS):
                sites = self.motifs.query(f"tf == {tf}")
                chance = sites["confidence"] * activity[sites["element"]]
                bound = sites[rng.random(len(sites)) < chance]
                for replicate in (1, 2):
                    peaks = bound.sample(frac=0.85, random_state=rng)
                    peaks = peaks.assign(start=peaks["start"] - 400, end=peaks["end"] + 400)
                    file = f"{symbols[tf]}_{tissue}_{replicate}.bed"
                    save(
                        peaks[PLACE].assign(name=".", score=rng.gamma(3, size=len(peaks))),
                        folder / "chip" / file,
                    )
                    experiments.append((symbols[tf], tissue, file))
            active = elements[genome.promoters :][level[genome.promoters :] > 0]
            active = active.assign(
                gene=symbols[active["gene"]], tissue=tissue, pos=active["start"] + 50
            )
            eqtls.append(
                active.sample(frac=0.4, random_state=rng)[["chromosome", "pos", "gene", "tissue"]]
            )
            if tissue == PLANTED:
                save(
                    active[[*PLACE, "gene"]].assign(score=level[active.index]), folder / "links.tsv"
                )
            totals = np.bincount(
                elements["gene"][: genome.promoters] + 1, level[: genome.promoters]
            )
            rnaseq[str(tissue)] = ((totals[1:] + 0.1) * rng.lognormal(0, 0.5, len(symbols))).round(
                2
            )
        save(
            pd.DataFrame(experiments, columns=["tf", "tissue", "file"]),
            folder / "chip" / "experiments.tsv",
        )
        save(pd.concat(eqtls), folder / "eqtls.tsv")
        save(rnaseq, folder / "rnaseq.tsv")
        save(self.samples[["tissue", "cluster"]].drop_duplicates(), folder / "clusters.tsv")


def save(table: pd.DataFrame | pa.Table, path: Path) -> None:
    rows = (
        pa.Table.from_pandas(table, preserve_index=False)
        if isinstance(table, pd.DataFrame)
        else table
    )
    with xopen(path, "wb", threads=0) as file:
        if path.suffix != ".bed":
            file.write(("\t".join(rows.column_names) + "\n").encode())
        options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
        csv.write_csv(rows, file, options)


def simulate(
    seed: int = 0,
    sizes: Sizes | None = None,
    lineages: Mapping[str, Sequence[str]] = LINEAGES,
    samples: int = 20,
) -> World:
    """Each tissue has a module: genes with enhancers that only it uses, bound by three TFs.

    The module of one tissue carries the trait. As in real data, tissues of a lineage share most
    of their active elements, long genes score higher, and scores run in streaks along the genome.
    """
    rng, sizes = np.random.default_rng(seed), sizes or Sizes()
    genome = simulate_genome(rng, sizes)
    count, gene_of = len(genome.elements), genome.elements["gene"].to_numpy()
    tissues = [(tissue, lineage) for lineage, members in lineages.items() for tissue in members]
    table = pd.DataFrame(
        sorted(tissues[n % len(tissues)] for n in range(samples)), columns=["tissue", "cluster"]
    )
    table["sample"] = table["tissue"] + "_" + (table.groupby("tissue").cumcount() + 1).astype(str)

    enhancers = genome.promoters + rng.permutation(count - genome.promoters)
    enhancers = enhancers[gene_of[enhancers] >= sizes.tfs]
    own = enhancers[: len(tissues) * sizes.module].reshape(len(tissues), sizes.module)
    drivers = np.array([rng.choice(sizes.tfs, DRIVERS, replace=False) for _ in tissues])
    popularity = rng.gamma(3, size=sizes.tfs)
    element = np.repeat(np.arange(count), rng.poisson(sizes.motifs, count))
    tf = rng.choice(sizes.tfs, len(element), p=popularity / popularity.sum())
    motifs = motif_instances(
        rng,
        genome,
        np.r_[element, np.repeat(own, DRIVERS)],
        np.r_[tf, np.repeat(drivers, sizes.module, axis=0).ravel()],
        np.r_[rng.geometric(0.4, len(tf)).clip(max=10) / 10, np.ones(own.size * DRIVERS)],
    )

    # An element is on where its liability, shared along a lineage, is above 0.
    common = rng.normal(np.where(np.arange(count) < genome.promoters, 0, -1.3), 0.8)
    of_lineage = {lineage: rng.normal(0, 0.9, count) for lineage in lineages}
    expression = np.empty((samples, count), np.float32)
    for (tissue, lineage), switched_on in zip(tissues, own, strict=True):
        liability = common + of_lineage[lineage] + rng.normal(0, 0.4, count)
        liability[own] = -9
        liability[switched_on] = 3
        liability[: genome.promoters][
            np.isin(gene_of[: genome.promoters], gene_of[switched_on])
        ] = 3
        for sample in np.flatnonzero(table["tissue"] == tissue):
            noisy = liability + rng.normal(0, 0.2, count)
            expression[sample] = (np.exp(noisy) * (noisy > 0)).round(2)

    modules = {tissue: np.unique(gene_of[it]) for (tissue, _), it in zip(tissues, own, strict=True)}
    genes, noise = genome.genes, rng.normal(size=sizes.genes + CHROMOSOMES)
    z = 0.9 * noise[genes["slot"]] + 0.44 * noise[genes["slot"] + CHROMOSOMES]
    z += 0.2 * (np.log((genes["end"] - genes["start"]).to_numpy()) - 10)
    z[modules.get(PLANTED, [])] += 2
    return World(
        genome,
        motifs,
        table,
        expression,
        modules,
        pd.DataFrame({"gene": genes["symbol"], "p": ndtr(-z)}),
        genome.elements.iloc[own[[tissue == PLANTED for tissue, _ in tissues]].ravel()],
    )
