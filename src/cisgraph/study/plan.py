"""A study's TOML file, read and checked. Paths in it are relative to its folder."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from cisgraph.analysis.connectivity.options import ConnectivityOptions
from cisgraph.analysis.enrichment.options import EnrichOptions, LocusOptions
from cisgraph.analysis.finemap.options import FinemapOptions
from cisgraph.analysis.gene_scores.options import ScoreOptions
from cisgraph.errors import InputError, UnknownName
from cisgraph.loader.files.builds import known_build
from cisgraph.loader.files.panels.filesets import find_filesets
from cisgraph.loader.files.sources import PathLike, check_name, read_source

# Each kind of input, in the order of loading, with its options. A list is of one or more paths.
_LIFTED: dict[str, type] = {"build": str, "chain": Path}
INPUTS: dict[str, dict[str, type]] = {
    "genes": {"names": list},
    "circuit": {"samples": Path, "type": str, "top_edges": int},
    "networks": {"match": str, "type": str, "top_edges": int}
    | dict.fromkeys(["directed", "target_first", "weighted"], bool),
    "links": {"cell_type": str},
    "scores": dict.fromkeys(["gene_column", "p_column", "p_scale"], str),
    "gwas": _LIFTED | {"columns": dict, "p_scale": str, "n": float, "forward_strand": bool},
    "panel": _LIFTED | {"name": str, "samples": Path, "population": str},
    "annotations": _LIFTED
    | {"baseline": list, "groups": Path, "group": str, "tissue": str, "by": str, "one_based": bool},
    "blocks": {},
    "pathways": {},
}
_NAMED, _SEVERAL_PATHS = (
    ("links", "scores", "gwas"),
    ("networks", "panel", "annotations", "pathways"),
)
ANALYSES: dict[str, Any] = {
    "score-genes": ScoreOptions,
    "connectivity": ConnectivityOptions,
    "enrich": EnrichOptions,
    "loci": LocusOptions,
    "finemap": FinemapOptions,
}


@dataclass(frozen=True)
class Input:
    """`name` is that of its trait or tissue, if it has one. `files` are all that it reads."""

    kind: str
    name: str
    paths: list[Path]
    options: dict[str, Any]
    files: list[Path]


@dataclass(frozen=True)
class Study:
    build: str
    inputs: list[Input]
    settings: dict[str, dict[str, Any]]
    report: Path
    drawn_loci: int

    def of(self, kind: str) -> list[Input]:
        return [it for it in self.inputs if it.kind == kind]


def _known(table: Any, keys: Collection[str], where: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table")
    for key in table.keys() - {*keys}:
        raise UnknownName(f"key in {where}:", key, keys)
    return dict(table)


def _typed(value: Any, kind: type, where: str) -> Any:
    if type(value) is not kind and (type(value), kind) != (int, float):
        words = {
            str: "text in quotes",
            bool: "true or false",
            dict: "a table",
            int: "a whole number",
        }
        raise InputError(f"{where} must be {words.get(kind, 'a number')}, not {value!r}")
    return value


def _paths(value: Any, folder: Path, where: str) -> list[Path]:
    listed = value if isinstance(value, list) and value else [value]
    return [folder / Path(_typed(it, str, where)).expanduser() for it in listed]


def _files_at(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    return sorted(it for it in path.rglob("*") if it.is_file()) if path.is_dir() else [path]


def _input(kind: str, name: str, stated: Any, folder: Path) -> Input:
    where, types = f"{kind}.{name}" if name else kind, INPUTS[kind]
    options = _known(
        stated if isinstance(stated, dict) else {"path": stated}, ["path", *types], where
    )
    if "path" not in options:
        raise InputError(f"{where} needs a `path`")
    paths, further = _paths(options.pop("path"), folder, where), []
    if len(paths) > 1 and kind not in _SEVERAL_PATHS:
        raise InputError(f"{where} takes one path")
    for key, value in options.items():
        if types[key] in (Path, list):
            own = _paths(value if types[key] is list else [value], folder, f"{where}.{key}")
            options[key] = own if types[key] is list else own[0]
            further += own
        else:
            _typed(value, types[key], f"{where}.{key}")
    read = [it for each in find_filesets(paths) for it in each.paths] if kind == "panel" else paths
    return Input(kind, name, paths, options, [it for p in read + further for it in _files_at(p)])


def _settings(table: Mapping[str, Any], step: str) -> dict[str, Any]:
    defaults = {it.name: it.default for it in fields(ANALYSES[step])}
    stated = _known(table.get(step, {}), defaults, step)
    for key, value in stated.items():
        unset = {"permutations": int, "variance": float, "hmc": bool}
        _typed(value, unset.get(key, type(defaults[key])), f"{step}.{key}")
    if "seed" in defaults:
        stated.setdefault("seed", _typed(table.get("seed", 0), int, "seed"))
    ANALYSES[step](**stated)  # checks their ranges
    return stated


def _study(table: dict[str, Any], path: Path) -> Study:
    _known(table, ["build", "seed", "report", *INPUTS, *ANALYSES], "the study")
    if "build" not in table or "genes" not in table:
        raise InputError("a study needs a `build` and `genes`")
    inputs, mistakes = [], []
    for kind in filter(table.__contains__, INPUTS):
        stated, entries = table[kind], [("", table[kind])]
        if kind in _NAMED:
            entries = [(check_name(name), it) for name, it in _typed(stated, dict, kind).items()]
        elif kind in ("networks", "annotations") and isinstance(stated, list):
            entries = [("", it) for it in stated] if dict in map(type, stated) else entries
        for name, it in entries:
            try:
                inputs.append(_input(kind, name, it, path.parent))
            except InputError as error:
                mistakes.append(str(error))
    if mistakes:
        raise InputError("\n  ".join(mistakes))
    report = table.get("report", {})
    report = _known(
        report if isinstance(report, dict) else {"path": report}, ["path", "loci"], "report"
    )
    (output,) = _paths([report.get("path", f"{path.stem}.html")], path.parent, "report")
    study = Study(
        known_build(_typed(table["build"], str, "build")),
        inputs,
        {step: _settings(table, step) for step in ANALYSES},
        output,
        max(0, _typed(report.get("loci", 50), int, "report.loci")),
    )
    if not (study.of("gwas") or study.of("scores")):
        raise InputError("a study needs a trait, under [gwas] or [scores]")
    if (
        output.is_dir()
        or not output.parent.is_dir()
        or output.suffix.lower() not in (".html", ".htm")
    ):
        raise InputError(f"the report {output} must be an .html file in a folder that exists")
    return study


def read_study(path: PathLike) -> Study:
    with read_source(path).text() as file:
        text = file.read()
    try:
        return _study(tomllib.loads(text), Path(path).expanduser().absolute())
    except tomllib.TOMLDecodeError as error:
        hint = "; put a path with backslashes in single quotes" * ("\\" in text)
        raise InputError(f"{path} is not valid TOML: {error}{hint}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
