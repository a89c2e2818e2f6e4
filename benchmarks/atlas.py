"""The whole compendium: its load, lookups at that size, and the atlas. It needs 55 GB of disk.

With --folder, a step that is done is not done again, and a stopped atlas goes on.
"""

import argparse
import os
from pathlib import Path

from cisgraph import KnowledgeBase

from . import compendium, data
from .measure import command_cost, scratch, seconds, show, slowness
from .questions import time_questions

STEPS = ("real", "load", "lookups", "atlas")


def real(_kb, _folder):
    with scratch() as home:
        try:
            cost = command_cost("--home", home, "load", "network", data.NETWORKS)
            show("32 real networks into a new home", cost.wall, cost.gigabytes, slowness())
        finally:
            KnowledgeBase(home).stop()


def load(kb, folder):
    if not (folder / "networks").exists():
        compendium.write_networks(folder / "networks")
    ensembl = data.DATA / "genes" / "ensembl2gene_symbol.txt.gz"
    kb.load_genes(data.GENES, build="hg19", names=[data.HGNC, ensembl])
    cost = command_cost("--home", kb.home, "load", "network", folder / "networks")
    show(f"load {kb.list_tissues()['edges'].sum():,} edges", cost.wall, cost.gigabytes, slowness())
    show("the home, GB", sum(it.stat().st_size for it in kb.home.rglob("*")) / 1e9)


def lookups(kb, _folder):
    for tissue in ("tissue007", "tissue200", "tissue390"):
        times = [seconds(lambda: kb.export(tissue)) for _ in range(3)]  # noqa: B023
        show(f"export {tissue}, three times", *times)
    genes, tfs = ["IL2RA", "CD40", "STAT4", "TNF", "CD28"], ["RELA", "SP1", "GATA3", "IRF4", "CTCF"]
    cases = [
        ("regulators", "", [{"gene": it, "tissue": "tissue100"} for it in genes]),
        ("targets", "", [{"tf": it, "tissue": "tissue100"} for it in tfs]),
        ("specific", "a gene", [{"gene": it, "tissue": "tissue100"} for it in genes[:1]]),
    ]
    time_questions(kb, cases)


def atlas(kb, folder):
    if kb.list_traits().empty:
        compendium.load_traits(kb, folder / "scores")
    cost = command_cost("--home", kb.home, "connectivity", "--heat-map", folder / "atlas.png")
    show("the atlas", cost.wall, cost.gigabytes, slowness())
    table = kb.list_results()
    for kind, rows in table.groupby(table["trait"].str.startswith("rotated")):
        shares = [
            (rows["p"] <= 0.05).mean(),
            (rows["p"] <= 0.01).mean(),
            (rows["q_all"] < 0.05).mean(),
        ]
        label = (
            f"{'rotated' if kind else 'real'} scores: pairs, mean draws, p<=.05, p<=.01, q_all<.05"
        )
        show(label, len(rows), round(rows["draws"].mean()), *shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", choices=STEPS)
    parser.add_argument("--folder", type=Path, help="where to keep the inputs and the graph")
    arguments = parser.parse_args()
    os.environ.pop("CISGRAPH_URI", None)
    show("step", "wall_s", "peak_gb", "machine_slowness")
    with scratch() as temporary:
        folder = arguments.folder or temporary
        kb = KnowledgeBase(folder / "home")
        try:
            for step in arguments.steps or STEPS:
                globals()[step](kb, folder)
        finally:
            kb.stop()


if __name__ == "__main__":
    main()
