"""Loci, their genes, and what traits share."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.special import expit

from cisgraph import InputError, enrichment, plot_comparison
from cisgraph.analysis.nearest import territories, with_genes

from . import literal, studies


@pytest.fixture
def genes(write):
    return write("genes.bed", "".join(f"1\t{n}000000\t{n}020000\tG{n}\n" for n in range(1, 99)))


def test_ppa_and_loci_are_their_literal_twins(genes, write):
    study = studies.simulate([2, 0, 0.5], size=40_000, rate=0.002, alpha=0.1, measures=1)
    weights = enrichment.enrich(study.gwas, study.annotations).table
    blocks = write("blocks.bed", "chr1 0 50000000\n")
    found = enrichment.loci(study.gwas, genes, study.annotations, weights, blocks=blocks)

    offsets = study.x @ weights.set_index("annotation")["weight"][study.names].to_numpy()

    def loss(parameters):
        both = np.r_[parameters[0], 1, parameters[1]]
        return -literal.objective(both, offsets[:, None], study.p)

    intercept, alpha = optimize.minimize(loss, [-6, 0.1], method="Nelder-Mead", tol=1e-8).x
    ppa = literal.ppa(expit(intercept + offsets), study.p, alpha)
    assert found.variants["ppa"].to_numpy() == pytest.approx(ppa, abs=1e-4)
    position = study.gwas.column("position")
    leads = (ppa > 0.6) & (study.p < 1e-5)
    table = found.table.sort_values("start")
    assert table[["start", "end"]].to_numpy().tolist() == literal.merged_windows(
        position[leads], 100_000
    )
    for locus in table.itertuples():
        inside = np.flatnonzero(leads & (position > locus.start) & (position <= locus.end))
        best = inside[np.argmax((offsets + (alpha - 1) * np.log(study.p))[inside])]
        assert (locus.lead, locus.leads) == (f"rs{best + 1}", len(inside))
        assert pd.notna(locus.block) == (locus.position <= 50_000_000)


def test_ppa_is_calibrated(genes):
    rng = np.random.default_rng(0)
    x = (rng.random((45_000, 1)) < 0.2).astype(float)
    is_risk = rng.random(len(x)) < expit(-3 + 2 * x[:, 0])
    study = studies.study(x, rng.random(len(x)) ** np.where(is_risk, 5, 1))
    weights = enrichment.enrich(study.gwas, study.annotations).sparse
    ppa = enrichment.loci(study.gwas, genes, study.annotations, weights).variants["ppa"]
    bins = (
        pd.DataFrame({"ppa": ppa, "truth": is_risk}).groupby(np.floor(ppa * 5).clip(upper=4)).mean()
    )
    assert bins["truth"].tolist() == pytest.approx(bins["ppa"].tolist(), abs=0.04)


def test_a_trait_with_no_signal_has_no_loci(genes):
    assert enrichment.loci(studies.simulate([0], rate=1e-9).gwas, genes).table.empty


def test_loci_of_the_mhc_go_unless_they_are_kept(genes):
    study = studies.simulate([0], size=20_000, rate=1e-9)
    variants = study.gwas.variants
    variants["chromosome"] = variants["chromosome"].cat.rename_categories({"1": "6", "6": "1"})
    variants["chromosome"] = variants["chromosome"].cat.set_categories(studies.CHROMOSOMES)
    variants.loc[[5_000, 14_200], "neg_log10_p"] = 400, 500  # the second is 78 kb before it
    for keep, leads in [(False, ["rs5001"]), (True, ["rs14201", "rs5001"])]:
        table = enrichment.loci(study.gwas, genes, keep_mhc=keep).table
        assert (table["lead"].tolist(), table["gene"].isna().all()) == (leads, True)


@given(st.integers(0, 10**6), st.integers(1, 12))
def test_the_nearest_gene_is_its_literal_twin(seed, count):
    rng = np.random.default_rng(seed)
    starts = rng.choice(300, count, replace=False)
    table = pd.DataFrame(
        {"chromosome": "2", "start": starts, "end": starts + rng.integers(1, 90, count)}
    )
    table = table.assign(symbol=[f"G{n}" for n in range(count)], strand=rng.choice([*"+-"], count))
    places = pd.DataFrame({"chromosome": "2", "position": np.arange(1, 400, 3)})
    found = with_genes(places, table)
    expected = [literal.nearest(position, table) for position in places["position"]]
    assert [*zip(found["gene"], found["distance"], strict=True)] == expected


def loci_of(trait, *starts):
    rows = pd.DataFrame({"trait": trait, "chromosome": "1", "start": starts, "ppa": 0.9})
    return rows.assign(end=rows["start"] + 200_000, gene=[f"G{it // 10**6}" for it in starts])


def test_traits_are_compared_by_enrichment_and_by_blocks(write):
    rng = np.random.default_rng(0)
    z = pd.DataFrame(
        np.repeat(rng.normal(size=(20, 2)), 2, 1) + rng.normal(0, 0.3, (20, 4)), columns=[*"acbd"]
    )
    weights = z.reset_index(names="annotation").melt("annotation", var_name="trait", value_name="z")
    weights = pd.concat(
        [
            weights.assign(group=""),
            weights.assign(group="baseline", annotation=99, z=50).drop_duplicates(),
        ]
    )
    loci = [
        loci_of("a", 1_000_000, 5_000_000),
        loci_of("b", 1_150_000, 9_000_000),
        loci_of("c", 5_200_000),
    ]
    blocks = write("blocks.bed", "".join(f"1\t{n}000000\t{n + 1}000000\n" for n in range(1, 11)))
    result = enrichment.compare_traits(weights, loci, blocks=blocks, clusters=2)
    pairs = result.pairs.set_index(["trait", "other"])
    assert pairs["enrichment"]["a", "c"] == pytest.approx(z["a"].corr(z["c"]))
    by_block = np.corrcoef(np.isin(range(1, 11), [1, 5]), np.isin(range(1, 11), [1, 9]))[0, 1]
    assert (pairs["blocks"]["a", "b"], np.isnan(pairs["blocks"]["a", "d"])) == (
        pytest.approx(by_block),
        True,
    )
    assert sorted("".join(sorted(it)) for _, it in result.clusters.groupby("cluster")["trait"]) == [
        "ac",
        "bd",
    ]
    assert result.loci[["locus", "traits"]].to_numpy().tolist() == [
        ["chr1:1000000-1350000", "a; b"]
    ]
    assert result.genes[["gene", "traits"]].to_numpy().tolist() == [["G1", "a; b"], ["G5", "a; c"]]
    assert len(plot_comparison(result).axes) == 3
    with pytest.raises(InputError, match="no two traits have loci"):
        enrichment.compare_traits(loci=loci[:1])


@pytest.fixture
def sets(write):
    members = {"first": range(1, 11), "odd": range(1, 60, 2), "tiny": [1, 2], "all": range(1, 81)}
    return write(
        "sets.gmt",
        "".join(
            f"{name}\t\t" + "\t".join(f"G{n}" for n in own) + "\n" for name, own in members.items()
        ),
    )


def test_overlaps_are_fishers_test_in_the_stated_background(genes, sets, write):
    chosen = write("chosen.txt", "g1\nG2\nG3\nG4\nG70\nG90\n")
    half = write("half.txt", "\n".join(f"G{n}" for n in range(1, 41)))
    for background, size, tested in [(None, 80, 5), (half, 40, 4)]:
        table = enrichment.gene_sets(chosen, genes=genes, sets=sets, background=background)
        best = table.iloc[0]
        assert (best["set"], best["genes"], best["background"]) == ("first", "G1 G2 G3 G4", size)
        counts = [[4, tested - 4], [6, size - 10 - tested + 4]]
        assert best["p"] == pytest.approx(stats.fisher_exact(counts, alternative="greater").pvalue)
        assert {*table["set"]} == {"first", "odd", "all"}


def test_genes_near_random_places_are_not_enriched_for_being_long(write):
    rng = np.random.default_rng(0)
    lengths = np.exp(rng.normal(10, 1.3, 1_500)).astype(int) + 1
    table = pd.DataFrame({"chromosome": "1", "end": np.cumsum(lengths + 10_000), "strand": "+"})
    table = table.assign(start=table["end"] - lengths, symbol=[f"G{n}" for n in table.index])
    assert territories(table)[1:-1].tolist() == pytest.approx(lengths[1:-1] + 10_000, abs=2_001)
    path = write(
        "genes.bed",
        table[["chromosome", "start", "end", "symbol"]].to_csv(index=False, header=False),
    )
    is_long = lengths > np.quantile(lengths, 0.8)
    gmt = write(
        "a.gmt",
        "".join(
            f"{name}\t\t" + "\t".join(own) + "\n"
            for name, own in [("long", table["symbol"][is_long]), ("all", table["symbol"])]
        ),
    )
    pli = write(
        "pli.tsv",
        pd.DataFrame(
            {"gene": table["symbol"], "pLI": 0.5 * is_long + rng.random(1_500) / 2}
        ).to_csv(index=False),
    )
    places = pd.DataFrame(
        {"chromosome": "1", "position": rng.integers(1, table["end"].max(), 2_000)}
    )
    loci = with_genes(places, table).assign(trait=np.arange(2_000) // 20).astype({"trait": str})
    overlaps = enrichment.gene_sets(loci=loci, genes=path, sets=gmt).query("set == 'long'")
    for tests in (overlaps, enrichment.gene_sets(loci=loci, genes=path, constraint=pli)):
        assert (tests["p"] <= 0.05).mean() > 0.5
        assert (tests["p_territory"] <= 0.05).mean() <= 0.08


def test_constraint_of_shared_genes_is_held_to_draws_of_their_number(genes, write):
    scores = np.random.default_rng(0).random(98).round(3)
    pli = write("pli.csv", "gene,pLI\n" + "".join(f"G{n},{it}\n" for n, it in enumerate(scores, 1)))
    top = 10**6 * (1 + np.argsort(-scores))
    loci = [loci_of("a", *top[:8]), loci_of("b", *top[:8], *top[40:70])]
    table = enrichment.gene_sets(loci=loci, genes=genes, constraint=pli, pleiotropic=True)
    assert table[["list", "scored", "size"]].to_numpy().tolist() == [
        ["pleiotropic", 8, 8],
        ["other", 30, 8],
    ]
    exact = (table["mean"] - scores.mean()) / (scores.std() / np.sqrt(8))
    assert table["z"].tolist() == pytest.approx(exact.tolist(), abs=0.1)
    assert (table["p"][0] < 0.001, table["p"][1] > 0.3) == (True, True)
