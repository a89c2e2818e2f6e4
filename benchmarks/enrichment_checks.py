"""Annotation enrichment: calibration on real LD, and what ranks first on real data."""

import argparse
from itertools import pairwise

import numpy as np
import pandas as pd

from cisgraph import InputError, enrichment, gwas
from cisgraph.analysis.enrichment.design import Annotation, design_at
from cisgraph.analysis.gwas.genotypes import minor_frequencies, standardised
from cisgraph.analysis.gwas.variants import Gwas, sites
from cisgraph.analysis.intervals import Intervals
from cisgraph.analysis.normal import neg_log10_p_of
from cisgraph.workflows.enrichment.annotations import Annotations

from . import data
from .measure import show

# The causal variants, and the standard deviation of their z.
ARCHITECTURES = {"few loci": (30, 5), "polygenic": (300, 2.5)}
# The mean length of a null annotation's runs, and the share of the genome that it covers.
NULL_RUNS = [(length, share) for length in (1_000, 10_000, 100_000) for share in (0.05, 0.2)]
TRAITS = {
    "type 1 diabetes": ("t1d_ra_immunochip.tsv.gz", {"columns": {"p": "T1D_pval"}}),
    "rheumatoid arthritis": ("t1d_ra_immunochip.tsv.gz", {"columns": {"p": "RA_pval"}}),
    "schizophrenia": ("scz_tidygwas_sumstats.tsv.gz", {}),
    "coronary artery disease": ("CAD_META_extract.gz", {}),
    "type 2 diabetes": ("T2D_small.txt.gz", {}),
    "red-cell count": ("polyfun_sumstats.parquet", {}),
    "Crohn's disease": ("crohns_ukbb_hg38.tsv.gz", {"build": "hg38", "chain": data.HG38_TO_HG19}),
    "body fat": (
        "bodyfat_hg18.tsv.gz",
        {"build": "hg18", "chain": data.CHAINS / "hg18ToHg19.over.chain.gz"},
    ),
    "body mass index": ("bmi_giant_sample.tsv.gz", {}),
}


class RealLd:
    """Studies with z drawn from a panel's LD, in independent pieces of 500 kb."""

    def __init__(self, panel, every=1):
        packed = panel.genotypes(np.arange(len(panel)))
        rows = np.flatnonzero(minor_frequencies(packed) > 0.01)[::every]
        self.panel, self._rows = panel, standardised(packed[rows], panel.samples)
        self._variants = panel.variants.drop(columns="row").take(rows).reset_index(drop=True)
        self._site = sites(self._variants)
        self._cuts = [*np.flatnonzero(np.diff(self._site // 500_000, prepend=-1)), len(rows)]

    def runs(self, rng, length, share):
        spans = pd.Series(self._site).groupby(self._site >> 40).agg(["min", "max"]).to_numpy()
        starts = np.concatenate(
            [rng.integers(a, b, int((b - a) * share / length)) for a, b in spans]
        )
        return Intervals(
            starts, starts + 1 + rng.exponential(length, len(starts)).astype(int)
        ).merged()

    def draw(self, seed, causal, spread):
        """Causal variants are e² times as common in `planted`, and the rest is null."""
        rng = np.random.default_rng(seed)
        items = [Annotation(f"null {n}", self.runs(rng, *it)) for n, it in enumerate(2 * NULL_RUNS)]
        items.append(Annotation("planted", self.runs(rng, 20_000, 0.05)))
        chances = np.exp(2.0 * design_at(items[-1:], self._site).column("planted"))
        effects = np.zeros(len(chances), np.float32)
        effects[rng.choice(len(chances), causal, p=chances / chances.sum())] = rng.normal(
            0, spread, causal
        )
        z = np.concatenate(
            [
                (rows := self._rows[a:b])
                @ (effects[a:b] @ rows + rng.standard_normal(rows.shape[1], "f4"))
                for a, b in pairwise(self._cuts)
            ]
        )
        statistics = Gwas(
            self._variants.assign(neg_log10_p=neg_log10_p_of(z.astype(float))), "hg19"
        )
        return statistics, Annotations(items, "hg19")

    def results(self, seeds, architecture, with_panel=True, **settings):
        panel = self.panel if with_panel else None
        studies = (self.draw(seed, *architecture) for seed in seeds)
        return pd.concat([enrichment.enrich(*it, panel, **settings).table for it in studies])


def calibration(studies):
    real = RealLd(gwas.panel(data.DENSE, build="hg19"), every=3)
    show("trait", "settings", "null tests", "p <= 0.05", "0.01", "0.001", "mean z of the planted")
    for name, architecture in ARCHITECTURES.items():
        for label, settings in {
            "default": {},
            "no panel": {"with_panel": False},
            "by p": {"pruning": "by-p"},
            "independent errors": {"errors": "independent"},
        }.items():
            table = real.results(range(studies), architecture, **settings)
            planted = table["annotation"] == "planted"
            shares = [f"{(table['p'][~planted] <= it).mean():.1%}" for it in (0.05, 0.01, 0.001)]
            show(name, label, (~planted).sum(), *shares, table["z"][planted].mean())
    signals = [enrichment.enrich(*real.draw(seed, 0, 1)).summary for seed in range(2 * studies)]
    show("null traits with a signal", pd.concat(signals)["signal"].sum(), "of", len(signals))


def real_annotations():
    folder = data.DATA / "annotations"
    peaks = [it for it in sorted(folder.glob("*_h3k27ac/*")) if "hg38" not in it.name]
    sources = {"dbSUPER": data.DBSUPER, "peaks": [*peaks, folder / "blood_atac"]}
    return {
        name: enrichment.annotations(paths, build="hg19", baseline=folder / "baseline")
        for name, paths in sources.items()
    }


def real_traits():
    sources = real_annotations()
    table = enrichment.annotations(build="hg19", baseline=data.DATA / "annotations" / "polyfun")
    for trait, (name, reading) in TRAITS.items():
        statistics = gwas.harmonise(data.GWAS / "genomewide" / name, **{"build": "hg19", **reading})
        for source, annotations in sources.items():
            more = table.items if name.startswith("polyfun") else []  # it also has the positions
            try:
                result = enrichment.enrich(
                    statistics, Annotations(annotations.items + more, "hg19")
                )
            except InputError as error:
                show(trait, source, error)
                continue
            best = result.table[result.table["group"] != "baseline"].head(3).itertuples()
            show(trait, source, *(f"{it.annotation} ({it.z:.1f}, {it.q:.2g})" for it in best))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100, help="for each trait and setting")
    studies = parser.parse_args().studies
    real_traits()
    if studies:
        calibration(studies)


if __name__ == "__main__":
    main()
