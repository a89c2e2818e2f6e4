"""The layouts of motifs, transcripts, expression, links and eQTLs."""

import numpy as np
import pandas as pd
import pytest

from cisgraph import InputError
from cisgraph.analysis.circuits.clustering import Clustering, with_terms
from cisgraph.loader.files import groups
from cisgraph.loader.files.activities import shared_samples
from cisgraph.loader.files.matrices import Matrix
from cisgraph.loader.files.sources import read_source
from cisgraph.names import match_loosely
from cisgraph.tally import Tally

from . import read

FIMO = "motif_id\tmotif_alt_id\tsequence_name\tstart\tstop\tstrand\tscore\tp-value\n"
ONE_INSTANCE = {
    "bed.bed": "chr1\t1100\t1110\tSP1\t1\t+\n",
    "no_score.bed": "chr1\t1100\t1110\tSP1\n",
    "fimo.tsv": f"{FIMO}MA0079.3\tSP1\tchr1\t1101\t1110\t+\t12.5\t1e-5\n\n# FIMO: version 5\n",
    "fimo_on_peaks.tsv": f"{FIMO}MA0079.3\tSP1\tchr1:1000-1500\t101\t110\t-\t12.5\t1e-5\n",
    "hocomoco.tsv": f"{FIMO}SP1_HUMAN.H11MO.0.A\t\tchr1\t1101\t1110\t+\t12.5\t1e-5\n",
    "fimo4.txt": "#pattern name\tsequence name\tstart\tstop\tstrand\tscore\n"
    "Sp1\tchr1\t1101\t1110\t+\t9\n",
    "authors.bed": "chr1\t1100\t1110\tSP1_known1_8mer\t0.9\t+\nchr1\t9\t19\tSP1_1_8mer_C1\t0\t+\n",
    "kheradpour.txt": "SP1_known1 chr1 1101 1110 +\n",
}


@pytest.mark.parametrize("name", ONE_INSTANCE)
def test_each_layout_of_motifs_gives_the_same_instance(write, name):
    assert read.motifs(write(name, ONE_INSTANCE[name])) == [("1", 1100, 1110, "SP1", 1)]


def test_match_scores_become_ranks_within_their_motif(write):
    rows = [("A", 20), ("A", -3), ("FOS::JUN", 5)]
    text = "".join(f"1\t{n}00\t{n}10\t{name}\t{score}\n" for n, (name, score) in enumerate(rows, 1))
    found = [row[3:] for row in read.motifs(write("motifs.bed", text))]
    assert found == [("A", 1), ("A", 0.5), ("FOS", 1), ("JUN", 1)]
    with pytest.raises(InputError, match="--motif-scale rank"):
        read.motifs(write("motifs.bed", text), scale="confidence")


def test_a_table_says_which_tfs_share_a_motif(write):
    motifs = write("motifs.bed", "1\t100\t110\tAP1_known2_8mer\t0.2\n1\t200\t210\tX_disc1\t0\n")
    found = read.motifs(motifs, motif_tfs=write("tfs.tsv", "motif\ttf\nAP1_known2\tFOS,JUN\n"))
    assert found == [("1", 100, 110, "FOS", 0.3), ("1", 100, 110, "JUN", 0.3)]


def gtf(*rows):
    return "".join(
        f"chr1\tx\t{kind}\t{a}\t{b}\t.\t{s}\t.\t{rest}\n" for kind, a, b, s, rest in rows
    )


T1, T2 = 'gene_name "A"; transcript_id "T1";', 'gene_id "B"; transcript_id "T2";'
TRANSCRIPTS = {
    "a.gtf": gtf(("transcript", 101, 900, "+", T1), ("transcript", 1001, 2000, "-", T2)),
    "exons.gtf": gtf(
        ("exon", 101, 200, "+", T1), ("exon", 1901, 2000, "-", T2), ("exon", 1001, 1100, "-", T2)
    ),
    "a.gff3": gtf(
        ("mRNA", 101, 900, "+", "ID=T1;gene=A"), ("mRNA", 1001, 2000, "-", "ID=T2;gene=B")
    ),
    "a.bed": "chr1\t100\t900\tT1\t0\t+\tA\nchr1\t1000\t2000\tT2\t0\t-\tB\n",
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_an_isoform_starts_at_its_strands_first_base(write, name):
    found = read.transcripts(write(name, TRANSCRIPTS[name]))
    assert found.to_numpy().tolist() == [
        ["T1", "A", "1", 100, 101, "+"],
        ["T2", "B", "1", 1999, 2000, "-"],
    ]


def test_one_based_points_must_be_declared(write):
    points = write("starts.bed", "chr1\t101\t101\tT1\t.\t+\tA\n")
    with pytest.raises(InputError, match="--one-based"):
        read.transcripts(points)
    assert read.transcripts(points, one_based=True)["start"].tolist() == [100]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id\tS1\tS2\nE1\t1\t-2\n", "line 2: '-2' in column 'S2' is not an expression"),
        ("id\tS1\tS2\nE1\t1\tNA\n", "line 2: 'NA' in column 'S2'"),
        ("id\tS1\tS1\nE1\t1\t2\n", "two columns of sample 'S1'"),
        ("E0\t1\t2\nE1\t1\t2\n", "no header"),
    ],
)
def test_a_bad_matrix_is_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read.matrix(write("matrix.tsv", text))


def test_a_column_of_words_is_no_sample(write):
    path = write("peaks.csv", "peak,annotation,S1,S2\nE1,intron,1,2\nE2,NA,3,4\n")
    assert read.matrix(path).columns.tolist() == ["S1", "S2"]


@pytest.mark.parametrize(
    "text",
    [
        "name,chrom,txStart,txEnd\nE1,chr1,100,200\n",
        "seqnames,start,end\nchr1,101,200\n",
        "PeakID,Chr,Start,End\nE1,chr1,101,200\n",
    ],
)
def test_the_header_says_where_starts_count_from(write, text):
    assert read.regions(write("peaks.csv", text))["start"].tolist() == [100]


def test_a_matrix_may_be_wider_than_a_cell_of_csv(write):
    samples = [f"a sample with a long name {number}" for number in range(6_000)]
    path = write("wide.csv", f"id,{','.join(samples)}\nE1{',1' * len(samples)}\n")
    assert read.matrix(path).columns.tolist() == samples


ONE_LINK = {
    "jeme.csv": "chr1:5000-5500,ENSG00000000003.10$A$chr1$20001$+,0.5\n",
    "abc.tsv": "chr\tstart\tend\tname\tTargetGene\tABC.Score\nchr1\t5000\t5500\tgenic|x\tA\t0.5\n",
    "abc.bedpe": "chr1\t5000\t5500\tchr1\t20000\t20000\tA_genic|chr1:5000-5500\t0.5\t.\t.\n",
    "loops.bedpe": "chr1\t5000\t5500\tchr1\t19000\t21000\tloop1\t0.5\n",
    "reversed.bedpe": "chr1\t19000\t21000\tchr1\t5000\t5500\t.\t0.5\n",
    "plain.bed": "chr1\t5000\t5500\tA\t0.5\nchr1\t5000\t5500\ta\t0.25\n",
}


@pytest.mark.parametrize("name", ONE_LINK)
def test_each_layout_of_links_gives_the_same_link(write, name):
    genes = read.genes(write("genes.bed", "chr1\t20000\t30000\tA\t0\t+\n"))
    assert read.links(write(name, ONE_LINK[name]), genes) == {("chr1:5000-5500", "A"): 0.5}


def test_one_cell_type_of_several_must_be_chosen(write):
    path = write("abc.csv", "chr,start,end,TargetGene,CellType\n1,5,9,A,K562\n1,5,9,B,HepG2\n")
    with pytest.raises(InputError, match="--cell-type"):
        read.links(path)
    assert read.links(path, cell_type="hepg2") == {("chr1:5-9", "B"): 1}


def test_gtexs_variant_ids_give_places_and_their_build(write):
    path = write("eqtls.tsv", "variant_id\tgene\nchr2_1500_A_G_b38\tA\n")
    assert read.eqtls(path, "hg38") == [("2", 1500, "A", 1)]
    with pytest.raises(InputError, match=r"on hg38, but .* on hg19"):
        read.eqtls(path, "hg19")


def test_fantom5s_matrices_join_on_the_papers_samples(real):
    paths = sorted((real.CIRCUIT_INPUTS / "expression").glob("test_*"))
    table = read_source(real.CIRCUIT_INPUTS / "samples" / "dictonary_Sample_Tissue.tsv")
    matrices = [Matrix(read_source(path)) for path in paths]
    samples, tissues = shared_samples(matrices, groups.read_samples(table, Tally()), Tally())
    assert (len(samples), len(tissues)) == (808, 394)

    plain = pd.read_table(paths[0], comment="#", index_col=0)[2:].sort_index()
    found = read.matrix(paths[0])
    assert found.index.tolist() == plain.index.tolist()
    np.testing.assert_allclose(found, plain, rtol=1e-6)


def test_every_real_matrix_is_read(real):
    shapes = {it.name[:9]: read.matrix(it).shape for it in real.CIRCUIT_INPUTS.glob("expression/*")}
    assert shapes == {
        "Adipocyte": (2_012, 155),
        "Keratocyt": (175, 156),
        "hg19.enha": (65_423, 9),
        "test_hg19": (26, 1_829),
        "test_huma": (101, 1_827),
    }


def test_the_published_clusters_are_named_by_fantom5s_ontology(real):
    folder, index = real.CIRCUIT_INPUTS / "samples", real.DATA / "networks" / "marbach2016_index"
    clusters = groups.read_clusters(read_source(index / "32_clusters.txt"), Tally())
    assert (len(clusters), clusters["cluster"].nunique()) == (394, 32)
    ontology = groups.Ontology([read_source(folder / "ff-phase2-140729.obo.gz")])
    listed = groups.read_tissue_terms(
        [read_source(folder / "dictonary_Sample_Tissue.tsv")], Tally()
    )
    listed["tissue"] = listed["tissue"].map(match_loosely(listed["tissue"], clusters["tissue"]))
    terms = {name: ontology.naming_terms(set(it)) for name, it in listed.groupby("tissue")["term"]}
    named = with_terms(Clustering(clusters, None, None), terms, ontology.names).table
    best = named.groupby("cluster")["term"].first()
    assert best["03_adult_forebrain"] == "forebrain"
    assert best["06_endothelial_cells"] == "endothelial cell"
    assert best["12_lymphocytes_of_b_lineage"] == "lymphocyte of B lineage"
    assert best["14_immune_organs"] == "immune organ"
