"""A compendium of the published size, simulated from the 32 real networks, and 37 traits.

A tissue keeps most edges of one real network, with noise on their weights, and so shares its
signals. Weaker edges fill it up to 1.3 million, between TFs and genes drawn by their real degrees.
"""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from xopen import xopen

from cisgraph.threads import ordered_map

from . import data

TISSUES, TRAITS, EDGES = 394, 37, 1_300_000
KEPT_SHARE, WEIGHT_NOISE = 0.8, 0.3


@cache
def _real():
    tables = [
        pd.read_table(path, names=["tf", "target", "weight"], engine="pyarrow")
        for path in sorted(data.NETWORKS.iterdir())
    ]
    tfs, genes = (
        pd.Index(sorted({name for it in tables for name in it[side].unique()}))
        for side in ("tf", "target")
    )
    pairs = [
        tfs.get_indexer(it["tf"]) * len(genes) + genes.get_indexer(it["target"]) for it in tables
    ]
    return tfs, genes, pairs, [it["weight"].to_numpy() for it in tables]


def write_tissue(folder, number):
    tfs, genes, all_pairs, all_weights = _real()
    pairs, weights = (it[number % len(it)] for it in (all_pairs, all_weights))
    rng = np.random.default_rng(number)
    kept = rng.random(len(pairs)) < KEPT_SHARE
    degrees = [
        np.bincount(side, minlength=len(names)).astype(np.float32) + 0.5
        for side, names in zip(np.divmod(pairs, len(genes)), (tfs, genes), strict=True)
    ]
    waits = rng.standard_exponential(len(tfs) * len(genes), np.float32) / np.outer(*degrees).ravel()
    waits[pairs[kept]] = 0
    chosen = np.sort(np.argpartition(waits, EDGES)[:EDGES])
    values = weights.min() * rng.beta(0.7, 1.6, EDGES).clip(1e-4)
    noise = rng.lognormal(0, WEIGHT_NOISE, kept.sum())
    values[np.searchsorted(chosen, pairs[kept])] = weights[kept] * noise
    rows, columns = np.divmod(chosen, len(genes))
    table = pa.table(
        [pa.array(tfs).take(rows), pa.array(genes).take(columns), values.astype(np.float32)],
        ["tf", "target", "weight"],
    )
    with xopen(folder / f"tissue{number:03}.txt.gz", "wb", compresslevel=1, threads=0) as file:
        options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
        csv.write_csv(table, file, options)


def write_networks(folder, count=TISSUES):
    folder.mkdir(parents=True, exist_ok=True)
    _real()
    list(ordered_map(lambda number: write_tissue(folder, number), range(count), 2))
    return folder


def load_traits(kb, folder):
    """18 traits' real scores, and 19 more with those scores rotated along the genome."""
    scores = data.DATA / "gene_scores"
    kb.load_scores([data.MAGMA, scores / "pascal", scores / "emp_ensembl"])
    real = kb.list_scores().dropna(subset="start").sort_values(["chromosome", "start"])
    traits = [rows for _, rows in real.groupby("trait")]
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(TRAITS - len(traits)):
        rows = traits[number % len(traits)]
        moved = rows.assign(neg_log10_p=np.roll(rows["neg_log10_p"], 3_000 + 500 * number))
        moved[["gene", "neg_log10_p"]].to_csv(folder / f"rotated{number:02}.csv", index=False)
    kb.load_scores(folder)
