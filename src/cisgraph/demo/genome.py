"""A simulated genome: genes, their isoforms, promoters and enhancers, and the motifs in these."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.arrays import Indices

GENE_SPACING = 150_000
CHROMOSOMES = 22
MOTIF_LENGTH = 10


@dataclass(frozen=True)
class Sizes:
    """`motifs` is the usual number of TFs at an element, and `module` the genes of a tissue's."""

    genes: int = 2_000
    tfs: int = 60
    isoforms: int = 3_000
    promoters: int = 4_500
    enhancers: int = 3_000
    motifs: int = 3
    module: int = 60


@dataclass(frozen=True, eq=False)
class Genome:
    """Tables with `chromosome`, `start` and `end`. Elements are the promoters, then the enhancers.

    An element's `gene` is the number of the gene that it serves, or -1.
    """

    genes: pd.DataFrame
    isoforms: pd.DataFrame
    elements: pd.DataFrame
    promoters: int


def _placed(
    chromosome: Indices, start: Indices, length: Indices | int, **columns: object
) -> pd.DataFrame:
    return pd.DataFrame(
        {"chromosome": chromosome, "start": start, "end": start + length, **columns}
    )


def _each_then_any(rng: np.random.Generator, owners: int, count: int) -> Indices:
    return np.concatenate([np.arange(owners), rng.integers(0, owners, count - owners)])


def simulate_genome(rng: np.random.Generator, sizes: Sizes) -> Genome:
    symbols = [f"TF{n + 1}" for n in range(sizes.tfs)]
    symbols += [f"GENE{n + 1}" for n in range(sizes.genes - sizes.tfs)]
    slot = rng.permutation(sizes.genes)
    chromosome, sign = slot % CHROMOSOMES + 1, rng.choice([-1, 1], sizes.genes)
    first = 10**6 + slot // CHROMOSOMES * GENE_SPACING + rng.integers(0, 100_000, sizes.genes)
    length = np.exp(rng.normal(10, 1, sizes.genes)).astype(int).clip(1_000, 900_000)
    strand = np.where(sign > 0, "+", "-")
    start = np.where(sign > 0, first, first + 1 - length)
    genes = _placed(
        chromosome, start, length, symbol=symbols, slot=slot, strand=strand, first=first
    )

    gene = _each_then_any(rng, sizes.genes, sizes.isoforms)
    inward = (
        rng.random(sizes.isoforms) * length[gene] / 2 * (np.arange(sizes.isoforms) >= sizes.genes)
    )
    starts = first[gene] + sign[gene] * inward.astype(int)
    names = [f"T{n + 1}" for n in range(sizes.isoforms)]
    isoforms = _placed(chromosome[gene], starts, 1, id=names, strand=strand[gene], gene=gene)

    # As in CAGE, an isoform has up to two peaks on average, and other peaks lie far from any.
    isoform = _each_then_any(rng, sizes.isoforms, sizes.promoters)
    stray = np.arange(sizes.promoters) >= 2 * sizes.isoforms
    served = gene[isoform]
    offsets = np.where(
        stray, rng.integers(2_000, 60_000, len(stray)), rng.normal(0, 70, len(stray))
    )
    promoters = _placed(
        chromosome[served],
        starts[isoform] + offsets.astype(int),
        rng.integers(5, 40, len(stray)),
        strand=strand[served],
        gene=np.where(stray, -1, served),
    )
    served = rng.integers(0, sizes.genes, sizes.enhancers)
    offsets = np.exp(rng.uniform(7.5, 12.5, len(served))) * rng.choice([-1, 1], len(served))
    widths = rng.integers(150, 450, len(served))
    enhancers = _placed(
        chromosome[served], first[served] + offsets.astype(int), widths, strand=".", gene=served
    )

    promoters, enhancers = (
        it.drop_duplicates(["chromosome", "start", "end"]) for it in (promoters, enhancers)
    )
    elements = pd.concat([promoters, enhancers], ignore_index=True)
    elements["id"] = [f"{'E' if n >= len(promoters) else 'P'}{n + 1}" for n in elements.index]
    return Genome(genes, isoforms, elements, len(promoters))


def motif_instances(
    rng: np.random.Generator,
    genome: Genome,
    element: Indices,
    tf: Indices,
    confidence: NDArray[np.float64],
) -> pd.DataFrame:
    """Within an enhancer, or just upstream of a promoter."""
    start, end = (genome.elements[name].to_numpy()[element] for name in ("start", "end"))
    strand = genome.elements["strand"].to_numpy("U1")[element]
    upstream = rng.exponential(80, len(element)).astype(int).clip(max=350)
    inside = start + (rng.random(len(element)) * (end - start - MOTIF_LENGTH)).astype(int)
    starts = np.select(
        [strand == "+", strand == "-"], [start - upstream, end + upstream - MOTIF_LENGTH], inside
    )
    chromosome = genome.elements["chromosome"].to_numpy()[element]
    return _placed(chromosome, starts, MOTIF_LENGTH, tf=tf, confidence=confidence, element=element)
