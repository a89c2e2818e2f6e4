"""A simulated GWAS of the demo's trait, a reference panel for it, pathways and annotations."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr

from cisgraph.analysis.gwas.genotypes import pack, to_bed
from cisgraph.demo.genome import CHROMOSOMES
from cisgraph.demo.simulate import PLACE, PLANTED, World, save
from cisgraph.loader.files.panels.plink import BED_MAGIC

SAMPLES, STUDY_SIZE = 200, 50_000
SPACING, BLOCK = 8_000, 8
NEIGHBOUR_R, CAUSAL_Z, STRONG_Z, TYPED_SHARE = 0.9, 4.5, 12.0, 0.9


def write_association_study(world: World, folder: Path, seed: int = 0) -> dict[str, str]:
    """The PLINK files `panel`; `gwas.tsv.gz` and a second study; and what else their steps read.

    LD decays within blocks, and each gene of the planted module holds a causal variant. Those of
    `stroke.tsv.gz` lie in the first tissue's module, and in a few genes of the planted one.
    One variant, in an enhancer, is far stronger. Returns its name and that of its gene.
    """
    rng, genes = np.random.default_rng(seed), world.genome.genes
    per_chromosome = (int(genes["end"].max()) // (SPACING * BLOCK) + 1) * BLOCK
    frequency = rng.uniform(0.05, 0.95, CHROMOSOMES * per_chromosome // BLOCK)
    first_rows = ((genes["chromosome"] - 1) * per_chromosome + genes["first"] // SPACING).to_numpy()
    switches = world.switches.assign(
        position=(world.switches["start"] + world.switches["end"]) // 2
    )
    distances = (switches["position"] - genes["first"].to_numpy()[switches["gene"]]).abs()
    nearest = switches[["chromosome", "position", "gene"]].to_numpy()[distances.argmin()]
    chromosome, position, gene = nearest.tolist()
    strong = (chromosome - 1) * per_chromosome + position // SPACING
    variants = _write_panel(rng, frequency, per_chromosome, {strong: position}, folder)
    planted, first = world.modules[PLANTED], next(iter(world.modules.values()))
    for name, causal in [("gwas", planted), ("stroke", np.union1d(first, planted[::4]))]:
        effects = [
            (strong, STRONG_Z) if (name, it) == ("gwas", gene) else (first_rows[it], CAUSAL_Z)
            for it in causal
        ]
        save(_study(rng, variants, frequency, effects), folder / f"{name}.tsv.gz")

    (folder / "annotations").mkdir(exist_ok=True)
    lines = []
    for tissue, members in world.modules.items():
        lines.append("\t".join([f"{tissue} module", "simulated", *genes["symbol"].iloc[members]]))
        others = rng.choice(len(genes), 2 * len(members), replace=False)
        own = genes.iloc[np.union1d(members, others)]
        peaks = own.assign(start=own["first"] - 2 * SPACING, end=own["first"] + 2 * SPACING)
        save(peaks[PLACE], folder / "annotations" / f"{tissue}.bed")
    (folder / "pathways.gmt").write_text("\n".join(lines) + "\n")
    starts = variants.iloc[:: 16 * BLOCK].rename(columns={"base_pair_location": "start"})
    ends = starts.groupby("chromosome")["start"].shift(-1, fill_value=per_chromosome * SPACING)
    save(starts.assign(end=ends)[PLACE], folder / "blocks.bed")
    pli = pd.DataFrame({"gene": genes["symbol"], "pLI": rng.beta(0.2, 0.5, len(genes)).round(4)})
    save(pli, folder / "pli.tsv")
    _write_locus(rng, folder)
    return {"variant": variants["rsid"][strong], "gene": genes["symbol"][gene]}


def _write_panel(
    rng: np.random.Generator,
    frequency: NDArray[np.float64],
    per_chromosome: int,
    moved: dict[int, int],
    folder: Path,
) -> pd.DataFrame:
    blocks = len(frequency)
    haplotypes = rng.random((BLOCK, blocks, 2 * SAMPLES), np.float32) < frequency[:, None]
    for step in range(1, BLOCK):
        copied = rng.random((blocks, 2 * SAMPLES), np.float32) < NEIGHBOUR_R
        haplotypes[step] = np.where(copied, haplotypes[step - 1], haplotypes[step])
    rows, bases = np.arange(blocks * BLOCK), np.array([*"ACGT"])
    first = rng.integers(0, 4, len(rows))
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
    variants.loc[list(moved), "base_pair_location"] = list(moved.values())
    dosages = haplotypes[..., :SAMPLES].astype(np.int8) + haplotypes[..., SAMPLES:]
    packed = pack(dosages.transpose(1, 0, 2).reshape(-1, SAMPLES))
    (folder / "panel.bed").write_bytes(BED_MAGIC + to_bed(packed, SAMPLES))
    variants.to_csv(folder / "panel.bim", sep="\t", header=False, index=False)
    (folder / "panel.fam").write_text("".join(f"0 S{n} 0 0 0 -9\n" for n in range(SAMPLES)))
    return variants.drop(columns="centimorgans")


def _study(
    rng: np.random.Generator,
    variants: pd.DataFrame,
    frequency: NDArray[np.float64],
    effects: list[tuple[int, float]],
) -> pd.DataFrame:
    z = rng.normal(size=(len(frequency), BLOCK))
    for step in range(1, BLOCK):
        z[:, step] = NEIGHBOUR_R * z[:, step - 1] + np.sqrt(1 - NEIGHBOUR_R**2) * z[:, step]
    for row, effect in effects:
        decay = NEIGHBOUR_R ** np.abs(np.arange(BLOCK) - row % BLOCK)
        z[row // BLOCK] += rng.choice([-effect, effect]) * decay
    frequency, scores = np.repeat(frequency, BLOCK), z.ravel()
    error = (2 * STUDY_SIZE * frequency * (1 - frequency)) ** -0.5
    statistics = variants.assign(
        beta=(scores * error).round(6),
        standard_error=error.round(6),
        effect_allele_frequency=frequency.round(3),
        p_value=2 * ndtr(-np.abs(scores)),
        n=STUDY_SIZE,
    )
    typed = rng.random(len(variants)) < TYPED_SHARE
    typed[[row for row, effect in effects if effect == STRONG_Z]] = True
    return statistics[typed]


def _write_locus(rng: np.random.Generator, folder: Path) -> None:
    """`locus.z` and `locus.ld`, in which rs21 and rs71 are causal."""
    places = np.arange(100)
    ld = 0.97 ** np.abs(places[:, None] - places)
    z = 7 * ld[20] - 6 * ld[70] + np.linalg.cholesky(ld) @ rng.normal(size=len(places))
    save(
        pd.DataFrame({"rsid": [f"rs{it + 1}" for it in places], "z": z.round(4)}),
        folder / "locus.z",
    )
    np.savetxt(folder / "locus.ld", ld, "%.6f")
