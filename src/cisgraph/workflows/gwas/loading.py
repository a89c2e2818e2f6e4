"""Summary statistics and panels into the home, and their records into the graph."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cisgraph.analysis.gwas.quality import inflation
from cisgraph.analysis.gwas.variants import Gwas
from cisgraph.errors import InputError
from cisgraph.loader.files.chains import read_chain
from cisgraph.loader.files.panels.filesets import Fileset, find_filesets
from cisgraph.loader.files.panels.reader import open_panel, prepare
from cisgraph.loader.files.panels.samples import Choice
from cisgraph.loader.files.sources import LargeSource, PathLike, Paths, check_name, stem
from cisgraph.loader.graph import shelved
from cisgraph.loader.graph.gwas import write_gwas, write_panel
from cisgraph.loader.graph.runs import Run
from cisgraph.progress import log
from cisgraph.queries import catalogue
from cisgraph.tally import Tally
from cisgraph.workflows.gwas.options import Reading
from cisgraph.workflows.gwas.reading import default_trait, gwas_from_file, log_panel
from cisgraph.workflows.loading.builds import check_stored_builds
from cisgraph.workflows.store import Store

_LIFT = "; lift them with --chain"


def load_gwas(
    store: Store, source: PathLike | Gwas, trait: str | None, reading: Reading
) -> pd.DataFrame:
    chain = reading.get("chain")
    stated = {"columns": dict(reading.get("columns") or {}), "chain": chain and str(chain)}
    run = Run("load gwas", {**reading, **stated, "trait": trait})
    if isinstance(source, Gwas):
        if trait is None or any(reading.values()):
            raise InputError("statistics that have been read need a trait, and no other option")
        gwas, trait = source, check_name(trait)
    else:
        trait = default_trait(source) if trait is None else check_name(trait)
        gwas = gwas_from_file(source, reading)
        for path in filter(None, [source, chain]):
            run.inputs[str(path)] = LargeSource(Path(path).expanduser()).sha256
    values = {
        "gwas": shelved.gwas_checksum(gwas),
        "variants": len(gwas),
        "build": gwas.build,
        "signed": gwas.is_signed,
        "inflation": inflation(gwas),
    }
    with store.writing() as writer:
        own = f"the statistics of {trait}"
        check_stored_builds(
            writer.graph, "these statistics", gwas.build, replacing=own, advice=_LIFT
        )
        earlier = writer.graph.read(catalogue.trait_nodes).get(trait, {})
        shelved.save_gwas(writer.shelf, str(values["gwas"]), gwas)
        outcome = "unchanged"
        if earlier.get("gwas") != values["gwas"]:
            outcome = "replaced" if "gwas" in earlier else "loaded"
            writer.graph.write(write_gwas, trait, values, run)
            if "statistic" in earlier:
                log.info(f"The gene scores of {trait} are now stale; run `cisgraph score-genes`")
    del values["gwas"]
    return pd.DataFrame([{"trait": trait, **values, "outcome": outcome}])


def load_panel(
    store: Store,
    paths: Paths,
    name: str | None,
    build: str | None,
    samples: PathLike | None,
    populations: Sequence[str],
    chain: PathLike | None,
) -> pd.DataFrame:
    filesets, tally = find_filesets(paths), Tally()
    name = check_name(_common_name(filesets) if name is None else name)
    lift = read_chain(chain) if chain else None
    files = {"samples": samples and str(samples), "chain": chain and str(chain)}
    run = Run("load panel", {"name": name, "build": build, "population": populations, **files})
    with store.writing() as writer:
        folder = writer.shelf.new_folder()
        prepared = prepare(filesets, Choice(samples, populations), build, folder, tally)
        panel = open_panel(prepared, [str(it.genotypes) for it in filesets], lift, tally)
        log_panel(panel, tally)
        own = f"the variants of panel {name}"
        check_stored_builds(
            writer.graph, "these genotypes", panel.build, replacing=own, advice=_LIFT
        )
        source_build = lift.source if lift else panel.build
        checksum = shelved.save_panel(folder, filesets, prepared, source_build, chain, run.inputs)
        values = {"variants": len(panel), "samples": panel.samples, "build": panel.build}
        earlier = writer.graph.read(catalogue.panel_nodes).get(name, {}).get("checksum")
        outcome = {None: "loaded", checksum: "unchanged"}.get(earlier, "replaced")
        # Written even if unchanged, since the same files may lie in a new place.
        stored = {**values, "checksum": checksum, "folder": folder.name}
        writer.graph.write(write_panel, name, stored, run)
    return pd.DataFrame([{"panel": name, **values, "outcome": outcome}])


def _common_name(filesets: Sequence[Fileset]) -> str:
    """The stem of one set of files; of several, the stem without the chromosome."""
    name = re.sub(r"\.(bed|pgen|bcf)$", "", stem(filesets[0].genotypes.name))
    if len(filesets) > 1:
        name = re.sub(r"(?i)[._-]?chr(\d+|X|Y)|(^|[._-])(\d\d?|X|Y)$", "", name).lstrip("._-")
    return name or filesets[0].genotypes.resolve().parent.name
