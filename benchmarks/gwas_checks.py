"""Gene scores, imputation and pruning on real LD: calibration, recovery and PLINK's answer."""

import argparse
import hashlib
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from cisgraph import gwas
from cisgraph.analysis.connectivity.options import ConnectivityOptions
from cisgraph.analysis.connectivity.tissues import rank_tissues
from cisgraph.analysis.gene_scores.options import ScoreOptions
from cisgraph.analysis.gwas.genotypes import minor_frequencies, standardised
from cisgraph.analysis.gwas.matching import aligned, match
from cisgraph.analysis.gwas.variants import Gwas, sites
from cisgraph.analysis.normal import neg_log10_p_of
from cisgraph.loader.files.networks import Layout
from cisgraph.tally import Tally
from cisgraph.workflows.circuits.opening import open_networks
from cisgraph.workflows.gwas.scoring import read_pathways, score
from cisgraph.workflows.reading import read_gene_table

from . import data
from .measure import scratch, show

QUALITIES = [0, 0.4, 0.6, 0.8, 0.9, 0.95, 1]


class NullStudies:
    """GWAS of a random phenotype in the panel's own samples, at its common variants."""

    def __init__(self, panel, every=1):
        packed = panel.genotypes(np.arange(len(panel)))
        rows = np.flatnonzero(minor_frequencies(packed) > 0.05)[::every]
        self.panel, self._rows = panel, standardised(packed[rows], panel.samples)
        self._variants = panel.variants.drop(columns="row").take(rows).reset_index(drop=True)
        genes = read_gene_table(data.GENES, (), {}).coordinates
        self.genes = genes[genes["chromosome"].isin(self._variants["chromosome"].unique())]

    def draw(self, seed):
        phenotype = np.random.default_rng(seed).standard_normal(self.panel.samples, np.float32)
        strength = neg_log10_p_of((self._rows @ phenotype).astype(float))
        return Gwas(self._variants.assign(neg_log10_p=strength), "hg19")

    def scores(self, seed, statistic="sum", pathways=None, genes=None):
        genes, options = self.genes if genes is None else genes, ScoreOptions(statistic, seed=seed)
        return score(self.draw(seed), self.panel, genes, pathways or {}, options, None)


def masked_imputation(statistics, panel, seed=0):
    """By range of each quality: the masked variants, and their correlation with the truth."""
    whole = aligned(statistics, panel, match(statistics, panel, Tally(), signed=True))
    masked = np.random.default_rng(seed).random(len(whole)) < 0.1
    imputed = gwas.impute(whole.keep(~masked, "masking"), panel, min_r2=0)
    truth, found = (it.variants.assign(z=it.z()) for it in (whole, imputed))
    keys = ["position", "effect_allele", "other_allele"]
    both = found.query("r2pred < 1").merge(truth[masked], on=keys, suffixes=("", "_true"))
    return {
        quality: both.groupby(pd.cut(both[quality], QUALITIES, include_lowest=True)).apply(
            lambda it: pd.Series({"count": len(it), "r": it["z"].corr(it["z_true"])})
        )
        for quality in ("r2pred", "r2_held_out")
    }


def null_connectivity(tables, genes, tissues, **settings):
    """The result for each table of gene scores in each of these real networks."""
    names = read_gene_table(data.GENES, (), {}).names
    scores = {f"null {n}": it.set_index("gene")["neg_log10_p"] for n, it in enumerate(tables)}
    with open_networks([*map(data.network_file, tissues)], names, Layout(), None) as opened:
        return rank_tissues(opened.networks, scores, genes, ConnectivityOptions(**settings)).table


def for_clumping(statistics, panel):
    """The matched rows with ranks for p, since PLINK visits tied variants in no stated order."""
    found = match(statistics, panel, Tally(), signed=False)
    found = found[~pd.Series(sites(panel.variants)[found.panel_rows]).duplicated(False).to_numpy()]
    kept = statistics.keep(found.rows, "matching")
    ranks = stats.rankdata(-kept.column("neg_log10_p"), "ordinal")
    variants = kept.variants.assign(neg_log10_p=-np.log10(ranks / len(ranks)))
    return replace(kept, variants=variants), panel.variants["row"].to_numpy()[found.panel_rows]


def digest(positions):
    return hashlib.sha256(np.sort(positions).astype("<i8").tobytes()).hexdigest()[:16]


def plink_arguments(folder, statistics, rows):
    names = pd.read_table(f"{data.DENSE_22}.bim", header=None)[1].to_numpy()[rows]
    table = pd.DataFrame({"SNP": names, "P": 10 ** -statistics.column("neg_log10_p")})
    table.to_csv(folder / "p.tsv", sep="\t", index=False)
    return [
        *(shutil.which("plink1.9"), "--bfile", data.DENSE_22, "--clump", folder / "p.tsv"),
        *("--clump-p1", "1", "--clump-p2", "1", "--clump-r2", "0.6", "--clump-kb", "100"),
        *("--memory", "2000", "--out", folder / "plink"),
    ]


def calibration(studies):
    """On every third common SNP of chromosomes 21 and 22, and every fourth network."""
    nulls = NullStudies(gwas.panel(data.DENSE, build="hg19"), every=3)
    pathways = read_pathways(data.REACTOME, read_gene_table(data.GENES, (), {}).names, {})
    tissues = [path.name.removesuffix(".txt.gz") for path in sorted(data.NETWORKS.glob("*.txt.gz"))]
    show("null p of", "tests", "up to 0.5", "0.05", "its error", "0.01", "0.001")
    for statistic, count in [("sum", studies), ("max", studies // 2)]:
        results = [
            nulls.scores(it, statistic, None if it % 10 else pathways) for it in range(count)
        ]
        tables = [result.table for result in results]
        tested = null_connectivity(tables, nulls.genes, tissues[::4])
        for name, each in {
            "genes": tables,
            "pathways": [result.pathways for result in results[::10]],
            "tissues": [rows for _, rows in tested.groupby("trait")],
        }.items():
            p, error = pd.concat(each)["p"], stats.sem([(it["p"] <= 0.05).mean() for it in each])
            shares = [(p <= level).mean() for level in (0.5, 0.05, 0.01, 0.001)]
            cells = [f"{it:.2%}" for it in (*shares[:2], error, *shares[2:])]
            show(f"{name}, {statistic}", len(p), *cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--studies", type=int, default=400, help="null GWAS; half as many for the max"
    )
    studies = parser.parse_args().studies
    statistics = gwas.harmonise(data.ATRIAL_FIBRILLATION, build="hg19")
    panel = gwas.panel(data.DENSE_22, build="hg19")
    print(*masked_imputation(statistics, panel).values(), sep="\n")
    ranked, rows = for_clumping(statistics, panel)
    ours = gwas.prune(ranked, panel).column("position")
    show("leads", len(ours), "of", len(ranked), digest(ours))
    if shutil.which("plink1.9"):
        with scratch() as folder:
            subprocess.run(plink_arguments(folder, ranked, rows), check=True, capture_output=True)
            theirs = pd.read_table(folder / "plink.clumped", sep=r"\s+")["BP"].to_numpy()
        show("PLINK's", len(theirs), "differing", len(np.setxor1d(ours, theirs)), digest(theirs))
    calibration(studies)


if __name__ == "__main__":
    main()
