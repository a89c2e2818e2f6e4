"""`cisgraph.connectivity` on files: many traits and tissues, and the plots."""

import shutil

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

import cisgraph
from benchmarks.simulated_networks import PLANTED, simulate
from cisgraph import InputError
from cisgraph.report.connectivity import save_plots


def run(folder, **options):
    files = {"scores": folder / "scores.tsv", "network": folder / "networks"}
    return cisgraph.connectivity(genes=folder / "genes.bed", **files | options)


@pytest.mark.parametrize("seed", range(5))
def test_the_planted_tissue_comes_first_and_stands_alone(tmp_path, seed):
    simulate(seed).write(tmp_path)
    table = run(tmp_path).table
    assert table["tissue"][0] == PLANTED
    assert table["q"][0] < 0.05
    assert table["z"][0] > table["z"][1] + 1
    assert table["q"].tolist() == pytest.approx(stats.false_discovery_control(table["p"]))


def test_a_pair_depends_on_neither_threads_nor_other_traits(world, tmp_path):
    other = pd.read_table(world / "scores.tsv").assign(p=lambda table: 1 - table["p"])[::2]
    other.to_csv(tmp_path / "other.csv", index=False)
    alone = run(world, threads=1).table
    both = run(world, threads=5, scores=[world / "scores.tsv", tmp_path / "other.csv"]).table
    own = alone.columns.drop("q_all")  # which is over the whole table
    assert_frame_equal(both[:3][own], alone[own], check_exact=True)
    assert both["trait"].tolist() == ["scores"] * 3 + ["other"] * 3


def test_row_order_does_not_matter_even_with_ties(world, tmp_path):
    scores = pd.read_table(world / "scores.tsv")
    scores["p"] = scores["p"].clip(0.05).round(2)
    scores.to_csv(tmp_path / "a.csv", index=False)
    scores.sample(frac=1, random_state=0).to_csv(tmp_path / "b.csv", index=False)
    first, second = (run(world, scores=tmp_path / name).table for name in ("a.csv", "b.csv"))
    assert_frame_equal(first.drop(columns="trait"), second.drop(columns="trait"), check_exact=True)


def test_tfs_and_listed_genes_are_left_out(world, write):
    def ranked(**options):
        liver = world / "networks" / "liver.tsv"
        return run(world, network=liver, permutations=5, **options).table["genes"][0]

    listed = write("list.txt", "GENE1\ngene2\nTF1\nNOSUCHGENE\n")
    assert ranked(keep_tfs=True) == ranked() + 30
    assert ranked(exclude=listed) == ranked() - 2


def test_an_untestable_tissue_has_an_empty_row_and_is_no_test(world, tmp_path, write, capsys):
    shutil.copytree(world, tmp_path, dirs_exist_ok=True)
    tiny = write("networks/tiny.tsv", "TF1\tGENE1\nTF1\tGENE2\n")
    table = run(tmp_path).table
    assert "in tiny was not tested: 2 genes" in capsys.readouterr().err
    assert table.iloc[-1].dropna().tolist() == ["scores", "tiny", 0]
    assert_frame_equal(table[:3], run(world).table)
    with pytest.raises(InputError, match="nothing could be tested"):
        run(world, network=tiny)


def test_plots_show_the_result_and_take_names_as_text(world, tmp_path):
    result = run(world)
    trait = "../Crohn's $\\frac$"
    result.table["trait"] = result.curves["trait"] = trait
    axes = cisgraph.plot_ranking(result).axes[0]
    assert [bar.get_width() for bar in axes.patches] == result.table["z"].tolist()
    assert [label.get_text() for label in axes.get_yticklabels()] == result.table["tissue"].tolist()
    assert len(cisgraph.plot_curves(result, trait, tissues=2).axes) == 2
    paths = save_plots(result, tmp_path / "plots")
    assert sorted(tmp_path.rglob("*.png")) == sorted(paths)
    assert {path.parent for path in paths} == {tmp_path / "plots"}
