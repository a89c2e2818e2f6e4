"""The files behind the paths that a user gives: files, folders, and members of zip or tar archives.

Archives are read where they lie. Nothing is unpacked to disk.
"""

import hashlib
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

from xopen import xopen

from cisgraph.errors import InputError
from cisgraph.tally import Tally

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]

LARGEST_FILE = 2 * 2**30
MOST_FILES = 20_000
LARGEST_ARCHIVE = 200 * 2**30
_SUFFIXES = re.compile(
    r"(?<=.)(\.(gz|bgz|bz2|xz|txt|tsv|csv|tab|out|edges|genes|regulate|scores"
    r"|(sum\.|max\.)?genescores|vcf|parquet|json|sumstats|zst))+$",
    re.I,
)
_TAR = re.compile(r"\.(tar(\.(gz|bz2|xz))?|tgz)$", re.I)
_NOT_DATA = re.compile(
    r"(^|/)(\.|__MACOSX/|~\$)|(^|/)(readme|licen[cs]e|copying|thumbs\.db|desktop\.ini)[^/]*$"
    r"|\.(md|pdf|html?|docx?|rtf|png|jpe?g|svg|log|md5)$",
    re.I,
)
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@contextmanager
def reading(origin: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(
            f"{origin} is not UTF-8 text; save it as UTF-8, with tabs or commas between columns"
        ) from error
    except FileNotFoundError as error:
        raise InputError(f"{origin} does not exist") from error
    except (*_DAMAGE, RuntimeError) as error:  # zipfile raises the last for an encrypted member
        raise InputError(f"{origin} cannot be read, or is damaged or cut short: {error}") from error


@dataclass(frozen=True)
class Source:
    """A file's bytes, which may still be compressed."""

    name: str
    origin: str
    data: bytes

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def recorded(self, checksums: dict[str, str]) -> Source:
        checksums[self.origin] = self.sha256
        return self

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with reading(self.origin), _as_text(io.BytesIO(self.data)) as file:
            yield file


@dataclass(frozen=True)
class LargeSource:
    """A file that is read from disk piece by piece."""

    path: Path

    @property
    def name(self) -> str:
        return stem(self.path.name)

    @property
    def origin(self) -> str:
        return str(self.path)

    @cached_property
    def sha256(self) -> str:
        with self.raw() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @contextmanager
    def raw(self) -> Iterator[io.BufferedReader]:
        # Without a name, xopen goes by the content: browsers unpack a file and keep its `.gz`.
        with reading(self.origin), self.path.open("rb") as named:
            if not named.seekable():
                raise InputError(f"{self.origin} is a pipe; save its content to a file")
            with os.fdopen(named.fileno(), "rb", closefd=False) as file:
                yield file

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with self.raw() as raw, _as_text(raw) as file:
            yield file


def _as_text(file: IO[bytes]) -> IO[str]:
    return xopen(file, "rt", encoding="utf-8-sig", threads=0)


@dataclass(frozen=True)
class Entry:
    """A file that has been found but not yet read."""

    name: str
    origin: str
    size: int
    open: Callable[[], IO[bytes] | None]

    def read(self) -> Source:
        if self.size > LARGEST_FILE:
            raise InputError(f"{self.origin} is over the limit of {LARGEST_FILE >> 30} GB a file")
        with reading(self.origin), self.open() or io.BytesIO() as file:
            return Source(self.name, self.origin, file.read())


def stem(path: str) -> str:
    return _SUFFIXES.sub("", PurePosixPath(path).name)


def as_paths(paths: Paths) -> list[Path]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(path).expanduser() for path in listed]


def _file_entry(path: Path) -> Entry:
    with reading(str(path)):
        return Entry(stem(path.name), str(path), path.stat().st_size, lambda: path.open("rb"))


def read_source(path: PathLike) -> Source:
    return _file_entry(Path(path).expanduser()).read()


def _members(path: Path, archives: ExitStack) -> Iterator[tuple[str, Entry]] | None:
    """The files in a folder or an archive, by their path inside it; None for a plain file."""

    def member(name: str, size: int, opener: Callable[[], IO[bytes] | None]) -> tuple[str, Entry]:
        inner = str(PurePosixPath(name))
        return inner, Entry(stem(inner), f"{path}/{inner}", size, opener)

    if path.is_dir():
        files = (file for file in sorted(path.rglob("*")) if not file.is_dir())
        return ((file.relative_to(path).as_posix(), _file_entry(file)) for file in files)
    if path.suffix.lower() == ".zip":
        zipped = archives.enter_context(zipfile.ZipFile(path))
        return (
            member(info.filename, info.file_size, partial(zipped.open, info))
            for info in zipped.infolist()
            if not info.is_dir()
        )
    if _TAR.search(path.name):
        tarred = archives.enter_context(tarfile.open(path))  # noqa: SIM115
        return (
            member(info.name, info.size, partial(tarred.extractfile, info))
            for info in tarred
            if info.isfile()
        )
    return None


def _listed(path: Path, members: Iterable[tuple[str, Entry]]) -> list[tuple[str, Entry]]:
    """Limits are checked on the way, since listing a compressed tar unpacks what it passes."""
    listed, size = [], 0
    for member in members:
        listed.append(member)
        size += 0 if path.is_dir() else member[1].size
        if len(listed) > MOST_FILES:
            raise InputError(f"{path} holds more than the limit of {MOST_FILES:,} files")
        if size > LARGEST_ARCHIVE:
            raise InputError(f"{path} unpacks to more than the limit of {LARGEST_ARCHIVE >> 30} GB")
    return listed


@contextmanager
def find_files(
    paths: Paths,
    tally: Tally,
    *,
    match: str | None = None,
    name: str | None = None,
    distinct: bool = True,
) -> Iterator[list[Entry]]:
    """Find the files, each named by its stem or, if there is only one, by `name`.

    Two files of one name are refused, unless names need not be `distinct`.
    Read them in order and on one thread, since members of an archive share its handle.
    """
    entries: list[Entry] = []
    with ExitStack() as archives:
        for path in as_paths(paths):
            with reading(str(path)):
                members = _members(path, archives)
                listed = [] if members is None else _listed(path, members)
            if members is None:
                entries.append(_file_entry(path))
                continue
            wanted = [item for item in listed if not match or fnmatch(item[0], f"*{match}*")]
            data = [entry for inner, entry in wanted if not _NOT_DATA.search(inner)]
            if not data:
                raise InputError(
                    f"{path} holds no data file" + (f" like {match!r}" if match else "")
                )
            tally.names(
                f"files in {path.name} passed over as documents or hidden",
                (inner for inner, _ in wanted if _NOT_DATA.search(inner)),
            )
            entries += data
        yield _named(entries, name, distinct)


def check_name(name: str) -> str:
    if not name.strip() or len(name) > 500 or re.search("[\0-\x1f\ud800-\udfff]", name):
        raise InputError(f"{name!r} cannot be a name: use 1 to 500 printable characters")
    return name


def _named(entries: list[Entry], name: str | None, distinct: bool) -> list[Entry]:
    entries = list({entry.origin: entry for entry in entries}.values())
    if not entries:
        raise InputError("no file was given")
    if name is not None:
        if len(entries) > 1:
            raise InputError(f"one name, {name!r}, was given for {len(entries)} files")
        entries = [Entry(name, entries[0].origin, entries[0].size, entries[0].open)]
    origins: dict[str, str] = {}
    for entry in entries:
        check_name(entry.name)
        if distinct and origins.setdefault(entry.name, entry.origin) != entry.origin:
            raise InputError(
                f"{origins[entry.name]} and {entry.origin} would both be named {entry.name!r}; "
                "rename one, or give them one at a time"
            )
    return entries
