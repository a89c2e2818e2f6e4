import warnings

import bioframe
import numpy as np
import pandas as pd
import pytest
import rdata
from scipy.cluster import hierarchy

from cisgraph import circuits
from cisgraph.analysis.circuits.distance import default_curve
from cisgraph.workflows.circuits.opening import open_circuit

BED = ["chrom", "start", "end", "id", "score", "strand"]
IMMUNE, NEURAL = {"10", "11", "12", "13", "14", "15"}, {"01", "02", "03"}


@pytest.fixture(scope="module")
def cage(real, tmp_path_factory):
    """FANTOM5's CAGE peaks as a BED file."""
    with warnings.catch_warnings(action="ignore"):  # of R classes that rdata does not know
        (ranges,) = rdata.read_rda(
            real.CIRCUIT_INPUTS / "fantom5_cage_peaks_phase1and2.tss.rda"
        ).values()
    chromosomes, strands = (
        np.repeat(np.array(it.values), it.lengths) for it in (ranges.seqnames, ranges.strand)
    )
    starts = ranges.ranges.start
    columns = [
        chromosomes,
        starts,
        starts + ranges.ranges.width - 1,
        np.arange(len(starts)),
        0,
        strands,
    ]
    peaks = pd.DataFrame(dict(zip(BED, columns, strict=True)))
    path = tmp_path_factory.mktemp("cage") / "peaks.bed"
    peaks.assign(id="p" + peaks["id"].astype(str)).to_csv(path, sep="\t", header=False, index=False)
    return path


@pytest.fixture(scope="module")
def files(real, cage):
    return {
        "transcripts": real.CIRCUIT_INPUTS / "GENCODEv19-TSSs.bed.gz",
        "one_based": True,
        "promoters": cage,
        "enhancers": real.CIRCUIT_INPUTS / "permissive_enhancers.bed.gz",
        "motifs": real.CIRCUIT_INPUTS / "motifs" / "pool1_fimo_map.deduped.bed.gz",
    }


@pytest.fixture(scope="module")
def folder(real, files, cage):
    """Real elements, starts, motifs and enhancer expression. Every promoter is given as active."""
    measured = (
        real.CIRCUIT_INPUTS / "expression/hg19.enhancers_tpm_ann.mpra_cell_line_replicates.tsv.gz"
    )
    samples = pd.read_csv(measured, sep=r"\s+", nrows=0).columns[1:]
    promoters = pd.DataFrame(1, pd.read_table(cage, names=BED)["id"], samples)
    promoters.to_csv(cage.parent / "promoters.tsv", sep="\t")
    expression = [measured, cage.parent / "promoters.tsv"]
    circuits.infer(
        cage.parent / "circuit", expression=expression, build="hg19", networks=False, **files
    )
    return cage.parent / "circuit"


def pairs_of(elements, isoforms, element_rows, isoform_rows):
    """Each pair of ids as one number, since there are millions."""
    first, second = (pd.util.hash_array(it.to_numpy(object)) for it in (elements, isoforms))
    return np.unique(3 * first[element_rows.to_numpy(int)] + second[isoform_rows.to_numpy(int)])


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_links_equal_bioframes(files, folder):
    circuit = open_circuit(folder)
    starts = pd.read_table(files["transcripts"], names=[*BED, "gene"])
    starts["start"] -= 1
    peaks = pd.read_table(files["promoters"], names=BED)
    enhancers = pd.read_table(files["enhancers"], names=BED, skiprows=1, usecols=range(6))
    assert (len(enhancers), len(circuit.enhancers.table)) == (43_011, 43_011)

    def overlaps(elements, left, right, on):
        windows = starts.assign(start=starts["start"] - left, end=starts["end"] + right)
        rows = bioframe.overlap(
            elements, windows, how="inner", on=on, return_input=False, return_index=True
        )
        return pairs_of(elements["id"], starts["id"], rows["index"], rows["index_"])

    def links_of(kind):
        own = circuit.kinds[kind]
        ids = own.table["id"], circuit.isoforms["id"]
        return pairs_of(*ids, own.links["element"], own.links["isoform"])

    plus = starts["strand"] == "+"
    left, right = np.where(plus, 250, 500), np.where(plus, 500, 250)
    expected = overlaps(peaks, left, right, ["strand"])
    assert np.array_equal(links_of("promoter"), expected)
    assert np.array_equal(links_of("enhancer"), overlaps(enhancers, 500_000, 500_000, None))

    # The data do hold peaks on the last base of each edge of each strand's window.
    for on_strand in (plus, ~plus):
        assert len(overlaps(peaks, left - on_strand, right, ["strand"])) < len(expected)
        assert len(overlaps(peaks, left, right - on_strand, ["strand"])) < len(expected)


def test_peaks_are_over_tenfold_enriched_near_starts(files):
    table = circuits.windows(**files).table
    peaks = table.query("analysis == 'peaks around starts'").iloc[0]
    assert peaks["peak_enrichment"] > 10
    assert -500 <= peaks["from"] <= 0 <= peaks["to"] <= 500


def test_the_default_curve_is_gtexs(real):
    fitted = circuits.distance(
        real.GTEX,
        genes=real.GENES,
        names=real.HGNC,
        build="hg19",
        eqtl_build="hg38",
        chain=real.HG38_TO_HG19,
    )
    np.testing.assert_allclose(default_curve(), fitted[["distance", "weight"]], rtol=0.005)


def test_jeme_links_find_gtex_genes_better_than_chance(real):
    links = {path.name.split(".")[0]: path for path in real.JEME.iterdir()}
    found = circuits.validate_eqtl(
        real.GTEX,
        eqtl_build="hg38",
        chain=real.HG38_TO_HG19,
        links=[links["liver"], links["gm12878"]],
        genes=real.GENES,
        build="hg19",
        names=real.HGNC,
        pair=[("Liver", links["liver"].name[:-7]), ("Whole_Blood", links["gm12878"].name[:-7])],
    )
    aupr = found.details.pivot(index="case", columns="method", values="aupr")
    assert len(aupr) == 2
    assert (aupr["links"] > 2 * aupr[["random gene", "all genes in reach"]].max(axis=1)).all()


def test_real_chip_peaks_can_be_checked(real, folder, write):
    peaks = real.DATA / "annotations" / "encode_tf" / "ENCFF001VKD.narrowPeak"
    tissue = open_circuit(folder).samples[0]
    listed = write("experiments.csv", f"tf,tissue,file\nEsrra,{tissue},{peaks}\n")
    details = circuits.validate_chip(folder, listed, build="hg19").details
    assert (details.groupby("edges")["positives"].first() > 0).all()
    assert set(details["candidates"]) == {43_011, 201_802}


def test_the_immune_networks_cluster_and_so_do_the_neural_ones(real):
    found = circuits.cluster(real.NETWORKS, 6)
    numbers = found.similarity.index.str[:2]
    _, nodes = hierarchy.to_tree(found.tree, rd=True)
    branches = [set(numbers[node.pre_order()]) for node in nodes]
    assert IMMUNE in branches
    assert NEURAL in branches
    clusters = [set(members.str[:2]) for _, members in found.table.groupby("cluster")["tissue"]]
    assert IMMUNE in clusters
    assert any(members >= NEURAL for members in clusters)
