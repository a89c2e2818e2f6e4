"""Which rows match the panel, and with which sign."""

import numpy as np
import pandas as pd
import pytest

from cisgraph import InputError, gwas
from cisgraph.analysis.gwas.matching import match
from cisgraph.tally import Tally

from . import cohorts, literal


def one_site(tmp_path, ours, theirs, *, signed=True, eaf=None, panel_frequency=0.1, **reading):
    """The sign of a variant beside one plain SNV, or None if it is not matched."""
    names = pd.DataFrame([("A", "G"), *theirs], columns=["ea", "nea"])
    names = names.assign(chr=22, pos=[5] + [9] * len(theirs), rsid=".")
    dosages = np.tile(2 * (np.arange(100) < 100 * panel_frequency), (len(names), 1))
    panel = cohorts.Cohort(names, dosages).panel(tmp_path)
    table = pd.DataFrame([("A", "G"), ours], columns=["ea", "nea"])
    table = table.assign(chr=22, pos=[5, 9], beta=1, p=0.3, eaf=[panel_frequency, eaf])
    found = match(cohorts.read(table, tmp_path, **reading), panel, Tally(), signed=signed)
    return found.sign[1] if len(found) > 1 else None


def test_every_pair_of_snvs_matches_as_its_literal_twin(tmp_path):
    pairs = [(a, b) for a in "ACGT" for b in "ACGT" if a != b]
    cases = [(ours, theirs) for ours in pairs for theirs in pairs]
    places = {"chr": 22, "pos": np.arange(len(cases)) + 1, "rsid": "."}
    ours, theirs = (
        pd.DataFrame(side, columns=["ea", "nea"]).assign(**places)
        for side in zip(*cases, strict=True)
    )
    panel = cohorts.Cohort(theirs, np.ones((len(cases), 20), int)).panel(tmp_path)
    statistics = cohorts.read(ours.assign(beta=0.1, p=0.6), tmp_path, forward_strand=True)
    found, signs = match(statistics, panel, Tally(), signed=True), np.zeros(len(cases))
    signs[found.rows] = found.sign
    assert signs.tolist() == [literal.sign(*case) for case in cases]


@pytest.mark.parametrize(
    ("ours", "theirs", "facts", "expected"),
    [
        ("AT", ["AT"], {}, None),
        ("AT", ["AT"], {"signed": False}, 1),
        ("AT", ["TA"], {"forward_strand": True}, -1),
        ("AT", ["AT"], {"eaf": 0.12}, 1),
        ("AT", ["AT"], {"eaf": 0.88}, -1),
        ("AT", ["TA"], {"eaf": 0.12}, 1),
        ("AT", ["AT"], {"eaf": 0.4}, None),
        ("AT", ["AT"], {"eaf": 0.1, "panel_frequency": 0.45}, None),
        (("AT", "A"), [("AT", "A")], {}, 1),
        (("AT", "A"), [("A", "AT")], {}, None),
        (("AT", "A"), [("A", "AT")], {"eaf": 0.88}, -1),
        (("AT", "A"), [("A", "AT")], {"eaf": 0.1}, None),
        (("AT", "A"), [("A", "AT")], {"signed": False}, -1),
        (("AT", "A"), [("AT", "A"), ("A", "AT")], {"signed": False}, None),
        (("I2", "D"), [("A", "ATT"), "AC"], {}, -1),
        (("d", "i"), [("A", "ATT")], {}, 1),
        (("I", "D"), [("<CN3>", "A")], {}, None),
        (("C", ""), ["AC"], {}, -1),
        (("A", ""), ["AC", "AG"], {}, None),
        (("", ""), ["AC"], {"signed": False}, 0),
        (("", ""), ["AC"], {}, None),
        ("AC", ["AG", "AC"], {}, 1),
    ],
)
def test_awkward_alleles(tmp_path, ours, theirs, facts, expected):
    assert one_site(tmp_path, tuple(ours), [*map(tuple, theirs)], **facts) == expected


@pytest.fixture(scope="module")
def cohort():
    return cohorts.simulate()


def test_a_column_of_minor_frequencies_orients_no_palindrome(tmp_path):
    cohort = cohorts.simulate()
    cohort.variants.loc[::3, ["ea", "nea"]] = "A", "T"
    panel, table = cohort.panel(tmp_path), cohort.variants
    right = match(cohorts.read(table, tmp_path), panel, Tally(), signed=True)
    minor = cohorts.read(table.assign(eaf=np.minimum(table["eaf"], 1 - table["eaf"])), tmp_path)
    assert (len(right) > 230, {*right.sign}) == (True, {1})
    assert len(match(minor, panel, Tally(), signed=True)) == 200


def test_rsids_alone_match_and_take_the_panels_places(cohort, tmp_path):
    panel = cohort.panel(tmp_path)
    named = cohorts.read(cohort.variants.drop(columns=["chr", "pos"]), tmp_path)
    placed = gwas.qc(named, panel)
    assert (named.build, placed.build) == (None, "hg19")
    pd.testing.assert_frame_equal(placed.variants, cohorts.read(cohort.variants, tmp_path).variants)


def shifted(table, kept=0):
    return table.assign(pos=table["pos"] + 7 * (table.index >= kept))


@pytest.mark.parametrize(
    ("change", "build", "cause"),
    [
        (lambda table: table, "hg38", "statistics are on hg38, but the panel is on hg19.*--chain"),
        (shifted, "hg19", "different builds.*100% of shared rsIDs"),
        (lambda it: shifted(it, 3).drop(columns="rsid"), "hg19", "different builds.* 3 of 300"),
        (lambda table: table.assign(chr=16), "hg19", "covers chromosome 22; .* cover 16"),
        (lambda table: table.drop(columns=["beta", "se"]), "hg19", "only p-values"),
    ],
)
def test_statistics_that_do_not_fit_the_panel_are_refused(cohort, tmp_path, change, build, cause):
    with pytest.raises(InputError, match=cause):
        gwas.impute(cohorts.read(change(cohort.variants), tmp_path, build), cohort.panel(tmp_path))
