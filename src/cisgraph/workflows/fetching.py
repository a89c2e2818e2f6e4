"""Public files that a study needs, downloaded from their publishers."""

import os
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from cisgraph.errors import InputError
from cisgraph.loader.files.archives import check_archive, unpack
from cisgraph.loader.files.sources import PathLike
from cisgraph.progress import bar, log
from cisgraph.workflows.contents import Names, choose

LARGEST_DOWNLOAD = 20 * 2**30


def public_files() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files("cisgraph").joinpath("public_files.toml").read_text("utf-8"))


def _address(entry: dict[str, Any]) -> str:
    mirror = os.environ.get("CISGRAPH_DATA_MIRROR", "").rstrip("/")
    return f"{mirror}/{entry['file']}" if mirror else str(entry["url"])


def _download(entry: dict[str, Any], folder: Path) -> Path:
    import pooch
    import requests

    def stream(url: str, partial: str, _pooch: object) -> None:
        with (
            requests.get(url, stream=True, timeout=60) as response,
            Path(partial).open("wb") as file,
        ):
            response.raise_for_status()
            with bar(entry["file"], int(response.headers.get("content-length", 0))) as advance:
                for piece in response.iter_content(2**20):
                    advance(file.write(piece))
                    if file.tell() > LARGEST_DOWNLOAD:
                        raise ValueError(f"it is over {LARGEST_DOWNLOAD >> 30} GB")
        if "sha256" not in entry:  # an archive has checksums of its own
            check_archive(Path(partial), entry["file"])

    pooch.get_logger().setLevel("WARNING")
    url = _address(entry)
    try:
        return Path(
            pooch.retrieve(url, entry.get("sha256"), entry["file"], folder, downloader=stream)
        )
    except (requests.RequestException, ValueError, InputError) as error:
        cause = "its checksum is not the known one" if "hash" in str(error) else error
        raise InputError(f"could not download {url}: {cause}. Nothing was kept of it") from error


def fetch(names: Names = (), folder: PathLike = "data") -> pd.DataFrame:
    """Download these files, unless they are there. Without names, list what can be fetched."""
    entries, folder = public_files(), Path(folder).expanduser()
    if not (chosen := choose("public file", names, entries)):
        listed = pd.DataFrame(entries.values(), pd.Index(entries, name="name"))
        return listed[["holds", "licence", "citation"]].reset_index()
    rows = []
    for name in chosen:
        entry = entries[name]
        log.info(
            f"{name}: {entry['holds']}\n  Licence: {entry['licence']}\n  Cite: {entry['citation']}"
        )
        if "unpack" not in entry:
            path = _download(entry, folder)
        elif not (path := folder / name).exists():
            archive = _download(entry, folder)
            unpack(archive, entry["unpack"], path)
            archive.unlink()
        rows.append((name, str(path)))
    return pd.DataFrame(rows, columns=["name", "path"])
