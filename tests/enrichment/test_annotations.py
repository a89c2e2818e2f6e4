"""Files of annotations."""

import numpy as np
import pandas as pd
import pytest

from cisgraph import InputError, enrichment, gwas
from cisgraph.analysis.enrichment.design import design_at


def at(annotations, *positions):
    """Each annotation's values at these places of chromosome 1."""
    design = design_at(annotations.items, np.array(positions))
    return {it.name: design.column(it.name).astype(float).tolist() for it in annotations.items}


@pytest.fixture
def read(write):
    return lambda name, text, **stated: enrichment.annotations(
        write(name, text), build="hg19", **stated
    )


def test_a_region_holds_the_places_after_its_start_up_to_its_end(read):
    text = "track name=x\nchr1\t10\t20\nchr1\t15\t20\nchrUn_1\t0\t99\n"
    assert at(read("peaks.bed", text), 10, 11, 20, 21) == {"peaks": [0, 1, 1, 0]}
    assert at(read("peaks.bed", text, one_based=True), 9, 10, 20, 21) == {"peaks": [0, 1, 1, 0]}


def test_one_table_holds_many_cell_types_and_another_groups_them(read, write):
    text = "chrom, start, stop, cell_name\n1,0,5,CD4+ T\n1,7,9,Liver\n1,20,30,cd4+ t\n1,1,2,Any\n"
    groups = write("groups.csv", "annotation,group\ncd4pos_t,immune\nany,Baseline\nabsent,x\n")
    found = read("cells.csv", text, groups=groups)
    assert {it.name: it.group for it in found.items} == {
        "CD4+ T": "immune",
        "Liver": "",
        "Any": "baseline",
    }
    assert at(found, 3, 8, 25)["CD4+ T"] == [1, 0, 1]
    assert at(read("named.bed", "1\t0\t5\tA\n1\t7\t9\tB\n", by="4"), 3) == {"A": [1], "B": [0]}


def test_tables_of_variants_come_by_chromosome_as_text_or_parquet(tmp_path):
    table = pd.DataFrame(
        {"CHR": [1, 1, 2], "BP": [9, 5, 5], "SNP": ["rs1", "rs2", "rs3"], "CM": 0.1}
    )
    table = table.assign(Coding=[1, 0, 1], Score=[1, 0, 2.5], Remarks="checked")
    table[:2].to_csv(tmp_path / "base.1.annot.gz", sep="\t", index=False)
    table[2:].to_parquet(tmp_path / "base.2.annot.parquet")
    table[["CHR", "BP"]].assign(ANNOT=[0, 1, 1]).to_csv(
        tmp_path / "liver.1.annot", sep=" ", index=False
    )
    (tmp_path / "base.1.l2.M_5_50").write_text("1 2\n")
    found = at(enrichment.annotations(tmp_path, build="hg19"), 5, 9, 2**40 + 5)
    assert found == {"Coding": [0, 1, 1], "Score": [0, 1, 2.5], "liver": [1, 0, 1]}


def test_annotations_are_lifted_on_request(read, write):
    chain = write("a.chain", "chain 1 chr1 248956422 + 100 200 chr1 249250621 + 1100 1200 1\n100\n")
    for name, text in [
        ("a.bed", "1\t110\t120\n1\t190\t250\n"),
        ("a.annot", "CHR BP a\n1 111 1\n1 50 1\n"),
    ]:
        lifted = enrichment.annotations(write(name, text), build="hg38", chain=chain)
        assert (lifted.build, at(lifted, 111, 1110, 1111, 1195)) == ("hg19", {"a": [0, 0, 1, 0]})


def test_a_few_backward_regions_are_left_out_and_counted(read, messages):
    assert at(read("a.bed", "1\t0\t5\n" * 9 + "1\t90\t8\n"), 3, 50) == {"a": [1, 0]}
    assert "end before they start, left out: 1" in messages.text


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.bed", "1\t5\t5\n", "--one-based"),
        ("a.bed", "1\t9\t5\n1\t1\t2\n", "line 1: '5' .* before the start"),
        ("a.bed", "one\t1\t5\n", "is no chromosome"),
        ("a.bed", "17\t83000000\t83000009\n" * 3, "seems to be on hg38"),
        ("a.annot", "Coding\n1\n0\n", "no columns CHR and BP"),
        ("a.annot", "CHR BP Coding\n1 5 NA\n", "is no number"),
        ("a.annot", "CHR BP SNP\n1 5 rs1\n", "a column, with its own name, for each annotation"),
        ("a.parquet", "PAR1", "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(read, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(name, text)


def test_names_and_builds_must_agree(write, read):
    with pytest.raises(InputError, match="two annotations are named 'a'"):
        enrichment.annotations([write(f"{it}/a.bed", "1\t0\t5\n") for it in "xy"], build="hg19")
    rows = range(1, 31)
    path = write("gwas.txt", "chr pos rsid p\n" + "".join(f"1 {n} rs{n} .5\n" for n in rows))
    table = read("t.annot", "CHR BP SNP a\n" + "".join(f"1 {n + 7} rs{n} 1\n" for n in rows))
    for build, cause in [("hg38", "on hg38, but the annotations"), ("hg19", "different builds")]:
        with pytest.raises(InputError, match=cause):
            enrichment.enrich(gwas.harmonise(path, build=build), table)
