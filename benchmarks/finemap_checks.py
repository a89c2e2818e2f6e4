"""Fine-mapping on loci with known answers, beside susieR where R has it; and on real loci."""

import argparse
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd

from cisgraph import finemap, gwas
from cisgraph.analysis.finemap.options import FinemapOptions
from cisgraph.analysis.finemap.sharing import SHARING_ODDS
from cisgraph.analysis.gwas.genotypes import minor_frequencies, standardised
from cisgraph.tally import Tally
from cisgraph.workflows.finemap.ready import locus_of
from cisgraph.workflows.finemap.running import map_trait

from . import data, susie
from .measure import scratch, show
from .simulated_loci import Loci

BINS = [0, 0.01, 0.1, 0.5, 0.9, 1]
VCFS = data.LD / "1000g_vcf"
# The known variant, the statistics, how they are read, and the block of the panel.
KNOWN = {
    "FTO": ("rs1421085", "gwas/loci/fto_locus.tsv.gz", {"build": "hg19"}, "chr16_53382572"),
    "IL23R": (
        "rs11209026",
        "gwas/genomewide/crohns_ukbb_hg38.tsv.gz",
        {"build": "hg38", "chain": data.HG38_TO_HG19},
        "chr1_66939404",
    ),
    "G6PC2": ("rs560887", "formats/METAANALYSIS1.TBL", {}, "chr2_167355970"),
    "GCK": ("rs1799884", "formats/METAANALYSIS1.TBL", {}, "chr7_43159074"),
    "MTNR1B": ("rs10830963", "formats/METAANALYSIS1.TBL", {}, "chr11_92077144"),
    "HP": ("rs2000999", "gwas/loci/ldl_ukb_chr16_HP.tsv", {}, "chr16_71054028"),
}


def ours(loci, other=False, annotated=False, **settings):
    """Each locus's PIPs and numbers of credible sets, and HMC's parameters."""
    given = (
        locus_of(
            str(n),
            it.z,
            it.other_ld if other else it.ld,
            pd.DataFrame(it.annotations) if annotated else None,
            None,
        )
        for n, it in enumerate(loci)
    )
    mapped = map_trait("simulated", given, None, FinemapOptions(**settings), None, Tally())
    groups = mapped.table.groupby("locus", sort=False)
    return [
        susie.Fit(0, it["pip"].to_numpy(), it["credible_set"].to_numpy()) for _, it in groups
    ], mapped.parameters


def variants_of(loci, fits):
    tables = [
        pd.DataFrame(
            {
                "locus": n,
                "pip": fit.pip,
                "set": fit.sets,
                "causal": np.isin(np.arange(len(it.z)), it.causal),
            }
        )
        for n, (it, fit) in enumerate(zip(loci, fits, strict=True))
    ]
    return pd.concat(tables, ignore_index=True)


def scores(variants):
    sets = variants[variants["set"] > 0].groupby(["locus", "set"])["causal"]
    sure, causal = variants[variants["pip"] > 0.9], variants[variants["causal"]]
    return {
        "sets": sets.ngroups,
        "coverage": sets.any().mean(),
        "median size": sets.size().median(),
        "mean size": sets.size().mean(),
        "recall": (causal["pip"] > 0.5).mean(),
        "in a set": (causal["set"] > 0).mean(),
        "true over 0.9": sure["causal"].sum(),
        "false over 0.9": (~sure["causal"]).sum(),
    }


def size_ratio(first, second):
    """The sizes of the sets around the causal variants that both have in a set."""
    both = first["causal"] & (first["set"] > 0) & (second["set"] > 0)
    sizes = [it.groupby(["locus", "set"])["pip"].transform("size")[both] for it in (first, second)]
    return sizes[0].mean() / sizes[1].mean()


def calibration(variants):
    bins = pd.cut(variants["pip"], BINS, include_lowest=True)
    return variants.groupby(bins).agg(
        count=("pip", "size"), pip=("pip", "mean"), causal=("causal", "mean")
    )


def simulated(count):
    source, rows = Loci(gwas.panel(data.DENSE_22, build="hg19")), {}
    plain = [source.draw(seed) for seed in range(count)]
    marked = [source.draw(seed, annotated=True) for seed in range(count)]
    for name, loci, settings in [
        ("exact LD", plain, {}),
        ("other LD", plain, {"other": True}),
        ("annotations", marked, {"annotated": True, "iterations": 100}),
    ]:
        fits, parameters = ours(loci, **settings)
        rows[name, "cisgraph"] = scores(variants := variants_of(loci, fits))
        weights = parameters[parameters["parameter"] == "weight"].to_string()
        print(name, calibration(variants), weights, sep="\n")
        pairs = [(it.z, it.other_ld if "other" in settings else it.ld) for it in loci]
        # susieR's 95% sets cover less, so its sizes are also taken at 99%.
        for coverage in (0.95, 0.99) if susie.is_installed() else ():
            theirs = variants_of(loci, susie.fits(pairs, coverage))
            rows[name, f"susieR {coverage}"] = scores(theirs) | {
                "size ratio": size_ratio(variants, theirs)
            }
    for name, settings in [
        ("KRLS", {"krls": True}),
        ("|r| > 0.2", {"min_r": 0.2}),
        ("default", {}),
    ]:
        rows["a fifth of the loci", name] = scores(
            variants_of(plain[::5], ours(plain[::5], **settings)[0])
        )
    print(pd.DataFrame(rows).T.round(3).to_string())
    print(sharing(source, count))


def sharing(source, count, size=300):
    """By probability, how often two signals are one variant. Pairs follow coloc's prior."""
    rng, rows = np.random.default_rng(0), []
    for seed in range(count):
        first = source.draw(seed, size, causal=1)
        is_shared = rng.random() < SHARING_ODDS / (SHARING_ODDS + size - 1)
        causal = (first.causal[0] + (0 if is_shared else rng.integers(1, size))) % size
        values, vectors = np.linalg.eigh(first.ld.astype(float))
        z = rng.uniform(5, 7) * first.ld[causal] + vectors @ (
            np.sqrt(values.clip(0)) * rng.normal(size=size)
        )
        result = finemap.from_arrays({"a": first.z, "b": z}, first.ld)
        if result.sets["trait"].nunique() == 2:
            rows.append((result.shared["probability"].to_numpy(float).max(initial=0), is_shared))
    table = pd.DataFrame(rows, columns=["probability", "shared"])
    groups = table.groupby(
        pd.cut(table["probability"], [0, 0.1, 0.5, 0.95, 0.99, 1], include_lowest=True)
    )
    return groups.mean().assign(count=groups.size())


def ancestries(count, size=300):
    """One causal variant with |z| of 5 to 7 in each ancestry, at the CTLA4 and TYK2 loci."""
    table, found = next(VCFS.glob("*.panel")), {"European": [], "East Asian": [], "both": []}
    for gene in ("CTLA4", "TYK2"):
        path = VCFS / f"1KGP_hg19_{gene}_1MB.vcf.gz"
        panels = [gwas.panel(path, samples=table, population=it) for it in ("EUR", "EAS")]
        packed = [panel.genotypes(np.arange(len(panel))) for panel in panels]
        common = np.min([*map(minor_frequencies, packed)], axis=0) > 0.01
        rows = [
            standardised(it[common], panel.samples)
            for it, panel in zip(packed, panels, strict=True)
        ]
        for seed in range(count // 2):
            rng = np.random.default_rng(seed)
            first, causal = rng.integers(common.sum() - size), rng.integers(size)
            own = [it[first : first + size] for it in rows]
            z = np.array(
                [it @ (rng.uniform(5, 7) * it[causal] + rng.normal(size=it.shape[1])) for it in own]
            )
            ld = np.array([it @ it.T for it in own])
            for name, chosen in zip(found, (0, 1, slice(2)), strict=True):
                result = finemap.from_arrays(z[chosen], ld[chosen]).table
                marks = {"locus": f"{gene}{seed}", "causal": result.index == causal}
                found[name].append(result[["pip"]].assign(set=result["credible_set"], **marks))
    return pd.DataFrame({name: scores(pd.concat(it)) for name, it in found.items()}).T


def rank(name, variant, result):
    table = result.table.sort_values("pip", ascending=False, ignore_index=True)
    for row in table[table["variant"] == variant].itertuples():
        by_p = (table["neg_log10_p"] > row.neg_log10_p).sum() + 1
        show(
            name,
            variant,
            len(table),
            row.Index + 1,
            by_p,
            row.pip,
            row.credible_set,
            len(result.sets),
        )
        return
    show(name, variant, "is not in both the statistics and the panel")


def whole(panel):
    places = panel.variants.astype({"chromosome": str}).groupby("chromosome")["position"]
    return places.agg(start="min", end="max").reset_index().assign(start=lambda it: it["start"] - 1)


def real_loci():
    show("locus", "variant", "variants", "rank by PIP", "by p", "PIP", "its set", "sets")
    statistics = gwas.harmonise(data.GWAS / "loci" / "apoe_dementia_panukbb.tsv", build="hg19")
    panel = gwas.panel(next(VCFS.glob("*APOE*")))
    rank("APOE", "rs429358", finemap.from_gwas(statistics, panel, whole(panel)))
    reading = {
        "columns": {"chromosome": "none", "effect_allele": "ALT"},
        "chain": data.HG38_TO_HG19,
    }
    statistics = gwas.harmonise(
        data.GWAS / "loci" / "ctla4_ra_hg38.tsv.gz", build="hg38", **reading
    )
    panel = gwas.panel(
        next(VCFS.glob("*CTLA4*")), samples=next(VCFS.glob("*.panel")), population="EUR"
    )
    rank(
        "CTLA4",
        "rs3087243",
        finemap.from_gwas(replace(statistics, forward_strand=True), panel, whole(panel)),
    )
    blocks = data.LD / "1000g_eur_hm3_blocks"
    for name, (variant, path, reading, block) in KNOWN.items() if shutil.which("plink1.9") else ():
        with scratch() as folder:
            sources = [
                "--gen",
                next(blocks.glob(f"{block}_*")),
                "--sample",
                blocks / "FUSION.sample",
            ]
            command = [
                "plink1.9",
                *sources,
                "--memory",
                "2000",
                "--make-bed",
                "--out",
                folder / "panel",
            ]
            subprocess.run(command, check=True, capture_output=True)
            panel = gwas.panel(folder / "panel", build="hg19")
            statistics = gwas.harmonise(data.DATA / path, forward_strand=True, **reading)
            rank(name, variant, finemap.from_gwas(statistics, panel, whole(panel)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loci", type=int, default=500, help="in each simulation")
    count = parser.parse_args().loci
    real_loci()
    if count:
        simulated(count)
        print(ancestries(count).round(3).to_string())


if __name__ == "__main__":
    main()
