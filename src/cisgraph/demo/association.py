"""A simulated GWAS of the demo's trait, a reference panel for it, and pathways."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

from cisgraph.analysis.gwas.genotypes import pack, to_bed
from cisgraph.demo.genome import CHROMOSOMES
from cisgraph.demo.simulate import PLANTED, World, save
from cisgraph.loader.files.panels.plink import BED_MAGIC

SAMPLES, STUDY_SIZE = 200, 50_000
SPACING, BLOCK = 8_000, 8
NEIGHBOUR_R, CAUSAL_Z, TYPED_SHARE = 0.9, 4.5, 0.9


def write_association_study(world: World, folder: Path, seed: int = 0) -> None:
    """`gwas.tsv.gz`, the PLINK files `panel`, and `pathways.gmt` with each tissue's module.

    LD decays within blocks, and each gene of the planted module holds a causal variant.
    """
    rng, genes = np.random.default_rng(seed), world.genome.genes
    per_chromosome = (int(genes["end"].max()) // (SPACING * BLOCK) + 1) * BLOCK
    blocks = CHROMOSOMES * per_chromosome // BLOCK
    frequency = rng.uniform(0.05, 0.95, blocks)
    haplotypes = rng.random((BLOCK, blocks, 2 * SAMPLES), np.float32) < frequency[:, None]
    z = rng.normal(size=(BLOCK, blocks))
    for step in range(1, BLOCK):
        copied = rng.random((blocks, 2 * SAMPLES), np.float32) < NEIGHBOUR_R
        haplotypes[step] = np.where(copied, haplotypes[step - 1], haplotypes[step])
        z[step] = NEIGHBOUR_R * z[step - 1] + np.sqrt(1 - NEIGHBOUR_R**2) * z[step]
    for gene in genes.iloc[world.modules.get(PLANTED, [])].to_dict("records"):
        row = (gene["chromosome"] - 1) * per_chromosome + gene["first"] // SPACING
        decay = NEIGHBOUR_R ** np.abs(np.arange(BLOCK) - row % BLOCK)
        z[:, row // BLOCK] += rng.choice([-CAUSAL_Z, CAUSAL_Z]) * decay

    rows = np.arange(blocks * BLOCK)
    first = rng.integers(0, 4, len(rows))
    bases = np.array([*"ACGT"])
    variants = pd.DataFrame(
        {
            "chromosome": rows // per_chromosome + 1,
            "rsid": [f"rs{row + 1}" for row in rows],
            "centimorgans": 0,
            "base_pair_location": rows % per_chromosome * SPACING + 1,
            "effect_allele": bases[first],
            "other_allele": bases[(first + rng.integers(1, 4, len(rows))) % 4],
        }
    )
    dosages = haplotypes[..., :SAMPLES].astype(np.int8) + haplotypes[..., SAMPLES:]
    packed = pack(dosages.transpose(1, 0, 2).reshape(-1, SAMPLES))
    (folder / "panel.bed").write_bytes(BED_MAGIC + to_bed(packed, SAMPLES))
    variants.to_csv(folder / "panel.bim", sep="\t", header=False, index=False)
    (folder / "panel.fam").write_text("".join(f"0 S{n} 0 0 0 -9\n" for n in range(SAMPLES)))

    frequency, z = np.repeat(frequency, BLOCK), z.T.ravel()
    error = (2 * STUDY_SIZE * frequency * (1 - frequency)) ** -0.5
    statistics = variants.drop(columns="centimorgans").assign(
        beta=(z * error).round(6),
        standard_error=error.round(6),
        effect_allele_frequency=frequency.round(3),
        p_value=2 * ndtr(-np.abs(z)),
        n=STUDY_SIZE,
    )
    save(statistics[rng.random(len(rows)) < TYPED_SHARE], folder / "gwas.tsv.gz")
    lines = (
        "\t".join([f"{tissue} module", "simulated", *genes["symbol"].iloc[members]]) + "\n"
        for tissue, members in world.modules.items()
    )
    (folder / "pathways.gmt").write_text("".join(lines))
