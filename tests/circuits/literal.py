"""Circuits as the paper describes them, one edge at a time."""

from collections import defaultdict
from math import sqrt

import numpy as np
import pandas as pd

from cisgraph.analysis.circuits.distance import default_curve

BED = ["chromosome", "start", "end", "id", "score", "strand", "gene"]


def bed(path):
    table = pd.read_table(path, header=None)
    return list(table.set_axis(BED[: table.shape[1]], axis=1).itertuples())


def overlaps(region, chromosome, start, end):
    return region.chromosome == chromosome and region.start < end and start < region.end


def window(region, upstream, downstream):
    left, right = (upstream, downstream) if region.strand == "+" else (downstream, upstream)
    return region.chromosome, region.start - left, region.end + right


def confidences(motifs, place):
    best = defaultdict(float)
    for motif in motifs:
        if overlaps(motif, *place):
            best[motif.id] = max(best[motif.id], motif.score)
    return best


def activity(row):
    """The share of the expressing samples that are no higher."""
    expressed = [value for value in row if value > 0]
    return [sum(it <= value for it in expressed) / max(1, len(expressed)) for value in row]


def distance_weight(distance):
    curve = default_curve()
    return np.interp(np.log(max(distance, 1)), np.log(curve["distance"]), curve["weight"])


def networks(folder):
    """Each tissue's {(tf, gene): weight}, from the files of a simulated world."""
    isoforms, promoters, enhancers, motifs = (
        bed(folder / f"{name}.bed") for name in ("transcripts", "promoters", "enhancers", "motifs")
    )
    expression = pd.read_table(folder / "expression.tsv.gz", index_col=0)
    x = {
        name: dict(zip(expression, activity(row), strict=True))
        for name, row in expression.iterrows()
    }
    c = {it.id: confidences(motifs, window(it, 400, 50)) for it in promoters}
    c |= {it.id: confidences(motifs, (it.chromosome, it.start, it.end)) for it in enhancers}

    routes = defaultdict(lambda: defaultdict(float))
    tissue_of = pd.read_table(folder / "samples.tsv", index_col=0)["tissue"]
    for isoform in isoforms:
        own = [
            it
            for it in promoters
            if it.strand == isoform.strand and overlaps(it, *window(isoform, 250, 500))
        ]
        near = [it for it in enhancers if overlaps(it, *window(isoform, 500_000, 500_000))]
        for sample, tissue in tissue_of.items():
            y = max((x[it.id][sample] for it in own), default=0)
            links = [("promoter", it, x[it.id][sample]) for it in own]
            for it in near:
                d = distance_weight(max(it.start - isoform.start, isoform.start - it.end + 1))
                links.append(("enhancer", it, d * sqrt(x[it.id][sample] * y)))
            for route, element, weight in links:
                for tf, confidence in c[element.id].items():
                    best = routes[tissue, tf, isoform.gene]
                    best[route] = max(best[route], confidence * weight)

    found = defaultdict(dict)
    for (tissue, tf, gene), best in routes.items():
        if sum(best.values()) > 0:
            found[tissue][tf, gene] = sum(best.values())
    return found


def extended_jaccard(a, b):
    dot = sum(weight * b.get(edge, 0) for edge, weight in a.items())
    return dot / (sum(it**2 for it in a.values()) + sum(it**2 for it in b.values()) - dot)


def average_precision(scores, truth):
    area, recalled, best_f = 0, 0, 0
    for threshold in sorted(set(scores), reverse=True):
        called = [true for score, true in zip(scores, truth, strict=True) if score >= threshold]
        precision, recall = sum(called) / len(called), sum(called) / sum(truth)
        area += precision * (recall - recalled)
        recalled = recall
        if recall:
            best_f = max(best_f, 2 * precision * recall / (precision + recall))
    return area, best_f
