"""Fine-mapped variants in the graph."""

import pytest
from pandas.testing import assert_frame_equal

from cisgraph import InputError, finemap

from .census import census

TRAIT = 'Crohn\'s <b>"x"</b>'
TIES = """
    MATCH (v:Variant)-[r:LIES_IN|HAS_ANNOTATION|NEAREST_GENE]->(other)
    RETURN v.id AS variant, type(r) AS tie, coalesce(other.symbol, other.name, other.id) AS name
    ORDER BY variant, tie, name
"""


@pytest.fixture
def ready(kb, small_study):
    kb.load_gwas(small_study / "gwas.tsv.gz", trait=TRAIT, build="hg19")
    kb.load_panel(small_study / "panel", build="hg19")
    return kb


def test_stored_results_are_those_of_the_files(ready, small_study):
    expected, result = finemap.from_gwas({TRAIT: ready.gwas(TRAIT)}, ready.panel()), ready.finemap()
    for found in (result, ready.finemapping(TRAIT)):
        assert_frame_equal(found.table, expected.table)
    stored = ready.cypher(
        """
        MATCH (t:Trait)-[:HAS_LOCUS]->()-[r:HAS_VARIANT]->(v)-[:FINE_MAPPED_FOR]->(t)
        RETURN v.name, r.pip
        """
    )
    kept = expected.table.query("pip >= 0.01 or credible_set > 0")
    assert len(kept) > 5
    assert dict(stored.to_numpy()) == dict(kept[["variant", "pip"]].to_numpy())

    both = ready.finemap(TRAIT, ancestries={TRAIT: "panel"})
    assert both.table["pip"].gt(0.9).sum() > expected.table["pip"].gt(0.9).sum()
    ready.load_gwas(small_study / "stroke.tsv.gz", trait=TRAIT, build="hg19")
    assert ready.cypher("MATCH (t:Trait) RETURN t.finemap_stale").iloc[0, 0]
    with pytest.raises(InputError, match="run `cisgraph finemap` again"):
        ready.finemapping()
    ready.remove(trait=TRAIT)
    assert census(ready).keys() == {"Panel", "Cisgraph"}


def test_variants_are_tied_to_what_was_loaded_before_or_after(ready, small_study, write):
    lead = ready.finemap().table.nlargest(1, "pip").iloc[0]
    chromosome, place = f"chr{lead['chromosome']}", lead["position"]
    spans = [f"{chromosome}:{place - 1}-{place}", f"{chromosome}:{place}-{place + 9}"]
    links = write("links.tsv", "enhancer\tgene\n" + "".join(f"{it}\tGENE1\n" for it in spans))
    ready.load_genes(small_study / "genes.bed", build="hg19")
    ready.load_links(links, build="hg19", tissue="liver")
    ready.load_annotations(small_study / "annotations", build="hg19")
    after = ready.cypher(TIES)
    assert after.query("tie == 'LIES_IN'")["name"].tolist() == spans[:1]
    assert after.query("tie == 'NEAREST_GENE'")["variant"].is_unique
    assert "liver" in {*after["name"]}
    ready.finemap(prior="flat")
    assert_frame_equal(ready.cypher(TIES), after)
    ready.remove(tissue="liver", annotation="liver")
    assert not {"LIES_IN", "Element:Enhancer"} & census(ready).keys()


def test_loci_and_enrichment_feed_it_and_it_outlives_new_loci(ready, small_study):
    ready.load_genes(small_study / "genes.bed", build="hg19")
    ready.load_annotations(small_study / "annotations", build="hg19")
    ready.enrich()
    loci = ready.loci(distance=30_000).table
    result = ready.finemap(iterations=50)
    assert {*result.loci["locus"]} == {*loci["locus"]}
    assert result.parameters["name"][0] == "liver"
    marked = result.table["annotations"] == "liver"
    assert result.table["pip"][~marked].sum() < result.table["pip_flat"][~marked].sum()
    variants = census(ready)["HAS_VARIANT"]
    assert len(ready.loci(distance=20_000).table) == len(ready.list_loci())
    assert census(ready)["HAS_VARIANT"] == variants
