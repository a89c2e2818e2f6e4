"""The share of null data sets that each null rejects at 5%, with the default adaptive draws."""

import argparse
import logging

import numpy as np
from threadpoolctl import threadpool_limits

from cisgraph.analysis.connectivity.enrichment import effort_for, measure_enrichment
from cisgraph.analysis.connectivity.options import NULLS, ConnectivityOptions

from .null_data import KINDS, PAIRS, NullData


def p_values(null_data, kind, sets, tissues=1, **settings):
    """A row for each data set: p of the whole curve, and of its top part."""
    rng = np.random.default_rng(KINDS.index(kind))
    found = [
        measure_enrichment(
            null_data.wiring,
            null_data.draw(kind, rng),
            ConnectivityOptions(seed=seed, **settings),
            effort_for(tissues),
        ).p
        for seed in range(sets)
    ]
    return np.array(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=1000, help="for each network and kind")
    parser.add_argument("--null", choices=NULLS, default="matched")
    parser.add_argument("--permutations", type=int)
    parser.add_argument("--tissues", type=int, default=1, help="draw as in a run of so many")
    arguments = parser.parse_args()
    logging.getLogger("cisgraph").setLevel(logging.WARNING)
    print("tissue\ttrait\tscores\twhole_5%\ttop_5%\twhole_1%")
    for pair in PAIRS:
        null_data = NullData(*pair)
        for kind in KINDS:
            p = p_values(
                null_data,
                kind,
                arguments.sets,
                arguments.tissues,
                null=arguments.null,
                permutations=arguments.permutations,
            )
            shares = [*(p <= 0.05).mean(axis=0), (p[:, 0] <= 0.01).mean()]
            print(*pair, kind, *(f"{share:.1%}" for share in shares), sep="\t", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
