"""The layers of a circuit, from places on the genome and expression."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisgraph.analysis.circuits.distance import distance_weights
from cisgraph.analysis.circuits.options import Windows
from cisgraph.analysis.correlation import ranks
from cisgraph.analysis.intervals import Intervals
from cisgraph.arrays import Indices, Mask
from cisgraph.circuit import Activities, strongest


def _oriented(places: Intervals, plus: Mask, minus: Mask, up: int, down: int) -> Intervals:
    """Widened upstream and downstream. What lies on both strands or neither gets both windows."""
    plus, minus = plus | ~minus, minus | ~plus
    return places.widened(np.maximum(up * plus, down * minus), np.maximum(down * plus, up * minus))


def _strands(table: pd.DataFrame) -> tuple[Mask, Mask]:
    return (table["strand"] == "+").to_numpy(), (table["strand"] == "-").to_numpy()


def _links(
    elements: Intervals, starts: Intervals, element: Indices, isoform: Indices
) -> pd.DataFrame:
    distances = np.abs(elements[element].distances_to(starts[isoform]))
    links = pd.DataFrame({"element": element, "isoform": isoform, "distance": distances})
    return links.take(np.lexsort((isoform, element))).reset_index(drop=True)


def promoter_links(
    promoters: pd.DataFrame, isoforms: pd.DataFrame, windows: Windows
) -> pd.DataFrame:
    """A peak initiates the isoforms at whose start it lies, unless it is on the other strand."""
    peaks, starts = Intervals.of(promoters), Intervals.of(isoforms)
    (peak_plus, peak_minus), (plus, minus) = _strands(promoters), _strands(isoforms)
    near = _oriented(starts, plus, minus, windows.promoter_upstream, windows.promoter_downstream)
    peak, isoform = peaks.pairs(near)
    opposed = (peak_plus[peak] & minus[isoform]) | (peak_minus[peak] & plus[isoform])
    kept = ~opposed | windows.ignore_strand
    return _links(peaks, starts, peak[kept], isoform[kept]).assign(weight=1.0)


def enhancer_links(
    enhancers: pd.DataFrame, isoforms: pd.DataFrame, windows: Windows, curve: pd.DataFrame
) -> pd.DataFrame:
    places, starts = Intervals.of(enhancers), Intervals.of(isoforms)
    reach = windows.enhancer_distance
    links = _links(places, starts, *places.pairs(starts.widened(reach, reach)))
    return links.assign(weight=distance_weights(links["distance"].to_numpy(), curve))


def motif_windows(
    promoters: pd.DataFrame, links: pd.DataFrame, isoforms: pd.DataFrame, windows: Windows
) -> Intervals:
    """Where a motif counts for each promoter. A peak without a strand takes its isoforms'."""
    own, theirs = _strands(promoters), _strands(isoforms)
    unstranded = ~(own[0] | own[1])
    plus, minus = (
        mine | (unstranded & (np.bincount(links["element"], its[links["isoform"]], len(mine)) > 0))
        for mine, its in zip(own, theirs, strict=True)
    )
    places = Intervals.of(promoters)
    return _oriented(places, plus, minus, windows.motif_upstream, windows.motif_downstream)


def bound_tfs(windows: Intervals, motifs: pd.DataFrame) -> pd.DataFrame:
    """Each TF's highest confidence in each window. `motifs` has places, `tf` and `confidence`."""
    element, instance = windows.pairs(Intervals.of(motifs))
    hits = {name: motifs[name].to_numpy()[instance] for name in ("tf", "confidence")}
    return strongest(pd.DataFrame({"element": element, **hits}), ["element", "tf"], "confidence")


def activities(expression: NDArray[np.float32], scale: str) -> Activities:
    """Each row on a scale from 0, where it is not expressed, to 1, where it is highest."""
    scaled = expression
    if scale == "rank":
        silent = (expression == 0).sum(axis=1, keepdims=True, dtype=np.float32)
        scaled = ranks(expression, ties="highest") - silent
    if scale != "given":
        highest = scaled.max(axis=1, keepdims=True)
        scaled = np.divide(scaled, highest, out=np.zeros_like(scaled), where=highest > 0)
    return scaled
