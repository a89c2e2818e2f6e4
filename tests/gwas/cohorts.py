"""Small simulated cohorts, and their files written by hand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from cisgraph import gwas

NON_PALINDROMIC = ["AC", "AG", "CA", "CT", "GA", "GT", "TC", "TG"]


@dataclass
class Cohort:
    """`variants` has the headings of a GWAS file, and `dosages` count `ea`, with -1 for missing."""

    variants: pd.DataFrame
    dosages: np.ndarray

    @property
    def ids(self):
        return [f"S{number}" for number in range(self.dosages.shape[1])]

    def __getitem__(self, rows):
        return Cohort(self.variants[rows].reset_index(drop=True), self.dosages[rows])

    def write_bed(self, prefix):
        bits = {2: "00", -1: "01", 1: "10", 0: "11"}
        content = b"\x6c\x1b\x01" + b"".join(
            int("".join(bits[it] for it in row[::-1]), 2).to_bytes(-(-len(row) // 4), "little")
            for row in self.dosages.tolist()
        )
        prefix.with_name(prefix.name + ".bed").write_bytes(content)
        bim = self.variants.assign(cm=0)[["chr", "rsid", "cm", "pos", "ea", "nea"]]
        bim.to_csv(f"{prefix}.bim", sep="\t", header=False, index=False)
        fam = "".join(f"F{name} {name} 0 0 0 -9\n" for name in self.ids)
        prefix.with_name(prefix.name + ".fam").write_text(fam)
        return prefix

    def write_vcf(self, path, length=51_304_566):
        calls = {2: "1|1", -1: "./.", 1: "0/1", 0: "0|0"}
        lines = [
            "##fileformat=VCFv4.2",
            f"##contig=<ID=22,length={length}>",
            '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
            "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *self.ids]),
        ]
        for it, row in zip(self.variants.itertuples(), self.dosages.tolist(), strict=True):
            cells = [it.chr, it.pos, it.rsid, it.nea, it.ea, ".", ".", ".", "GT"]
            lines.append("\t".join([*map(str, cells), *map(calls.get, row)]))
        path.write_text("\n".join(lines) + "\n")
        return path

    def write_pgen(self, prefix):
        import pgenlib

        with pgenlib.PgenWriter(
            f"{prefix}.pgen".encode(), len(self.ids), len(self.dosages)
        ) as file:
            file.append_biallelic_batch(np.where(self.dosages < 0, -9, self.dosages).astype("i1"))
        pvar = self.variants[["chr", "pos", "rsid", "nea", "ea"]]
        headings = ["#CHROM", "POS", "ID", "REF", "ALT"]
        pvar.to_csv(f"{prefix}.pvar", sep="\t", header=headings, index=False)
        groups = ["EUR", "EAS"] * len(self.ids)
        psam = pd.DataFrame({"#IID": self.ids, "SuperPop": groups[: len(self.ids)]})
        psam.to_csv(f"{prefix}.psam", sep="\t", index=False)
        return prefix

    def panel(self, folder):
        return gwas.panel(self.write_bed(folder / "panel"), build="hg19")


def simulate(seed=0, variants=300, samples=101, spacing=4_000):
    """Runs of LD with some perfect proxies, rare variants and missing calls, and a null GWAS."""
    rng = np.random.default_rng(seed)
    haplotypes = np.empty((variants, 2 * samples), int)
    for row in range(variants):
        fresh = rng.random(2 * samples) < rng.choice([0.02, 0.2, 0.5])
        copied = rng.random(2 * samples) < (rng.choice([0, 0.8, 0.95, 1]) if row else 0)
        haplotypes[row] = np.where(copied, haplotypes[row - 1], fresh)
        haplotypes[row, :2] = 0, 1
    dosages = haplotypes[:, :samples] + haplotypes[:, samples:]
    dosages = np.where(rng.random((variants, 1)) < 0.3, 2 - dosages, dosages)
    z = stats.zscore(dosages, axis=1) @ rng.normal(size=samples) / np.sqrt(samples)
    frequency = dosages.mean(axis=1) / 2
    dosages[(rng.random(dosages.shape) < 0.03) & (rng.random((variants, 1)) < 0.2)] = -1
    alleles = rng.choice(NON_PALINDROMIC, variants)
    table = pd.DataFrame(
        {
            "chr": 22,
            "pos": 20_000_000 + spacing * np.arange(variants),
            "rsid": [f"rs{number + 1}" for number in rng.permutation(variants)],
            "ea": [pair[0] for pair in alleles],
            "nea": [pair[1] for pair in alleles],
            "eaf": frequency,
            "beta": z / 8,
            "se": 1 / 8,
            "p": 2 * stats.norm.sf(np.abs(z + rng.normal(0, 1e-6, variants))),
            "n": 20_000,
        }
    )
    return Cohort(table, dosages)


def read(table, folder, build="hg19", **reading):
    table.to_csv(folder / "gwas.tsv", sep="\t", index=False)
    return gwas.harmonise(folder / "gwas.tsv", build=build, **reading)


def recoded(table, seed):
    """The same study, with some alleles swapped, some on the other strand, and rows shuffled."""
    rng, table = np.random.default_rng(seed), table.copy()
    free = (table["ea"] + table["nea"]).isin(NON_PALINDROMIC)
    swap, flip = (free & (rng.random(len(table)) < rng.random()) for _ in range(2))
    table.loc[swap, ["ea", "nea"]] = table.loc[swap, ["nea", "ea"]].to_numpy()
    table.loc[swap, "beta"] *= -1
    table.loc[swap, "eaf"] = 1 - table["eaf"]
    for column in ("ea", "nea"):
        table.loc[flip, column] = table[column].str.translate(str.maketrans("ACGT", "TGCA"))
    return table.sample(frac=1, random_state=rng)


def write_genes(folder, starts, length=20_000):
    rows = [f"chr22\t{start}\t{start + length}\tG{number}\n" for number, start in enumerate(starts)]
    (folder / "genes.bed").write_text("".join(rows))
    return folder / "genes.bed"
