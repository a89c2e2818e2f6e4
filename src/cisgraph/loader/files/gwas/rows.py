"""One piece of a file of summary statistics, as arrays."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cisgraph.analysis.normal import neg_log10_p_of
from cisgraph.arrays import Doubles
from cisgraph.loader.files.gwas.formats import FROM_ID
from cisgraph.loader.files.gwas.roles import Roles
from cisgraph.loader.files.p_values import strengths
from cisgraph.loader.files.tables import Table, as_mask
from cisgraph.loader.files.variants import (
    LONGEST_CHROMOSOME,
    NO_CHROMOSOME,
    SCAFFOLD,
    Columns,
    chromosome_codes,
    encoded_alleles,
    only,
    rs_numbers,
    variant_positions,
)

ON_SCAFFOLDS = "rows on scaffolds, left out"
# Programs write these for any smaller p: 1e-300, and the least normal and subnormal floats.
FLOORS = np.array([300, 307.65, 308, 323, 323.3])
_SPELLED_ID = (
    r"(?i)^(?:rs\d+[:_])??(?:chr)?(?P<chromosome>\d\d?|XY?|Y|MT?)[:_-](?P<position>\d{1,9})"
    r"(?:[:_-](?P<first>[ACGT]+)[:_/-](?P<second>[ACGT]+))?(?:$|[:_-])"
)


def read_rows(table: Table, roles: Roles, shift: int) -> tuple[Columns, Counter[str]]:
    """The usable rows, and counts by reason. `shift` is added to positions."""
    counts: Counter[str] = Counter()
    columns = _names(table, roles, shift)
    kept = np.ones(len(table), bool)

    def leave_out(reason: str, rows: NDArray[np.bool_]) -> None:
        counts[reason] += int(np.count_nonzero(rows & kept))
        kept[rows] = False

    if "test" in roles.columns:
        additive = table.matches(roles.columns["test"], r"ADD(-WGR-\w+)?|")
        leave_out("rows of covariates or other models than ADD, left out", ~additive)
    leave_out(ON_SCAFFOLDS, columns["chromosome"] == SCAFFOLD)
    unplaced = (columns["chromosome"] < 0) | (columns["position"] == 0)
    columns["chromosome"][unplaced], columns["position"][unplaced] = NO_CHROMOSOME, 0
    leave_out("rows with neither a place nor an rsID, left out", unplaced & (columns["rs"] == 0))
    columns |= _statistics(table, roles, kept, counts) | _details(table, roles)
    leave_out("rows without a p-value, left out", np.isnan(columns["neg_log10_p"]))
    return only(columns, kept), counts


def _names(table: Table, roles: Roles, shift: int) -> Columns:
    given, twenty_five = roles.columns, roles.format.twenty_five
    rs = np.zeros(len(table), np.uint32)
    for column in roles.ids:
        if not rs.all():
            rs = np.where(rs > 0, rs, rs_numbers(table.text(column)))
    has_places = {"chromosome", "position"} <= given.keys()
    spelled = {} if has_places and "effect_allele" in given else _spelled_in_ids(table, roles)
    chromosomes = (
        table.text(given["chromosome"]) if "chromosome" in given else spelled["chromosome"]
    )
    if "position" in given:
        positions = variant_positions(table, given["position"])
        positions[positions > 0] += shift
    else:
        positions = pc.utf8_lpad(spelled["position"], 1, "0").cast(pa.int32()).to_numpy()
        positions = np.where(positions < LONGEST_CHROMOSOME, positions, 0)
    if "effect_allele" in given:
        effect, other = table.text(given["effect_allele"]), pa.repeat("", len(table))
        for column in roles.others:
            cells = table.text(column)
            other = pc.if_else(pc.equal(cells, effect), other, cells)
    else:
        effect, other = spelled["second"], spelled["first"]
    return {
        "chromosome": chromosome_codes(chromosomes, twenty_five),
        "position": positions,
        "rs": rs,
        "effect_allele": encoded_alleles(effect),
        "other_allele": encoded_alleles(other),
    }


def _spelled_in_ids(table: Table, roles: Roles) -> dict[str, pa.Array]:
    """The parts of ids like `chr1:1000:A:G`, from the first column that has such an id."""
    parts = pc.extract_regex(pa.nulls(len(table), pa.string()), _SPELLED_ID)
    for column in roles.ids:
        if as_mask(parts.is_null()).any():
            parts = pc.coalesce(parts, pc.extract_regex(table.text(column), _SPELLED_ID))
    return {it.name: pc.struct_field(parts, it.name).fill_null("") for it in parts.type}


def _numbers(table: Table, roles: Roles, role: str) -> Doubles:
    if role not in roles.columns:
        return np.full(len(table), np.nan)
    read = table.counts if role in ("n", "n_eff", "cases", "controls") else table.numbers
    return read(roles.columns[role])


def _statistics(
    table: Table, roles: Roles, kept: NDArray[np.bool_], counts: Counter[str]
) -> Columns:
    given = roles.columns
    beta, se, z = (_numbers(table, roles, role) for role in ("beta", "se", "z"))
    if "se" in given:
        table.refuse(se < 0, given["se"], "is negative, so it is no standard error")
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if "odds_ratio" in given:
            ratio = _numbers(table, roles, "odds_ratio")
            advice = "is negative, so it is no odds ratio; for its logarithm use --column beta="
            table.refuse(ratio < 0, given["odds_ratio"], advice + "COLUMN")
            beta = np.where(np.isnan(beta), np.log(ratio), beta)
        direction = np.sign(np.nan_to_num(np.where(np.abs(beta) > 0, beta, z))).astype(np.int8)
        z = np.where(np.isnan(z), beta / se, z)
    z[~(np.abs(z) < 1e100)] = np.nan

    if "p" in given:
        values = _numbers(table, roles, "p")
        strength = strengths(table, given["p"], values, roles.p_scale)
        _recover_floors(table, roles, strength, z, kept, counts)
        counts["rows whose p is far from what their effect implies (p is used)"] += int(
            np.count_nonzero(kept & _disagree(strength, z))
        )
    else:
        strength = neg_log10_p_of(z)
    columns: Columns = {"neg_log10_p": strength}
    has_allele = "effect_allele" in given or roles.format.alleles == FROM_ID
    if has_allele and not roles.doubt:
        columns |= {"direction": direction, "beta": np.where(np.isinf(beta), np.nan, beta)}
        columns |= {"se": se} if "se" in given else {}
    return columns


def _disagree(strength: Doubles, z: Doubles) -> NDArray[np.bool_]:
    """By more than 1 and a third. The bounds on |z| from p spare a slower, exact one."""
    highest = np.sqrt(2 * np.log(10) * strength)
    size = np.abs(z)
    apart: NDArray[np.bool_] = (size > 1.3 * highest + 0.6) | (size < 0.7 * highest - 1.2)
    return apart & np.isfinite(strength)


def _recover_floors(
    table: Table,
    roles: Roles,
    strength: Doubles,
    z: Doubles,
    kept: NDArray[np.bool_],
    counts: Counter[str],
) -> None:
    rows = np.flatnonzero((strength > FLOORS[0] - 0.01) & kept)
    if not len(rows):
        return
    zero = np.isinf(strength[rows])
    floored = zero | (np.abs(strength[rows, None] - FLOORS) < 0.01).any(axis=1)
    other = np.abs(_numbers(table, roles, "neg_log10_p")[rows])
    other = np.where(np.isfinite(other), other, neg_log10_p_of(z[rows]))
    better = floored & (other > np.where(zero, 0, strength[rows]))
    strength[rows[better]] = other[better]
    counts["p of 0 or at a floor, recovered from other columns"] += int(better.sum())


def _details(table: Table, roles: Roles) -> Columns:
    given = roles.columns
    columns = {
        role: _numbers(table, roles, role)
        for role in ("frequency", "n", "n_eff", "info", "r2pred", "r2_held_out", "clump_size")
        if role in given
    }
    if "n" not in given and {"cases", "controls"} <= given.keys():
        columns["n"] = _numbers(table, roles, "cases") + _numbers(table, roles, "controls")
    if "frequency" in given:
        frequency = columns["frequency"]
        columns["frequency"] = np.where((frequency >= 0) & (frequency <= 1), frequency, np.nan)
    with np.errstate(over="ignore"):
        return {role: values.astype(np.float32) for role, values in columns.items()}
