"""A genome of GWAS rows and genotypes, made by laying the real chromosome 22 end to end."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy.special import ndtr
from xopen import xopen

from cisgraph import gwas
from cisgraph.analysis.gwas.genotypes import standardised, to_bed
from cisgraph.loader.files.builds import LENGTHS
from cisgraph.loader.files.panels.plink import BED_MAGIC

from . import data

BLOCK = 2_000
TABS = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")


def write_genome(folder, variants, seed=0):
    """`gwas.tsv.gz` and PLINK files `panel.1` to `panel.22`, with real LD and an inflated null."""
    rng, real = np.random.default_rng(seed), gwas.panel(data.DENSE_22, build="hg19")
    packed = real.genotypes(np.arange(len(real)))
    rows = standardised(packed, real.samples)
    gaps = np.diff(real.variants["position"], prepend=real.variants["position"][0]).clip(1, 50_000)
    lengths, first = np.array(LENGTHS["hg19"][:22]), 0
    with xopen(folder / "gwas.tsv.gz", "wb", threads=0) as statistics:
        statistics.write(b"CHR\tSNP\tPOS\tA1\tA2\tN\tAF1\tBETA\tSE\tP\n")
        for chromosome, length in enumerate(lengths, 1):
            count = round(variants * length / lengths.sum())
            source = (first + np.arange(count)) % len(real)
            reach = np.cumsum(gaps[source])
            positions = (
                (reach / reach[-1] * (length - count - 1)).astype(int) + np.arange(count) + 1
            )
            z = 1.1 * np.concatenate(
                [
                    rows[block] @ rng.standard_normal(real.samples, np.float32)
                    for block in np.array_split(source, count // BLOCK + 1)
                ]
            ).astype(float)
            names = pd.DataFrame(
                {
                    "chromosome": chromosome,
                    "id": "rs" + pd.Series(first + 1 + np.arange(count)).astype(str),
                    "position": positions,
                    "first": real.variants["effect_allele"].to_numpy()[source],
                    "second": real.variants["other_allele"].to_numpy()[source],
                }
            )
            prefix = f"{folder}/panel.{chromosome}"
            bim = pa.Table.from_pandas(names).add_column(2, "centimorgans", pa.repeat(0, count))
            csv.write_csv(bim, f"{prefix}.bim", TABS)
            with pa.OSFile(f"{prefix}.bed", "wb") as bed, pa.OSFile(f"{prefix}.fam", "wb") as fam:
                bed.write(BED_MAGIC + to_bed(packed[source], real.samples))
                fam.write(data.DENSE_22.with_name("EUR.chr22.fam").read_bytes())
            error = rng.uniform(0.005, 0.02, count)
            table = names.assign(
                n=rng.integers(400_000, 450_000, count),
                frequency=real.frequencies(np.arange(len(real)))[source].round(6),
                beta=(z * error).round(8),
                se=error.round(8),
                p=(2 * ndtr(-np.abs(z))).astype(np.float32),
            )
            csv.write_csv(pa.Table.from_pandas(table), statistics, TABS)
            first += count
