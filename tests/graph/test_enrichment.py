"""Annotations, enrichments and loci in the graph."""

import pytest
from pandas.testing import assert_frame_equal

from cisgraph import GraphError, InputError, enrichment, gwas

from .census import census

TRAIT = 'Crohn\'s <b>"x"</b>'


@pytest.fixture
def ready(kb, small_study):
    kb.load_genes(small_study / "genes.bed", build="hg19")
    kb.load_gwas(small_study / "gwas.tsv.gz", trait=TRAIT, build="hg19")
    kb.load_annotations(
        small_study / "annotations", build="hg19", groups=small_study / "clusters.tsv"
    )
    return kb


def test_stored_results_are_those_of_the_files(ready, small_study, tmp_path):
    statistics = gwas.harmonise(small_study / "gwas.tsv.gz", build="hg19")
    table = statistics.variants[["chromosome", "position"]].assign(odd=lambda it: it.index % 2)
    table.assign(wave=table.index % 7).to_parquet(tmp_path / "table.parquet")
    stated = {"baseline": tmp_path / "table.parquet", "groups": small_study / "clusters.tsv"}
    annotations = enrichment.annotations(small_study / "annotations", build="hg19", **stated)
    outcomes = ready.load_annotations(small_study / "annotations", build="hg19", **stated)[
        "outcome"
    ]
    assert outcomes.tolist() == ["loaded"] * 2 + ["unchanged"] * 4
    ready.load_panel(small_study / "panel", build="hg19")
    ready.load_blocks(small_study / "blocks.bed", build="hg19")

    panel = gwas.panel(small_study / "panel", build="hg19")
    expected, result = (
        enrichment.enrich(statistics, annotations, panel, trait=TRAIT),
        ready.enrich(),
    )
    for name in ("table", "groups", "sparse", "path", "summary"):
        for found in (result, ready.enrichment(TRAIT)):
            assert_frame_equal(getattr(found, name), getattr(expected, name), rtol=1e-4)
    edges = ready.cypher("MATCH ()-[r:ENRICHED_IN]->(a) RETURN a.name AS name, r.z AS z")
    both = expected.groups.set_index("annotation")["z"].to_dict()
    both |= expected.table.set_index("annotation")["z"].to_dict()
    assert dict(edges.to_numpy()) == pytest.approx(both, rel=1e-4)

    files = {"blocks": small_study / "blocks.bed", "trait": TRAIT}
    loci = enrichment.loci(
        statistics, small_study / "genes.bed", annotations, expected.sparse, **files
    )
    found = ready.loci()
    assert len(loci.table) > 5
    for table in (found.table, ready.list_loci().drop(columns="stale")):
        assert_frame_equal(table, loci.table, check_dtype=False, rtol=1e-4)
    assert_frame_equal(ready.table(found.run, "variants_1"), found.variants)


def test_an_annotation_is_tied_to_the_tissue_of_its_name_unless_told_otherwise(loaded, write):
    peaks = [write(f"{name}.bed", "1\t0\t2000\n") for name in ("Liver", "lung")]

    def ties(**stated):
        loaded.load_annotations(peaks, build="hg19", **stated)
        return loaded.list_annotations().dropna(subset="tissue")[["annotation", "tissue"]].values

    assert ties().tolist() == [["Liver", "liver"]]
    assert ties(tissue="skin").tolist() == [["Liver", "skin"], ["lung", "skin"]]


def test_results_go_stale_with_their_inputs_and_are_then_not_used(ready, small_study, write):
    def stale_after(change):
        ready.enrich(annotation="digestive")
        ready.loci()
        change()
        flags = """
            MATCH (t:Trait {name: $name})-[r:ENRICHED_IN]->()
            RETURN DISTINCT t.enrichment_stale, r.stale, t.loci_stale
        """
        return ready.cypher(flags, {"name": TRAIT}).to_numpy().tolist()

    stroke, peaks = small_study / "stroke.tsv.gz", write("liver.bed", "1\t0\t2000000\n")
    assert stale_after(lambda: ready.enrich(annotation="digestive")) == [[False] * 3]
    assert stale_after(lambda: ready.remove(annotation="brain")) == [[False] * 3]
    assert stale_after(lambda: ready.load_gwas(stroke, trait=TRAIT, build="hg19")) == [[True] * 3]
    changed = stale_after(lambda: ready.load_annotations(peaks, build="hg19", group="digestive"))
    assert changed == [[True] * 3]
    for use in (ready.loci, ready.compare_traits, ready.enrichment):
        with pytest.raises(InputError, match="has changed; run `cisgraph enrich` again"):
            use()
    assert len(ready.loci(prior="flat").table)


def test_a_tissues_elements_are_annotations_grouped_by_cluster(ready, small_study):
    ready.load_circuit(small_study / "circuit")
    ready.load_clusters(small_study / "clusters.tsv")
    result = ready.enrich(tissue=["liver", "brain"], flank=4_000)
    assert dict(result.table[["annotation", "group"]].to_numpy()) == {
        **dict.fromkeys(["liver enhancers", "liver promoters"], "digestive"),
        **dict.fromkeys(["brain enhancers", "brain promoters"], "neural"),
        **dict.fromkeys(["enhancers of any tissue", "promoters of any tissue"], "baseline"),
    }
    covered = ready.cypher(
        """
        MATCH (e:Enhancer)-[:ACTIVE_IN]->(:Tissue {name: 'liver'})<-[:MEASURED_IN]-(a)
        WHERE a.name = 'liver enhancers' RETURN e.chromosome AS c, e.start AS start, e.end AS end
        """
    )
    near = (
        ready.gwas(TRAIT)
        .variants.astype({"chromosome": str})
        .merge(covered, left_on="chromosome", right_on="c")
    )
    inside = near.query("start - 4000 < position <= end + 4000")["rs"].nunique()
    assert result.table.set_index("annotation")["variants"]["liver enhancers"] == inside
    ready.remove(tissue="liver")
    assert ready.cypher("MATCH (t:Trait) RETURN t.enrichment_stale").iloc[0, 0]


def test_what_follows_from_loci_goes_with_them(ready, small_study, write):
    before = census(ready)
    ready.load_gwas(small_study / "stroke.tsv.gz", build="hg19")
    ready.enrich()
    genes = {*ready.loci(distance=20_000, max_p=1e-3).table["gene"]}
    assert len(ready.compare_traits().genes) > 1
    tests = ready.gene_sets(TRAIT, sets=small_study / "pathways.gmt")
    assert tests["set"][0] == "liver module"
    assert {"SIMILAR_TO", "OVERLAPS_LOCI_OF"} <= census(ready).keys()

    renamed = (small_study / "genes.bed").read_text().replace("GENE", "NEW")
    ready.load_genes(write("new.bed", renamed), build="hg19")
    assert {*ready.list_loci()["gene"]} == {gene.replace("GENE", "NEW") for gene in genes}
    ready.loci("stroke")
    assert not {"SIMILAR_TO", "OVERLAPS_LOCI_OF", "GeneSet"} & census(ready).keys()

    ready.cypher("MATCH (l:Locus) WITH l LIMIT 1 CREATE (:Note)-[:ABOUT]->(l)", write=True)
    with pytest.raises(GraphError, match="ABOUT relationships"):
        ready.remove(trait=[TRAIT, "stroke"])
    ready.cypher("MATCH (n:Note) DETACH DELETE n", write=True)
    ready.remove(trait=[TRAIT, "stroke"])
    assert census(ready) == {name: it for name, it in before.items() if name != "Trait"}


def test_a_refused_load_of_annotations_changes_nothing(ready, write):
    before, good = census(ready), write("new/a.bed", "1\t0\t5\n")
    for stated, cause in [
        ({"build": "hg38"}, "on hg38, but .* hg19"),
        ({"build": "hg19", "tissue": "liver"}, "unknown tissue"),
        ({"build": "hg19", "baseline": write("b.bed", "1\t5\t5\n")}, "covers no base"),
    ]:
        with pytest.raises(InputError, match=cause):
            ready.load_annotations(good, **stated)
    assert census(ready) == before
