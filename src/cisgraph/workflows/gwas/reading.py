"""Summary statistics and panels from files."""

import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path

from cisgraph.analysis.gwas.quality import inflation, selection
from cisgraph.analysis.gwas.variants import Gwas, Panel
from cisgraph.loader.files.builds import known_build
from cisgraph.loader.files.chains import read_chain
from cisgraph.loader.files.gwas.reader import read_gwas
from cisgraph.loader.files.gwas.roles import Stated
from cisgraph.loader.files.panels.filesets import find_filesets
from cisgraph.loader.files.panels.reader import open_panel, prepare
from cisgraph.loader.files.panels.samples import Choice
from cisgraph.loader.files.sources import LargeSource, PathLike, Paths, check_name, stem
from cisgraph.tally import Tally
from cisgraph.workflows.gwas.options import Reading


def gwas_from_file(path: PathLike, reading: Reading) -> Gwas:
    if unknown := reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    source, tally = LargeSource(Path(path).expanduser()), Tally()
    stated = Stated(
        reading.get("columns") or {},
        reading.get("p_scale"),
        reading.get("n"),
        reading.get("forward_strand", False),
    )
    chain = read_chain(chain_path) if (chain_path := reading.get("chain")) else None
    gwas = read_gwas(source, stated, reading.get("build"), chain, tally)
    if how := selection(gwas):
        tally.note(f"the variants were {how}, so they can give no gene scores")
    else:
        tally.note(f"genomic inflation: {inflation(gwas):.3f}")
    tally.log(
        f"Read {source.name}: {len(gwas):,} variants" + f" on {gwas.build}" * bool(gwas.build)
    )
    return gwas


def panel_from_files(
    paths: Paths,
    build: str | None,
    samples: PathLike | None,
    populations: Sequence[str],
    chain: PathLike | None = None,
    assumed_build: str | None = None,
) -> Panel:
    """Any converted files last as long as the panel does."""
    filesets, tally = find_filesets(paths), Tally()
    lift = read_chain(chain) if chain else None
    folder = Path(tempfile.mkdtemp(prefix="cisgraph-"))
    try:
        prepared = prepare(filesets, Choice(samples, populations), build, folder, tally)
        names = [str(fileset.genotypes) for fileset in filesets]
        panel = open_panel(prepared, names, lift, tally, assumed_build)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(panel.read, shutil.rmtree, folder, ignore_errors=True)
    log_panel(panel, tally)
    return panel


def gwas_and_panel(
    path: PathLike,
    reading: Reading,
    paths: Paths,
    samples: PathLike | None,
    populations: Sequence[str],
) -> tuple[Gwas, Panel]:
    """A panel that states no build is taken to be on that of the statistics, after any lifting."""
    find_filesets(paths)  # a mistyped name should not wait for the statistics
    gwas = gwas_from_file(path, reading)
    chain, build = reading.get("chain"), gwas.build
    if build is None:
        build = read_chain(chain).target if chain else reading.get("build")
    return gwas, panel_from_files(
        paths, None, samples, populations, None, build and known_build(build)
    )


def log_panel(panel: Panel, tally: Tally) -> None:
    tally.log(f"Read a panel: {len(panel):,} variants on {panel.build}, {panel.samples:,} samples")


def default_trait(path: PathLike) -> str:
    return check_name(stem(Path(path).name))
