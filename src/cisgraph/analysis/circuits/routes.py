"""A tissue's TF-gene network: the best promoter route plus the best enhancer route."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cisgraph.analysis.compiled import compiled
from cisgraph.arrays import Doubles, Indices
from cisgraph.circuit import Circuit, exact
from cisgraph.network import Network


@dataclass(frozen=True, eq=False)
class TissueLayers:
    """What differs between tissues: each value's highest over the tissue's samples.

    `enhances` is d * sqrt(x * y) for each of the circuit's enhancer links. Its factors come from
    one sample, so it is not the product of the merged activities.
    """

    promoter_activity: Doubles
    enhancer_activity: Doubles
    enhances: Doubles


class Router:
    """A circuit, made ready to give the network of any set of its samples."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        promoters, enhancers = circuit.promoters, circuit.enhancers
        self._initiates = [
            promoters.links[name].to_numpy(np.intp) for name in ("element", "isoform")
        ]
        self._reaches = [enhancers.links[name].to_numpy(np.intp) for name in ("element", "isoform")]
        self._distance_weights = enhancers.links["weight"].to_numpy(np.float64)

        # Both kinds of element are numbered as one list, promoters first.
        self._first_enhancer = shift = len(promoters.table)
        elements = shift + len(enhancers.table)
        bound = np.r_[promoters.motifs["element"], enhancers.motifs["element"] + shift]
        self._motif_starts = np.searchsorted(bound, np.arange(elements + 1)).astype(np.uint64)
        self._motif_tfs = np.r_[promoters.motifs["tf"], enhancers.motifs["tf"]].astype(np.uint32)
        self._confidences = np.r_[promoters.motifs["confidence"], enhancers.motifs["confidence"]]

        # An element may reach several isoforms of a gene, and only the best of them counts.
        gene_of, genes = pd.factorize(circuit.isoforms["gene"], sort=True)
        linked_genes = gene_of[np.r_[self._initiates[1], self._reaches[1]]]
        linked = np.r_[self._initiates[0], self._reaches[0] + shift]
        pairs, self._pair_of_link = np.unique(linked_genes * elements + linked, return_inverse=True)
        self._pair_elements = pairs % elements
        self._gene_starts = np.searchsorted(pairs // elements, np.arange(len(genes) + 1))
        self.names = np.array([*circuit.tfs, *genes], object)

    def layers(self, samples: Sequence[int]) -> TissueLayers:
        circuit = self.circuit
        enhances = np.zeros(len(self._distance_weights))
        for sample in samples:
            if circuit.isoform_activity is None:
                isoforms = np.zeros(len(circuit.isoforms))
                promoters = circuit.promoters.activity[sample][self._initiates[0]]
                np.maximum.at(isoforms, self._initiates[1], exact(promoters))
            else:
                isoforms = exact(circuit.isoform_activity[sample])
            enhancers = exact(circuit.enhancers.activity[sample])
            _raise_to_products(enhances, enhancers, self._reaches[0], isoforms, self._reaches[1])
        return TissueLayers(
            exact(circuit.promoters.activity[list(samples)].max(axis=0)),
            exact(circuit.enhancers.activity[list(samples)].max(axis=0)),
            self._distance_weights * np.sqrt(enhances),
        )

    def edges(self, layers: TissueLayers) -> tuple[Indices, Indices, Doubles]:
        """TF number, gene number and weight."""
        weights = np.zeros(len(self._pair_elements))
        of_links = np.r_[layers.promoter_activity[self._initiates[0]], layers.enhances]
        np.maximum.at(weights, self._pair_of_link, of_links)
        motifs = np.diff(self._motif_starts)[self._pair_elements[weights > 0]].sum()
        return _best_routes(
            self._gene_starts,
            self._pair_elements,
            weights,
            self._first_enhancer,
            (self._motif_starts, self._motif_tfs, self._confidences),
            len(self.circuit.tfs),
            min(int(motifs), len(self.circuit.tfs) * (len(self._gene_starts) - 1)),
        )

    def network(self, layers: TissueLayers) -> Network:
        tfs, genes, weights = self.edges(layers)
        targets = genes + len(self.circuit.tfs)
        return Network.from_edges(self.names, tfs, targets, weights, directed=True)

    def tissue_network(self, tissue: str) -> Network:
        return self.network(self.layers(self.circuit.tissues[tissue]))


@compiled
def _raise_to_products(
    highest: Doubles, first: Doubles, first_of: Indices, second: Doubles, second_of: Indices
) -> None:
    for link in range(len(highest)):
        highest[link] = max(highest[link], first[first_of[link]] * second[second_of[link]])


@compiled
def _best_routes(
    gene_starts: Indices,
    elements: Indices,
    weights: Doubles,
    first_enhancer: int,
    motifs: tuple[Indices, Indices, Doubles],
    tf_count: int,
    most_edges: int,
) -> tuple[Indices, Indices, Doubles]:
    motif_starts, motif_tfs, confidences = motifs
    tfs, genes = np.empty((2, most_edges + 1), np.int32)
    sums = np.empty(most_edges + 1)
    best = np.zeros((2, tf_count))
    found = np.uint64(0)
    for gene in range(len(gene_starts) - 1):
        for pair in range(gene_starts[gene], gene_starts[gene + 1]):
            if weights[pair] > 0:
                element = elements[pair]
                route = best[int(element >= first_enhancer)]
                for motif in range(motif_starts[element], motif_starts[element + 1]):
                    tf = motif_tfs[motif]
                    route[tf] = max(route[tf], confidences[motif] * weights[pair])
        for tf in range(tf_count):  # keeps the edges that exist, without a branch
            total = best[0, tf] + best[1, tf]
            tfs[found], genes[found], sums[found] = tf, gene, total
            found += np.uint64(total > 0)
        best[:] = 0
    return tfs[:found], genes[:found], sums[:found]
