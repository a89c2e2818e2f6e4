"""What a report says of its methods, and of where its results came from."""

import json
import re
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from cisgraph.report.page import Section

_METHODS = {
    "score-genes": (
        "Gene scores. Each gene's p-value is that of the {statistic} of the chi-squares of the "
        "SNPs within {window:,} bases, given their LD in the panel {panel}, as in Pascal "
        "(Lamparter et al. 2016)."
    ),
    "connectivity": (
        "Connectivity. A trait's top genes are tested for lying closer together in a tissue's "
        "network than those of the {null} null, by a four-step random walk (Marbach et al. 2016, "
        "Nature Methods 13:366). q is Benjamini and Hochberg's, over the trait's tissues. Related "
        "tissues share their wiring and rise together, so the ranking does not say which is "
        "causal. A TF's test regresses its weights on the genes' normal scores, allowing for gene "
        "length, gene density, a gene's total input and the correlation of neighbours."
    ),
    "enrich": (
        "Enrichment. The weights of annotations on the log odds of association come from a mixture "
        "model of the p-values of pruned variants, after RiVIERA (Li et al. 2017). Their standard "
        "errors are those of the setting '{errors}'."
    ),
    "finemap": (
        "Fine-mapping. A variant's PIP is its posterior probability of being causal, with up to "
        "{max_causal} causal variants in a locus and the LD of the panel {panel}. A credible set "
        "holds a signal's causal variant with probability {coverage}. Where z and LD disagree, the "
        "evidence is discounted. Links from elements to genes are predictions, and a motif does "
        "not show that its TF binds."
    ),
}


def _without_folders(value: Any) -> Any:
    """A report is sent to others, who need not learn how the user's disk is laid out."""
    if isinstance(value, list):
        return [_without_folders(it) for it in value]
    is_path = isinstance(value, str) and re.search(r"[/\\]", value)
    return PureWindowsPath(value).name if is_path else value


def _settings(parameters: Mapping[str, Any]) -> str:
    stated = []
    for name, value in parameters.items():
        if name not in ("trait", "tissue", "annotation", "name", "group"):
            value = _without_folders(value)
        if isinstance(value, list) and len(value) > 5:
            stated.append(f"{name}: {len(value):,} of them")
        elif value not in (None, [], {}):
            stated.append(
                f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
            )
    return "; ".join(stated)


def add_methods(page: Section, runs: pd.DataFrame) -> None:
    """`runs` are the rows of `list runs` that the report rests on."""
    records = [it | {"parameters": json.loads(it["parameters"])} for it in runs.to_dict("records")]
    methods = page.part("Methods")
    for command, text in _METHODS.items():
        own = (it["parameters"] for it in records if it["command"] == command)
        for paragraph in dict.fromkeys(text.format_map(it) for it in own):
            methods.text(paragraph)
    provenance = page.part("Provenance")
    steps = runs[["run", "command", "version", "seed"]]
    settings = [_settings(it["parameters"]) for it in records]
    provenance.table("The runs behind these results.", steps.assign(settings=settings))
    files = [
        (it["run"], _without_folders(name), checksum)
        for it in records
        if it["command"].startswith("load")
        for name, checksum in json.loads(it["inputs"]).items()
    ]
    provenance.table(
        "The files that they read.", pd.DataFrame(files, columns=["run", "file", "SHA-256"])
    )
