"""Calibration of `query tfs`: real networks, and real scores with their signal taken out."""

import argparse

import numpy as np

from cisgraph.analysis.target_scores import score_regulators

from .measure import show
from .null_data import KINDS, PAIRS, NullData


def null_p_values(null_data, kind, sets):
    rng, genes = np.random.default_rng(0), null_data.wiring.genes
    studies = (genes.assign(neg_log10_p=null_data.draw(kind, rng)) for _ in range(sets))
    return np.concatenate([score_regulators(null_data.network, it)["p"] for it in studies])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=10)
    sets, pairs = parser.parse_args().sets, [NullData(*it) for it in PAIRS]
    show("scores", "tests", "% at 5%", "at 1%", "at 0.1%")
    for kind in KINDS:
        p = np.concatenate([null_p_values(pair, kind, sets) for pair in pairs])
        show(kind, len(p), *(100 * np.mean(p <= level) for level in (0.05, 0.01, 0.001)))


if __name__ == "__main__":
    main()
