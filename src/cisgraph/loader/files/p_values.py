"""p-values as files write them, read as -log10 p."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cisgraph.loader.files.tables import Table, with_decimal_point
from cisgraph.tally import Tally

P_KEYS = ["p", "pvalue", "pval", "pvalues", "pvals", "genep", "genepvalue", "pmulti", "pjoint"]
NEG_LOG10_KEYS = [
    *("neglog10p", "neglog10pvalue", "neglog10pval", "minuslog10p", "log10p", "log10pvalue"),
    *("mlog10p", "mlogp", "logp", "logpvalue", "lp"),
]
SCALE_NAMES = {"p": "p", "neg-log10": "-log10 p", "log10": "log10 p", "ln": "ln p"}
ZERO_P = 324.0  # -log10 of a p just too small for a float
_FACTORS = {"neg-log10": 1, "log10": -1, "ln": -1 / np.log(10)}
_LOGARITHMS = "for a column of logarithms use --p-scale neg-log10, log10 or ln"


def strengths(
    table: Table, column: int, values: NDArray[np.float64], scale: str
) -> NDArray[np.float64]:
    """-log10 p from a column's numbers. It is exact also where p is too small for a float."""
    if scale != "p":
        strength: NDArray[np.float64] = values * _FACTORS[scale] + 0.0
        sign = "negative" if scale == "neg-log10" else "positive"
        problem = f"is {sign}, so it is no {SCALE_NAMES[scale]}; state the scale with --p-scale"
        table.refuse(strength < 0, column, problem)
        return strength
    table.refuse((values < 0) | (values > 1), column, f"is not a p-value; {_LOGARITHMS}")
    with np.errstate(divide="ignore"):
        strength = 0.0 - np.log10(values)
        if len(tiny := np.flatnonzero(values < 1e-300)):
            text = with_decimal_point(table.text(column).take(tiny))
            parts = pc.extract_regex(text, r"^(?P<digits>[^eE]+)[eE](?P<power>[-+]?\d+)$")
            digits, power = (
                pc.struct_field(parts, name).fill_null("0").cast(pa.float64()).to_numpy()
                for name in ("digits", "power")
            )
            written = -np.log10(np.abs(digits)) - power
            strength[tiny] = np.where(np.isfinite(written), written, strength[tiny])
    return strength


def floor_zeros(strength: NDArray[np.float64], tally: Tally) -> None:
    """Give a p of 0 the rank of the strongest."""
    if (zero := np.isinf(strength)).any():
        floor = max(ZERO_P, strength[np.isfinite(strength)].max(initial=0))
        strength[zero] = floor
        tally.count(f"p of 0, taken as 1e-{floor:.0f}", int(zero.sum()))
