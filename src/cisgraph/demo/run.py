"""The demo: the circuits and GWAS of a simulated world, taken through the graph to a report."""

import shlex
from pathlib import Path
from typing import Any

import pandas as pd

from cisgraph.demo.association import write_association_study
from cisgraph.demo.simulate import PLANTED, simulate
from cisgraph.errors import InputError
from cisgraph.knowledge_base import KnowledgeBase
from cisgraph.progress import log
from cisgraph.report.connectivity import save_plots
from cisgraph.report.tables import columns_of, write_table
from cisgraph.workflows.circuits.infer import infer

TRAIT = "demo"
MARK = ".cisgraph-demo"


def infer_from(inputs: Path, circuit: Path, **options: Any) -> pd.DataFrame:
    """`circuits infer` on the files that a simulated world writes."""
    files: dict[str, Any] = {
        name: inputs / f"{name}.bed" for name in ("transcripts", "promoters", "enhancers", "motifs")
    }
    files |= {"expression": inputs / "expression.tsv.gz", "samples": inputs / "samples.tsv"}
    return infer(circuit, **{**files, "build": "hg19", **options})


def run_demo(folder: Path, seed: int = 0) -> pd.DataFrame:
    if folder.exists() and any(folder.iterdir()) and not (folder / MARK).exists():
        raise InputError(f"{folder} holds other files; choose a new folder with --folder")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARK).touch()
    inputs, home = folder / "inputs", folder / "home"
    world = simulate(seed)
    world.write(inputs)
    world.write_evidence(inputs, seed)
    planted = write_association_study(world, inputs, seed)
    log.info(
        f"Simulated a trait whose genes share their TFs in {PLANTED}; the files are in {inputs}"
    )
    infer_from(inputs, inputs / "circuit")

    # An empty URI means this home's own server, whatever the environment names.
    knowledge = KnowledgeBase(home, uri="")
    try:
        knowledge.load_genes(inputs / "genes.bed", build="hg19")
        tissues = knowledge.load_circuit(inputs / "circuit")["tissue"]
        knowledge.load_gwas(inputs / "gwas.tsv.gz", trait=TRAIT, build="hg19")
        knowledge.load_panel(inputs / "panel", build="hg19")
        knowledge.score_genes(TRAIT, panel="panel")
        result = knowledge.connectivity(TRAIT, tissues, seed=seed)
        knowledge.finemap(TRAIT, panel="panel", seed=seed)
        found = knowledge.query("genes", trait=TRAIT, limit=1).iloc[0]
        lead = knowledge.finemapping(TRAIT).table.query("locus == @found.locus").nlargest(1, "pip")
        report = knowledge.report(folder / "report.html", TRAIT, loci=3)
    finally:
        knowledge.stop()

    with (folder / "ranking.tsv").open("w") as file:
        write_table(columns_of(result.table), file, "tsv")
    save_plots(result, folder)
    best = result.table.iloc[0]
    verdict = "the planted tissue" if best["tissue"] == PLANTED else f"though {PLANTED} was planted"
    log.info(
        f"\nFirst is {best['tissue']} (z = {best['z']:.1f}, q = {best['q']:.2g}), {verdict}.\n"
        f"The strongest locus leads from {lead['variant'].item()} to {found['gene']}; "
        f"{planted['variant']} and {planted['gene']} were planted.\n"
        f"Look at {report}.\n"
        "The server is stopped. To see the graph:\n"
        f"  cisgraph --home {shlex.quote(str(home))} db browser\n"
    )
    return result.table
