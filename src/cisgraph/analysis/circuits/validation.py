"""A circuit's edges against independent data, each beside the paper's baselines."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.circuits.accuracy import Scores, assess
from cisgraph.analysis.circuits.coexpression import FEWEST_SAMPLES, check_samples
from cisgraph.analysis.correlation import unit_ranks
from cisgraph.analysis.intervals import Intervals
from cisgraph.arrays import Indices, Singles
from cisgraph.circuit import Circuit, exact
from cisgraph.errors import InputError

Rows = Iterator[tuple[object, ...]]
SHUFFLES = 999


class Correlations:
    """Spearman correlations across a circuit's samples, between its elements and genes."""

    def __init__(self, circuit: Circuit, kind: str) -> None:
        self._circuit = circuit
        self._activity = circuit.kinds[kind].activity

    @cached_property
    def _element_ranks(self) -> Singles:
        return unit_ranks(self._activity.T)

    def known(self, genes: Sequence[str]) -> bool:
        enough = len(self._circuit.samples) >= FEWEST_SAMPLES
        return enough and bool(self._circuit.expression.index.isin(genes).any())

    def _gene_ranks(self, genes: Sequence[str]) -> Singles:
        return unit_ranks(self._circuit.expression.reindex(list(genes), fill_value=0).to_numpy())

    def to_all(self, gene: str) -> Singles:
        return self._element_ranks @ self._gene_ranks([gene]).ravel()

    def of_pairs(self, elements: Indices, genes: Sequence[str]) -> Singles:
        codes, distinct = pd.factorize(np.array(genes, object))
        ranks = self._gene_ranks(list(distinct))
        pieces = np.array_split(np.arange(len(codes)), len(codes) // 8192 + 1)
        return np.concatenate(
            [np.vecdot(self._element_ranks[elements[it]], ranks[codes[it]]) for it in pieces]
        )


@dataclass(frozen=True, eq=False)
class Experiment:
    """One TF's ChIP-seq in one tissue. Each replicate has places and a `score`."""

    tf: str
    tissue: str
    replicates: list[pd.DataFrame]


def against_chip(circuit: Circuit, experiments: Sequence[Experiment], seed: int) -> Rows:
    """The candidates are all elements of a kind, and the truth is the first replicate's peaks."""
    everything = pd.concat(peaks for it in experiments for peaks in it.replicates)
    bound = Intervals.of(everything)
    several_tfs = len({it.tf for it in experiments}) > 1
    rng = np.random.default_rng(seed)
    for kind, elements in circuit.kinds.items():
        places, correlations = Intervals.of(elements.table), Correlations(circuit, kind)
        for experiment in experiments:
            motifs = elements.motifs[elements.motifs["tf"] == circuit.tfs.index(experiment.tf)]
            confidence = np.zeros(len(places))
            confidence[motifs["element"]] = motifs["confidence"]
            activity = exact(elements.activity[circuit.tissues[experiment.tissue]].max(axis=0))
            methods: dict[str, Scores] = {"circuit": confidence * activity, "motif": confidence}
            if correlations.known([experiment.tf]):
                methods["correlation"] = rho = correlations.to_all(experiment.tf)
                methods["motif and correlation"] = confidence * (1 + rho) / 2
            first, *others = experiment.replicates
            peaks = Intervals.of(first)
            if several_tfs:  # within one TF's own peaks, a shuffle would change nothing
                methods["shuffled peaks"] = _signal(places, peaks.shuffled(bound, rng), first)
            if others:
                methods["replicate"] = _signal(places, Intervals.of(others[0]), others[0])
            case = f"{experiment.tf} in {experiment.tissue}"
            yield from assess(f"TF-{kind}", case, methods, places.touches(peaks))


def _signal(elements: Intervals, places: Intervals, peaks: pd.DataFrame) -> NDArray[np.float64]:
    element, peak = elements.pairs(places)
    signal = np.zeros(len(elements))
    np.maximum.at(signal, element, peaks["score"].fillna(0).rank(method="dense").to_numpy()[peak])
    return signal


@dataclass(frozen=True, eq=False)
class Predictions:
    """`links` has `element` (a row of `enhancers`), `gene` and `weight`; `starts` has `gene`."""

    method: str
    enhancers: pd.DataFrame
    links: pd.DataFrame
    starts: pd.DataFrame
    correlations: Correlations | None = None


def against_eqtls(
    case: str, predicted: Predictions, eqtls: pd.DataFrame, reach: int, rng: np.random.Generator
) -> Rows:
    """The candidates pair each enhancer that holds an eQTL with each gene that starts in reach."""
    enhancers, starts = Intervals.of(predicted.enhancers), Intervals.of(predicted.starts)
    holder, eqtl = enhancers.pairs(Intervals.of(eqtls))
    true = pd.MultiIndex.from_arrays([holder, eqtls["gene"].to_numpy()[eqtl]])
    holders = np.unique(holder)
    near, start = enhancers[holders].pairs(starts.widened(reach, reach))
    pairs = pd.DataFrame(
        {
            "element": holders[near],
            "gene": predicted.starts["gene"].to_numpy()[start],
            "distance": np.abs(enhancers[holders[near]].distances_to(starts[start])),
        }
    )
    distances = pairs.groupby(["element", "gene"])["distance"].min()
    # An enhancer whose eQTLs' genes are all unknown or out of reach has no right answer.
    truth = pd.Series(distances.index.isin(true), distances.index)
    answerable = truth.groupby(level="element").transform("any")
    distances, truth = distances[answerable], truth[answerable]
    if truth.empty:
        return

    def best_of_each(values: NDArray[np.number]) -> Scores:
        by_pair = pd.Series(values, distances.index)
        return (by_pair == by_pair.groupby(level="element").transform("max")).to_numpy()

    weights = predicted.links.groupby(["element", "gene"])["weight"].max()
    lowest = min(0, weights.min() - 1) if len(weights) else 0
    methods = {
        predicted.method: weights.reindex(distances.index, fill_value=lowest).to_numpy(),
        "nearest gene": best_of_each(-distances.to_numpy()),
    }
    element, genes = (distances.index.get_level_values(level) for level in ("element", "gene"))
    if predicted.correlations and predicted.correlations.known(genes.tolist()):
        rho = predicted.correlations.of_pairs(element.to_numpy(), genes.tolist())
        methods["most correlated gene"] = best_of_each(rho)
    methods["random gene"] = best_of_each(rng.random(len(distances)))
    methods["all genes in reach"] = np.ones(len(distances))
    yield from assess("enhancer-gene", case, methods, truth.to_numpy())


def against_expression(
    in_degrees: Mapping[str, pd.Series[float]], expression: pd.DataFrame, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each gene's correlation across tissues, and their mean against shuffles of the tissues."""
    check_samples(len(in_degrees), "tissues with both a network and expression")
    degrees = pd.DataFrame(in_degrees).fillna(0)
    genes = degrees.index.intersection(expression.index).sort_values()
    wiring = unit_ranks(degrees.loc[genes].to_numpy())
    levels = unit_ranks(expression.loc[genes, list(in_degrees)].to_numpy())
    varying = wiring.any(axis=1) & levels.any(axis=1)
    if not varying.any():
        raise InputError("no gene varies in both its in-degree and its expression")
    wiring, levels = wiring[varying].astype(np.float64), levels[varying].astype(np.float64)
    rho = np.vecdot(wiring, levels).round(6)

    # One shuffle serves all genes, which are far from independent. Its mean is then a trace.
    between = wiring.T @ levels / len(rho)
    tissues = np.arange(len(between))
    shuffles = np.random.default_rng(seed).permuted(np.tile(tissues, (SHUFFLES, 1)), axis=1)
    null = between[tissues, shuffles].sum(axis=1)
    summary = {
        "tissues": len(tissues),
        "genes": len(rho),
        "median_correlation": np.median(rho),
        "share_positive": (rho > 0).mean(),
        "mean_correlation": rho.mean(),
        "mean_if_shuffled": null.mean(),
        "p": (1 + (null >= between.trace() - 1e-12).sum()) / (1 + SHUFFLES),
    }
    return pd.DataFrame({"gene": genes.to_numpy()[varying], "correlation": rho}), pd.DataFrame(
        [summary]
    )
