"""Pairs' outcomes, gathered into a result in bounded memory."""

import heapq

import numpy as np
import pandas as pd

from cisgraph.analysis.connectivity.enrichment import Outcome, Untestable
from cisgraph.analysis.connectivity.result import COLUMNS, Connectivity
from cisgraph.analysis.fdr import benjamini_hochberg
from cisgraph.arrays import Doubles
from cisgraph.errors import InputError
from cisgraph.tally import Tally

MOST_CURVES, FEWEST_CURVES_OF_A_TRAIT = 2_000, 6
_MEASURED = ["genes", "draws", "auc", "auc_top", "z", "z_top", "p", "p_top"]


class Tabulation:
    """Past `MOST_CURVES`, only each trait's best tissues keep their curves."""

    def __init__(self, traits: list[str]) -> None:
        self._room = max(FEWEST_CURVES_OF_A_TRAIT, MOST_CURVES // len(traits))
        self._curves: dict[str, list[tuple[float, str, dict[str, Doubles]]]] = {
            trait: [] for trait in traits
        }
        self._tables: list[pd.DataFrame] = []
        self._untested: list[tuple[str, str]] = []

    def add(self, tissue: str, outcomes: dict[str, Outcome]) -> None:
        values = np.full((len(outcomes), len(_MEASURED)), np.nan)
        for row, (trait, it) in zip(values, outcomes.items(), strict=True):
            if isinstance(it, Untestable):
                self._untested.append((f"{trait} in {tissue}", str(it)))
                continue
            row[:] = it.genes, it.draws, *it.auc, *it.z, *it.p
            best = self._curves[trait]
            push = heapq.heappush if len(best) < self._room else heapq.heappushpop
            push(best, (float(it.z[0]), tissue, it.curve))
        table = pd.DataFrame(values, columns=_MEASURED)
        self._tables.append(table.assign(trait=list(outcomes), tissue=tissue))

    def result(self, tests: int | None, tally: Tally) -> Connectivity:
        if not any(self._curves.values()):
            raise InputError("nothing could be tested. For {}, {}".format(*self._untested[0]))
        for pair, reason in self._untested[:20]:
            tally.note(f"{pair} was not tested: {reason}")
        tally.count("further pairs that were not tested", len(self._untested[20:]))
        table = pd.concat(self._tables, ignore_index=True).fillna({"draws": 0})
        for p, q in [("p", "q"), ("p_top", "q_top")]:
            table[q] = table.groupby("trait")[p].transform(benjamini_hochberg, tests)
        table["q_all"] = benjamini_hochberg(table["p"], tests and tests * len(self._curves))
        # By z, because the best tissues often share the smallest p that the draws can show.
        table["place"] = pd.Index(self._curves).get_indexer(pd.Index(table["trait"]))
        table = table.sort_values(["place", "z", "tissue"], ascending=[True, False, True])
        table = table[COLUMNS].astype({"genes": "Int64", "draws": int}).reset_index(drop=True)

        kept = {
            (trait, tissue): curve
            for trait, best in self._curves.items()
            for _, tissue, curve in sorted(best, key=lambda it: it[1])
        }
        if len(kept) < table["z"].count():
            tally.note(f"curves are kept for each trait's best {self._room:,} tissues")
        names = pd.DataFrame(list(kept), columns=["trait", "tissue"])
        lengths = [len(curve["k"]) for curve in kept.values()]
        curves = names.take(np.repeat(names.index, lengths)).reset_index(drop=True)
        for column in next(iter(kept.values())):
            curves[column] = np.concatenate([curve[column] for curve in kept.values()])
        return Connectivity(table, curves.astype({"k": int, "genes": int}))
