"""Independent p-values drawn from the model itself."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from cisgraph.analysis.enrichment.design import Annotation, VariantValues
from cisgraph.analysis.gwas.variants import Gwas
from cisgraph.analysis.intervals import CHROMOSOMES
from cisgraph.workflows.enrichment.annotations import Annotations


@dataclass
class Study:
    """`x` has a column for each annotation."""

    x: np.ndarray
    p: np.ndarray
    gwas: Gwas
    annotations: Annotations

    @property
    def names(self):
        return [annotation.name for annotation in self.annotations.items]


def simulate(weights, groups=None, *, size=6_000, rate=0.05, alpha=0.2, measures=0, seed=0):
    """Flags of density 0.2, but for the last few, which are standard normal."""
    rng, flags = np.random.default_rng(seed), len(weights) - measures
    x = np.c_[rng.random((size, flags)) < 0.2, rng.normal(size=(size, measures))]
    x[:, flags:] = (x[:, flags:] - x[:, flags:].mean(0)) / x[:, flags:].std(0)
    is_risk = rng.random(size) < expit(logit(rate) + x @ weights)
    return study(x, rng.random(size) ** np.where(is_risk, 1 / alpha, 1), groups)


def study(x, p, groups=None):
    nothing = pd.Categorical([""] * len(p))
    variants = pd.DataFrame(
        {
            "chromosome": pd.Categorical.from_codes(np.zeros(len(p), int), CHROMOSOMES),
            "position": 1 + 2_000 * np.arange(len(p), dtype=np.int32),
            "rs": 1 + np.arange(len(p), dtype=np.uint32),
        }
    )
    items = []
    for number, values in enumerate(x.T):
        is_flag = {*values} <= {0, 1}
        packed = np.packbits(values.astype(bool)) if is_flag else values.astype(np.float32)
        group = groups[number] if groups else ""
        items.append(Annotation(f"a{number}", VariantValues(variants, packed), group))
    statistics = variants.assign(
        effect_allele=nothing, other_allele=nothing, neg_log10_p=-np.log10(p)
    )
    return Study(x, p, Gwas(statistics, "hg19"), Annotations(items, "hg19"))
