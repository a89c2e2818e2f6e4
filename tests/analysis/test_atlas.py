"""Many traits by many tissues: resumption, bounds, FDR, the heat map, and Dask."""

import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal
from scipy.stats import false_discovery_control, norm

import cisgraph
from cisgraph import InputError, finemap, gwas
from cisgraph.analysis.connectivity import enrichment, tabulation, tissues
from cisgraph.cli.main import main

TRAITS = 8


@pytest.fixture(scope="module")
def files(world, tmp_path_factory):
    """Two traits lie in the liver's module, two in the skin's, and the rest are noise."""
    folder, genes = tmp_path_factory.mktemp("traits"), pd.read_table(world / "scores.tsv")["gene"]
    rng = np.random.default_rng(0)
    for number in range(TRAITS):
        z = rng.normal(size=len(genes))
        if number < 4:
            edges = pd.read_table(world / "networks" / ("liver.tsv" if number < 2 else "skin.tsv"))
            z += 3 * genes.isin(edges["target"][:120])
        pd.DataFrame({"gene": genes, "p": norm.sf(z)}).to_csv(
            folder / f"trait{number}.csv", index=False
        )
    return folder, world / "networks", world / "genes.bed"


@pytest.fixture(scope="module")
def fixed(files):
    return cisgraph.connectivity(*files, permutations=2_000)


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CISGRAPH_CACHE", str(tmp_path / "cache"))


def test_a_run_that_is_cut_off_does_no_finished_pair_again(files, tmp_path, monkeypatch):
    whole, calls, measure = (
        cisgraph.connectivity(*files, permutations=30),
        [],
        tissues.measure_enrichment,
    )

    def counted(*arguments):
        calls.append(1)
        if len(calls) == 12:
            raise KeyboardInterrupt
        return measure(*arguments)

    monkeypatch.setattr(tissues, "measure_enrichment", counted)
    with pytest.raises(KeyboardInterrupt):
        cisgraph.connectivity(*files, permutations=30, threads=1)
    torn = max(tmp_path.glob("cache/unfinished/*/*"), key=os.path.getsize)
    torn.write_bytes(torn.read_bytes()[:-40])
    resumed = cisgraph.connectivity(*files, permutations=30)
    assert len(calls) == 3 * TRAITS + 2  # the pair that was cut off, and the one whose line was
    assert_frame_equal(resumed.table, whole.table, check_exact=True)
    assert_frame_equal(resumed.curves, whole.curves, check_exact=True)
    assert not list(tmp_path.glob("cache/unfinished/*"))

    del calls[:]
    with pytest.raises(KeyboardInterrupt):
        cisgraph.connectivity(*files, permutations=30, threads=1)
    cisgraph.connectivity(*files, permutations=30, seed=1)
    assert len(calls) == 12 + 3 * TRAITS  # other settings take over nothing


def test_the_atlass_draws_call_the_same_pairs_as_fixed_ones_but_on_the_border(
    files, fixed, monkeypatch
):
    monkeypatch.setattr(tissues, "effort_for", lambda _: enrichment.effort_for(394))
    both = cisgraph.connectivity(*files).table.merge(fixed.table, on=["trait", "tissue"])
    clear = both[~both["q_all_y"].between(0.025, 0.1)]
    assert 2 <= (clear["q_all_y"] < 0.05).sum() < len(clear)
    assert ((clear["q_all_x"] < 0.05) == (clear["q_all_y"] < 0.05)).all()
    assert both["draws_x"].median() <= 128


def test_the_heat_map_has_the_whole_tables_fdr_and_like_traits_together(fixed):
    assert fixed.table["q_all"].tolist() == pytest.approx(false_discovery_control(fixed.table["p"]))
    axes = cisgraph.plot_atlas(fixed).axes[3]
    order = [it.get_text() for it in axes.get_yticklabels()]
    assert abs(order.index("trait0") - order.index("trait1")) == 1
    assert len(axes.collections[0].get_offsets()) == (fixed.table["q_all"] < 0.05).sum()


def test_a_large_run_keeps_the_best_curves_and_few_networks_at_once(files, monkeypatch):
    monkeypatch.setattr(tabulation, "MOST_CURVES", 1)
    monkeypatch.setattr(tabulation, "FEWEST_CURVES_OF_A_TRAIT", 1)
    measure, running, most = tissues.measure_unit, [], []

    def watched(*arguments):
        running.append(1)
        most.append(len(running))
        return (measure(*arguments), running.pop())[0]

    monkeypatch.setattr(tissues, "measure_unit", watched)
    result = cisgraph.connectivity(*files, permutations=30, threads=3, memory_gb=1)
    best = result.table.groupby("trait")["tissue"].first()
    assert dict(result.curves[["trait", "tissue"]].drop_duplicates().to_numpy()) == dict(best)
    assert most == [1, 1, 1]


@pytest.fixture(scope="module")
def scheduler():
    from distributed import Client, LocalCluster

    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as it, Client(it) as client:
        yield client


def test_dask_gives_the_local_results_also_when_a_worker_is_killed(scheduler, files, fixed):
    def on_dask():
        with cisgraph.cluster(scheduler.scheduler.address):
            return cisgraph.connectivity(*files, permutations=2_000)

    pids = scheduler.run(os.getpid)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(on_dask)
        while not (busy := [worker for worker, keys in scheduler.processing().items() if keys]):
            assert not running.done(), running.result()
            time.sleep(0.01)
        os.kill(pids[busy[0]], signal.SIGKILL)
    assert_frame_equal(running.result().table, fixed.table, check_exact=True)
    assert_frame_equal(running.result().curves, fixed.curves, check_exact=True)


def test_dask_gives_the_local_gene_scores_and_pips_and_needs_no_neo4j(scheduler, small_study):
    study = gwas.harmonise(small_study / "gwas.tsv.gz", build="hg19")
    panel = gwas.panel(small_study / "panel", build="hg19")
    annotations = cisgraph.enrichment.annotations(small_study / "annotations", build="hg19")

    def tables():
        genes = small_study / "genes.bed"
        scores = [
            gwas.score_genes(study, panel, genes, statistic=it).table for it in ("sum", "max")
        ]
        return [
            *scores,
            finemap.from_gwas(study, panel, annotations=annotations, iterations=50).table,
        ]

    local = tables()
    with cisgraph.cluster(scheduler.scheduler.address):
        remote = tables()
    for one, other in zip(local, remote, strict=True):
        assert_frame_equal(one, other, check_exact=True)
    loaded = {it for names in scheduler.run(lambda: list(sys.modules)).values() for it in names}
    assert {"cisgraph.analysis.finemap.hmc", "cisgraph.analysis.gene_scores.genes"} <= loaded
    assert "neo4j" not in loaded


def test_a_queues_description_starts_workers_through_sbatch(
    small_study, write, tmp_path, monkeypatch
):
    """A stand-in for SLURM's two commands runs the job's script on this machine."""
    sbatch = write("bin/sbatch", '#!/bin/bash\nset -m\nbash -c "$(<$1)" >&/dev/null &\necho $!\n')
    scancel = write("bin/scancel", '#!/bin/bash\nkill -- "-$1"\n')
    for script in (sbatch, scancel):
        script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{sbatch.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(small_study)
    queue = write(
        "slurm.yaml",
        f"kind: slurm\njobs: 1\ncores: 1\nmemory: 2GB\nshared_temp_directory: {tmp_path}\n"
        "nanny: false\nscheduler_options: {host: 127.0.0.1}\n"
        "worker_extra_args: [--host, 127.0.0.1, --no-dashboard]\n",
    )
    words = [
        "score-genes",
        "--gwas=gwas.tsv.gz",
        "--panel=panel",
        "--genes=genes.bed",
        "--build=hg19",
    ]
    local, remote = (CliRunner().invoke(main, words + it) for it in ([], ["--cluster", str(queue)]))
    assert (remote.exit_code, remote.stdout) == (0, local.stdout), remote.output
    assert "Working on Dask" in remote.stderr


@pytest.mark.parametrize("text", ["kind: slurm", "- 1", "kind: slurm\njobs: 1\ncolour: red"])
def test_a_wrong_description_is_one_message(write, text):
    with (
        pytest.raises(InputError, match=r"queue\.yaml"),
        cisgraph.cluster(write("queue.yaml", text)),
    ):
        pass
