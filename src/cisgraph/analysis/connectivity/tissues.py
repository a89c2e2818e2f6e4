"""Many traits in many tissues, on all cores or on a cluster."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import batched
from threading import Event, Lock, Semaphore
from typing import Protocol

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from cisgraph import workers
from cisgraph.analysis.connectivity.enrichment import (
    Effort,
    Outcome,
    Untestable,
    effort_for,
    measure_enrichment,
)
from cisgraph.analysis.connectivity.options import ConnectivityOptions, Resources
from cisgraph.analysis.connectivity.result import Connectivity
from cisgraph.analysis.connectivity.tabulation import Tabulation
from cisgraph.analysis.connectivity.wiring import Selection, Wiring, rankable_genes
from cisgraph.arrays import Doubles
from cisgraph.errors import InputError
from cisgraph.network import Network
from cisgraph.progress import bar
from cisgraph.tally import Tally
from cisgraph.threads import ordered_map, readers

LARGE_DENSE_GENES, LARGE_EDGES = 4_000, 4_000_000
TRAITS_IN_A_UNIT = 100


class Journal(Protocol):
    """Keeps finished pairs, so that a run that is killed can go on."""

    def finished(self, tissue: str, network: Callable[[], Network]) -> dict[str, Outcome]:
        """By trait. It is called before `add`."""

    def add(self, tissue: str, trait: str, outcome: Outcome) -> None: ...


@dataclass(frozen=True, eq=False)
class Unit:
    """Some traits in one network. Their scores follow the genes that may be ranked."""

    selection: Selection
    scores: dict[str, Doubles]
    options: ConnectivityOptions
    effort: Effort


def measure_unit(
    unit: Unit, threads: int = 1, finished: Callable[[str, Outcome], None] | None = None
) -> dict[str, Outcome]:
    wiring = Wiring(unit.selection, unit.options.neighbour_distance, threads)
    at_once = min(threads, len(unit.scores))

    def measure(trait: str) -> Outcome:
        values = np.asarray(unit.scores[trait][wiring.genes.index], np.float64)
        outcome: Outcome
        try:
            outcome = measure_enrichment(
                wiring, values, unit.options, unit.effort, threads // at_once
            )
        except Untestable as reason:
            outcome = reason.with_traceback(None)
        if finished:
            finished(trait, outcome)
        return outcome

    return dict(zip(unit.scores, ordered_map(measure, unit.scores, at_once), strict=True))


def rank_tissues(
    networks: Mapping[str, Callable[[], Network]],
    scores: Mapping[str, pd.Series[float]],
    genes: pd.DataFrame,
    options: ConnectivityOptions,
    resources: Resources | None = None,
    journal: Journal | None = None,
    *,
    traits_of: Mapping[str, list[str]] | None = None,
    tests: int | None = None,
) -> Connectivity:
    """Test each trait's scores (-log10 p, by symbol) in each network.

    `genes` has the symbol, chromosome, start and end of the genes that may be ranked. Networks
    are fetched one by one as they are needed. A pair's result depends on neither the resources
    nor the other traits. `traits_of` limits the traits of each network, and `tests` is the
    number that q allows for, if more networks were open to a trait than are tested.
    """
    resources = resources or Resources()
    threads, remote = resources.cores, workers.on_cluster()
    at_once = min(workers.units_at_once(threads), len(networks), resources.most_networks(remote))
    rankable = rankable_genes(genes, options).reset_index(drop=True)
    aligned = {
        trait: np.asarray(values.reindex(rankable["symbol"]), np.float64)
        for trait, values in scores.items()
    }
    effort = effort_for(tests or len(networks))
    traits_of = traits_of or {name: list(scores) for name in networks}
    large, abandoned = Lock(), Event()
    fetching: AbstractContextManager[object] = Semaphore(readers()) if remote else nullcontext()
    tfs_ranked, resumed = list[str](), list[int]()

    def test_tissue(tissue: str) -> dict[str, Outcome]:
        @cache
        def fetch() -> Network:
            with fetching:
                return networks[tissue]()

        def finished(trait: str, outcome: Outcome) -> None:
            if journal:
                journal.add(tissue, trait, outcome)
            advance(1)
            if abandoned.is_set():
                raise Untestable("the run was abandoned")

        outcomes = journal.finished(tissue, fetch) if journal else {}
        resumed.append(len(outcomes))
        advance(len(outcomes))
        if not (traits := [it for it in traits_of[tissue] if it not in outcomes]):
            return outcomes
        try:
            selection = Selection(fetch(), rankable, options)
        except InputError as error:
            raise InputError(f"{tissue}: {error}") from None
        if selection.mostly_regulators and not options.keep_tfs:
            tfs_ranked.append(tissue)

        def unit_of(some: tuple[str, ...] | list[str]) -> Unit:
            return Unit(selection, {it: aligned[it] for it in some}, options, effort)

        if remote:
            units = map(unit_of, batched(traits, TRAITS_IN_A_UNIT, strict=False))
            share = max(1, workers.units_at_once(threads) // at_once)
            for found in ordered_map(lambda it: workers.delegate(measure_unit, it), units, share):
                outcomes |= found
                for trait, outcome in found.items():
                    finished(trait, outcome)
            return outcomes
        # A large kernel can take gigabytes, so they take turns and each gets all the threads.
        dense = not selection.factored and len(selection.nodes) > LARGE_DENSE_GENES
        alone = dense or selection.network.matrix.nnz > LARGE_EDGES
        with large if alone else nullcontext():
            share = threads if alone else threads // at_once
            return outcomes | measure_unit(unit_of(traits), share, finished)

    tabulation = Tabulation(list(scores))
    with threadpool_limits(1), bar("Testing", sum(map(len, traits_of.values()))) as advance:
        tested = ordered_map(test_tissue, networks, at_once, on_exit=abandoned.set)
        for tissue, outcomes in zip(networks, tested, strict=True):
            tabulation.add(tissue, outcomes)
    tally = Tally()
    tally.count("pairs that an interrupted run had finished", sum(resumed))
    tally.count("genes left out for lying in the MHC or on X or Y", len(genes) - len(rankable))
    tally.names("networks that are mostly TFs, where TFs are ranked too", tfs_ranked)
    result = tabulation.result(tests, tally)
    heading = f"Tested {len(scores):,} trait(s) in {len(networks):,} tissue(s), {options.null} null"
    tally.log(heading)
    return result
