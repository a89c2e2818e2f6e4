"""Many traits in many tissues, on all cores."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from threading import Event, Lock

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from cisgraph.analysis.connectivity.enrichment import (
    Enrichment,
    Untestable,
    draw_limit,
    measure_enrichment,
)
from cisgraph.analysis.connectivity.options import Options
from cisgraph.analysis.connectivity.result import COLUMNS, Connectivity
from cisgraph.analysis.connectivity.wiring import Selection, Wiring, rankable_genes
from cisgraph.analysis.fdr import benjamini_hochberg
from cisgraph.errors import InputError
from cisgraph.network import Network
from cisgraph.progress import bar
from cisgraph.tally import Tally
from cisgraph.threads import available_cores, ordered_map

MOST_NETWORKS_AT_ONCE = 8
LARGE_DENSE_GENES = 4_000
Outcomes = dict[tuple[str, str], Enrichment | Untestable]


def rank_tissues(
    networks: Mapping[str, Callable[[], Network]],
    scores: Mapping[str, pd.Series[float]],
    genes: pd.DataFrame,
    options: Options,
    threads: int | None = None,
    *,
    traits_of: Mapping[str, list[str]] | None = None,
    tests: int | None = None,
) -> Connectivity:
    """Test each trait's scores (-log10 p, by symbol) in each network.

    `genes` has the symbol, chromosome, start and end of the genes that may be ranked. Networks
    are fetched one by one as they are needed. A pair's result depends on neither the number of
    threads nor the other traits. `traits_of` limits the traits of each network, and `tests` is the
    number that q allows for, if more networks were open to a trait than are tested.
    """
    if threads is not None and threads < 1:
        raise InputError("threads must be at least 1")
    threads = threads or available_cores()
    at_once = min(threads, len(networks), MOST_NETWORKS_AT_ONCE)
    rankable = rankable_genes(genes, options).reset_index(drop=True)
    aligned = {
        trait: values.reindex(rankable["symbol"]).to_numpy(np.float64)
        for trait, values in scores.items()
    }
    limit = draw_limit(tests or len(networks))
    traits_of = traits_of or {name: list(scores) for name in networks}
    large_kernel, abandoned = Lock(), Event()
    tfs_ranked: list[str] = []

    def test_tissue(tissue: str) -> Outcomes:
        network, traits = networks[tissue](), traits_of[tissue]
        try:
            selection = Selection(network, rankable, options)
        except InputError as error:
            raise InputError(f"{tissue}: {error}") from None
        if selection.mostly_regulators and not options.keep_tfs:
            tfs_ranked.append(tissue)
        # A dense kernel can take gigabytes, so they take turns and each gets all the threads.
        alone = not selection.factored and len(selection.nodes) > LARGE_DENSE_GENES
        share = threads if alone else threads // at_once
        with large_kernel if alone else nullcontext():
            wiring = Wiring(selection, options.neighbour_distance, share)
            traits_at_once = min(share, len(traits))

            def test_trait(trait: str) -> Enrichment | Untestable:
                if abandoned.is_set():
                    return Untestable("the run was abandoned")
                values = np.asarray(aligned[trait][wiring.genes.index], np.float64)
                try:
                    return measure_enrichment(
                        wiring, values, options, limit, share // traits_at_once
                    )
                except Untestable as reason:
                    return reason.with_traceback(None)
                finally:
                    advance(1)

            tested = ordered_map(test_trait, traits, traits_at_once)
            return {(trait, tissue): found for trait, found in zip(traits, tested, strict=True)}

    outcomes: Outcomes = {}
    with threadpool_limits(1), bar("Testing", sum(map(len, traits_of.values()))) as advance:
        for found in ordered_map(test_tissue, networks, at_once, on_exit=abandoned.set):
            outcomes |= found

    tally = Tally()
    tally.count("genes left out for lying in the MHC or on X or Y", len(genes) - len(rankable))
    tally.names("networks that are mostly TFs, where TFs are ranked too", tfs_ranked)
    result = _tabulate(outcomes, list(scores), tests, tally)
    heading = f"Tested {len(scores):,} trait(s) in {len(networks):,} tissue(s), {options.null} null"
    tally.log(heading)
    return result


def _tabulate(
    outcomes: Outcomes, traits: list[str], tests: int | None, tally: Tally
) -> Connectivity:
    rows: list[dict[str, object]] = []
    tested: dict[tuple[str, str], Enrichment] = {}
    for (trait, tissue), outcome in outcomes.items():
        row: dict[str, object] = {"trait": trait, "tissue": tissue, "draws": 0}
        if isinstance(outcome, Untestable):
            tally.note(f"{trait} in {tissue} was not tested: {outcome}")
        else:
            tested[trait, tissue] = outcome
            row |= {"genes": outcome.genes, "draws": outcome.draws}
            for name, (whole, top) in {"auc": outcome.auc, "z": outcome.z, "p": outcome.p}.items():
                row |= {name: whole, f"{name}_top": top}
        rows.append(row)
    if not tested:
        (trait, tissue), reason = next(iter(outcomes.items()))
        raise InputError(f"nothing could be tested. For {trait} in {tissue}, {reason}")

    table = pd.DataFrame(rows).reindex(columns=COLUMNS).astype({"genes": "Int64"})
    for p, q in [("p", "q"), ("p_top", "q_top")]:
        table[q] = table.groupby("trait")[p].transform(benjamini_hochberg, tests)
    # By z, because the best tissues often share the smallest p that the draws can show.
    table["place"] = pd.Index(traits).get_indexer(pd.Index(table["trait"]))
    table = table.sort_values(["place", "z", "tissue"], ascending=[True, False, True])

    lengths = [len(outcome.curve["k"]) for outcome in tested.values()]
    names = pd.DataFrame(list(tested), columns=["trait", "tissue"])
    curves = names.take(np.repeat(names.index, lengths)).reset_index(drop=True)
    for column in next(iter(tested.values())).curve:
        curves[column] = np.concatenate([outcome.curve[column] for outcome in tested.values()])
    return Connectivity(
        table[COLUMNS].reset_index(drop=True), curves.astype({"k": int, "genes": int})
    )
