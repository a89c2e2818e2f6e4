"""Archives that have been downloaded: checked, and unpacked where their files are read in place."""

import gzip
import shutil
import zipfile
from pathlib import Path, PurePosixPath

from cisgraph.errors import InputError
from cisgraph.home import require_disk
from cisgraph.loader.files.sources import LARGEST_ARCHIVE, find_files, reading
from cisgraph.tally import Tally


def check_archive(path: Path, name: str) -> None:
    """Read a zip or a gzipped tar through, which tests its own checksums."""
    with reading(name):
        if name.endswith(".zip"):
            with zipfile.ZipFile(path) as archive:
                small = sum(it.file_size for it in archive.infolist()) <= LARGEST_ARCHIVE
                whole = small and archive.testzip() is None
        else:
            with gzip.open(path) as file:
                whole = file.seek(LARGEST_ARCHIVE) < LARGEST_ARCHIVE
    if not whole:
        raise InputError(f"{name} is damaged, or unpacks to over {LARGEST_ARCHIVE >> 30} GB")


def unpack(archive: Path, match: str, folder: Path) -> None:
    """The plain files with `match` in their path, all directly in `folder`, or none."""
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    with find_files(archive, Tally(), match=match, distinct=False) as entries:
        require_disk(folder.parent, sum(it.size for it in entries), f"Unpacking {archive.name}")
        partial.mkdir()
        for entry in entries:
            # Only the last part of a member's name is used, so none can lead out of the folder.
            name = PurePosixPath(entry.origin.replace("\\", "/").replace(":", "/")).name
            with reading(entry.origin), (partial / name).open("xb") as file:
                if member := entry.open():
                    shutil.copyfileobj(member, file)
    partial.rename(folder)
