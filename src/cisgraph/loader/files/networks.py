"""Edge lists: two columns of names, and perhaps one of weights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cisgraph.arrays import Indices
from cisgraph.errors import InputError
from cisgraph.loader.files.delimited import read_table
from cisgraph.loader.files.sources import Source
from cisgraph.loader.files.tables import NUMBER, Table, as_mask, is_missing
from cisgraph.names import GeneNames, How, Match, unmatched_advice
from cisgraph.network import Network
from cisgraph.tally import Tally

MOST_TFS = 3_000  # humans have about 1,600
_SIDES = "(?:gene|protein|node|symbol|interactor|genesymbol|officialsymbolinteractor|id)"
_NAMED = "(?:gene|node|name|symbol|genesymbol|id)?"
_REGULATOR = re.compile(f"(?:tf|tfs|regulator|transcriptionfactor|regulatory){_NAMED}")
_SOURCE = re.compile(f"(?:source|from|src){_NAMED}")
_TARGET = re.compile(f"(?:target|targets|to|tg|dst){_NAMED}|gene|genesymbol")
_FIRST, _SECOND = re.compile(f"{_SIDES}[1a]|bait"), re.compile(f"{_SIDES}[2b]|prey")
WEIGHT_KEYS = [
    *("weight", "edgeweight", "weights", "score", "combinedscore", "importance", "confidence"),
    *("correlation", "strength", "value", "mor"),
]


@dataclass(frozen=True)
class Layout:
    """What a user states about a network file. None leaves it to the file."""

    directed: bool | None = None
    target_first: bool | None = None
    weighted: bool = True


@dataclass(frozen=True, eq=False)
class ResolvedNetwork:
    """`genes` are the labels that are genes; `given` holds the names that files used instead."""

    network: Network
    genes: list[str]
    given: dict[str, list[str]]


def read_network(source: Source, names: GeneNames, layout: Layout, tally: Tally) -> ResolvedNetwork:
    table = read_table(source, lambda keys: _headed_ends(keys) is not None, tally)
    headed = _headed_ends(table.keys)
    first, second, header_directed = headed or (0, 1, None)
    if layout.target_first is not None:
        first, second = sorted((first, second), reverse=layout.target_first)
    (sources, regulators), (targets, regulated) = table.names(first), table.names(second)
    weights = _weights(table, (first, second), tally) if layout.weighted else np.ones(len(table))

    directed = layout.directed
    if directed is None:
        directed = True if layout.target_first is not None else header_directed
    given = [*regulators, *regulated]
    targets = targets + len(regulators)
    if directed is None:
        directed = not _looks_undirected(given, len(regulators), sources, targets, weights)
    stated = layout.target_first is not None or header_directed
    if directed and not stated and len(regulators) >= max(30, 2 * len(regulated)):
        raise InputError(
            f"{source.origin}: {table.describe(second)} seems to hold the TFs "
            f"({len(regulated):,} names against {len(regulators):,}); "
            "say which with --target-first or --tf-first, or use --undirected"
        )
    tally.note(
        f"read as directed, from TFs in {table.describe(first)} to targets in "
        f"{table.describe(second)}"
        if directed
        else "read as undirected"
    )

    only_regulate = set(regulators) - set(regulated) if directed else set()
    match_of = {
        name: names.match(name, regulator_only=name in only_regulate) for name in set(given)
    }
    matches = [match_of[name] for name in given]
    if names.genes and all(match.how is How.UNMAPPED for match in matches):
        raise InputError(f"{source.origin}: {unmatched_advice(matches)}")
    names.report(match_of.values(), tally)

    lost = np.array([match.how is How.LOST for match in matches])
    undated = ~(lost[sources] | lost[targets])
    tally.count("edges of those dates, left out", int((~undated).sum()))
    tally.count("edges of weight 0, left out", int((undated & (weights == 0)).sum()))
    kept = undated & (weights != 0)
    if not kept.any():
        raise InputError(f"{source.origin} has no edge with two names and a weight other than 0")
    symbols = [match.symbol for match in matches]
    network = Network.from_edges(
        symbols, sources[kept], targets[kept], weights[kept], directed=directed
    )
    tally.count(
        "repeated edges, of which the strongest counts", int(kept.sum()) - network.edge_count
    )
    tally.count("self-loops, kept", int(np.count_nonzero(network.matrix.diagonal())))
    tally.count("negative weights, which connectivity refuses", int((weights < 0).sum()))
    return with_names(network, names, matches)


def given_names(matches: Sequence[Match]) -> dict[str, list[str]]:
    """The other names that were used for each symbol."""
    given: dict[str, set[str]] = {}
    for match in matches:
        if match.given != match.symbol:
            given.setdefault(match.symbol, set()).add(match.given)
    return {name: sorted(used) for name, used in given.items()}


def with_names(network: Network, names: GeneNames, matches: Sequence[Match]) -> ResolvedNetwork:
    targets = zip(network.labels.tolist(), network.is_target.tolist(), strict=True)
    genes = [label for label, is_target in targets if is_target or names.is_gene(label)]
    return ResolvedNetwork(network, genes, given_names(matches))


def _headed_ends(keys: list[str]) -> tuple[int, int, bool | None] | None:
    """The columns of an edge's two ends, and whether their headings imply a direction."""
    layouts = [(_REGULATOR, _TARGET, True), (_SOURCE, _TARGET, None), (_FIRST, _SECOND, False)]
    for start, end, directed in layouts:
        starts = [column for column, key in enumerate(keys) if start.fullmatch(key)]
        ends = [column for column, key in enumerate(keys) if end.fullmatch(key)]
        if starts and ends:
            return starts[0], ends[0], directed
    return None


def _looks_undirected(
    names: list[str],
    first_names: int,
    sources: Indices,
    targets: Indices,
    weights: NDArray[np.float64],
) -> bool:
    """Neither column could be a list of TFs, or every edge also stands the other way round."""
    second_names = len(names) - first_names
    if min(first_names, second_names) > MOST_TFS:
        return True
    if first_names != second_names or first_names < 3:
        return False
    matrix = Network.from_edges(names, sources, targets, weights, directed=True).matrix
    return not (matrix - matrix.T.tocsr()).data.any()


def _weights(table: Table, ends: tuple[int, int], tally: Tally) -> NDArray[np.float64]:
    column = table.find(WEIGHT_KEYS)
    if column is None:
        column = max(ends) + 1
        if column >= table.width or not _holds_numbers(table, column):
            tally.note("no column of weights, so each is 1")
            return np.ones(len(table))
        if table.header and re.fullmatch(
            "[pq](val|value|adj)?|fdr|pmids?|pubmed.*|n|id", table.keys[column]
        ):
            raise InputError(
                f"{table.origin}: {table.describe(column)} does not look like weights; "
                "head the right column `weight`, or use --unweighted"
            )
    if table.header:
        tally.note(f"weights from {table.describe(column)}")
    text = table.text(column)
    if pc.any(pc.match_substring(text, ",")).as_py():
        text = _without_lists(table, column, text, tally)
    weights = table.numbers(column, text)
    table.refuse(~np.isfinite(weights), column, "is no weight; mend it, or use --unweighted")
    return weights


def _holds_numbers(table: Table, column: int) -> bool:
    """Any number makes it a column of weights, in which text is then an error."""
    text = table.text(column)
    if re.fullmatch(NUMBER, text[0].as_py()):
        return True
    numeric = table.matches(column, r"[-+\x{2212}]?[.,]?\d[\d.,e+%-]*")
    return bool((numeric & ~is_missing(text)).any())


def _without_lists(table: Table, column: int, text: pa.Array, tally: Tally) -> pa.Array:
    """Take the highest of a cell's values (`0.98,0.83`). Other commas are decimal ones."""
    grouped = table.matches(column, r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
    with_comma = as_mask(pc.match_substring(text, ","))
    if (grouped == with_comma).all():
        table.refuse(grouped, column, "could be a decimal or thousands; write it with a point")
    listed = table.matches(column, r"-?\d*\.\d+(, ?-?\d*\.\d+)+")
    tally.count("cells with several weights, of which the strongest counts", int(listed.sum()))
    strongest = [
        max(cell.split(","), key=lambda value: abs(float(value))).strip()
        for cell in text.filter(listed).to_pylist()
    ]
    return pc.replace_with_mask(text, pa.array(listed), pa.array(strongest, pa.string()))
