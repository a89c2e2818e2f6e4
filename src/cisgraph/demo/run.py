"""The demo: a simulated world, taken through a study to its report."""

import json
import shlex
from pathlib import Path
from typing import Any

import pandas as pd

from cisgraph.demo.association import write_association_study
from cisgraph.demo.simulate import PLANTED, simulate
from cisgraph.errors import InputError
from cisgraph.home import replacing
from cisgraph.knowledge_base import KnowledgeBase
from cisgraph.progress import log
from cisgraph.study.running import run
from cisgraph.version import __version__
from cisgraph.workflows.circuits.infer import infer

TRAIT = "demo"
MARK = ".cisgraph-demo"
STUDY = f"""build = "hg19"
genes = "inputs/genes.bed"
circuit = "inputs/circuit"
panel = "inputs/panel"
annotations = "inputs/annotations"
report = {{ path = "report.html", loci = 5 }}

[gwas]
{TRAIT} = "inputs/gwas.tsv.gz"

[finemap]
iterations = 200
"""


def infer_from(inputs: Path, circuit: Path, **options: Any) -> pd.DataFrame:
    """`circuits infer` on the files that a simulated world writes."""
    files: dict[str, Any] = {
        name: inputs / f"{name}.bed" for name in ("transcripts", "promoters", "enhancers", "motifs")
    }
    files |= {"expression": inputs / "expression.tsv.gz", "samples": inputs / "samples.tsv"}
    return infer(circuit, **{**files, "build": "hg19", **options})


def _planted_in(folder: Path, seed: int) -> dict[str, str]:
    """Simulate the inputs, unless they are there. Returns the planted tissue, variant and gene."""
    mark, inputs = folder / MARK, folder / "inputs"
    if folder.exists() and any(folder.iterdir()) and not mark.exists():
        raise InputError(f"{folder} holds other files; choose a new folder with --folder")
    folder.mkdir(parents=True, exist_ok=True)
    mark.touch()
    *made_for, planted = json.loads(mark.read_bytes() or "[{}]")
    if made_for != [__version__, seed] or not inputs.exists():
        mark.write_bytes(b"")
        world = simulate(seed)
        world.write(inputs)
        world.write_evidence(inputs, seed)
        planted = {"tissue": PLANTED, **write_association_study(world, inputs, seed)}
        log.info(f"Simulated a genome, its expression and a GWAS, in {inputs}")
        infer_from(inputs, inputs / "circuit")
        with replacing(mark) as file:
            file.write(json.dumps([__version__, seed, planted]).encode())
    return dict(planted)


def run_demo(folder: Path, seed: int = 0) -> pd.DataFrame:
    planted, home = _planted_in(folder, seed), folder / "home"
    (folder / "study.toml").write_text(STUDY)
    # An empty URI means this home's own server, whatever the environment names.
    kb = KnowledgeBase(home, uri="")
    try:
        run(folder / "study.toml", kb)
        tissue = kb.list_results(TRAIT).iloc[0]
        gene = kb.query("genes", trait=TRAIT, tissue=tissue["tissue"], limit=1).iloc[0]
        variants = kb.finemapping(TRAIT).table
        variant = variants[variants["locus"] == gene["locus"]].nlargest(1, "pip").iloc[0]
    finally:
        kb.stop()
    log.info(
        f"\nOpen {folder / 'report.html'}. The server is stopped; to see the graph:\n"
        f"  cisgraph --home {shlex.quote(str(home))} db browser\n"
    )
    found = [
        ("tissue", tissue["tissue"], f"first by connectivity, with q = {tissue['q']:.2g}"),
        ("variant", variant["variant"], f"a PIP of {variant['pip']:.2f} at the strongest locus"),
        ("gene", gene["gene"], f"reached by a PIP of {gene['pip']:.2f} through an element"),
    ]
    rows = [(what, planted[what], name, why) for what, name, why in found]
    return pd.DataFrame(rows, columns=["what", "planted", "found", "evidence"])
