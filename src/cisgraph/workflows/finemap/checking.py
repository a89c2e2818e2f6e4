"""Fine-mapped variants against eQTLs and conservation."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
import pandas as pd

from cisgraph.analysis.nearest import points_of
from cisgraph.circuit import Findings
from cisgraph.errors import InputError
from cisgraph.loader.files.sources import PathLike, Paths, as_paths

CUTOFFS = range(100, 501, 25)


class Evidence(TypedDict, total=False):
    eqtls: Paths
    eqtl_build: str | None
    chain: PathLike | None
    footprints: Paths
    conservation: Paths
    top: Sequence[int]


def check(variants: pd.DataFrame, build: str, stated: Evidence) -> Findings:
    # These are slow to import, and `KnowledgeBase` imports this module.
    from cisgraph.analysis.enrichment.design import design_at
    from cisgraph.analysis.finemap.checks import compare_rankings
    from cisgraph.analysis.intervals import Intervals
    from cisgraph.loader.files.builds import known_build
    from cisgraph.names import GeneNames
    from cisgraph.workflows.circuits.studies import read_all_eqtls
    from cisgraph.workflows.enrichment.annotations import annotations_from_files

    eqtls, footprints, conservation = (
        as_paths(it)
        for it in (
            stated.get("eqtls", ()),
            stated.get("footprints", ()),
            stated.get("conservation", ()),
        )
    )
    if not (eqtls or conservation) or (footprints and not eqtls):
        raise InputError("give --eqtls, perhaps with --footprints; or --conservation; or both")
    if variants[["chromosome", "position"]].isna().any(axis=None):
        raise InputError("the fine-mapped variants have no positions")
    site, build = points_of(variants).ends, known_build(build)
    variants, site = variants.take(np.argsort(site, kind="stable")), np.sort(site)
    measures = {}
    if eqtls:
        own_build = known_build(stated.get("eqtl_build") or build)
        found = read_all_eqtls(eqtls, GeneNames(), own_build, build, stated.get("chain"))
        is_eqtl = np.isin(site, Intervals.of(found).ends)
        if footprints:
            inside = design_at(annotations_from_files(footprints, build, {}, {}).items, site)
            is_eqtl &= inside.any_of([*inside.flags, *inside.measures])
        measures["eQTL"] = is_eqtl.astype(np.float64)
    if conservation:
        scores = annotations_from_files(conservation, build, {}, {}).items
        design = design_at(scores, site)
        measures |= {it.name: design.column(it.name).astype(np.float64) for it in scores}
    return compare_rankings(variants, measures, stated.get("top") or CUTOFFS)
