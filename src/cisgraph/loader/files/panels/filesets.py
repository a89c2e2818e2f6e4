"""The files behind the name of a panel."""

import glob
import re
from dataclasses import dataclass
from pathlib import Path

from cisgraph.errors import InputError
from cisgraph.loader.files.sources import Paths, as_paths

MOST_FILESETS = 100
# The suffixes of genotypes, the quickest to read first, and of their variants and samples.
_KINDS = {
    ".bed": ((".bim",), (".fam",)),
    ".pgen": ((".pvar", ".bim"), (".psam", ".fam")),
    ".bed.gz": ((".bim",), (".fam",)),
}
_VCF = (".vcf.gz", ".vcf.bgz", ".vcf", ".bcf")
_SUFFIX = re.compile(r"\.(bed|bim|fam|pgen|pvar|psam|vcf|bcf)(\.(gz|bgz|zst))?$")


@dataclass(frozen=True)
class Fileset:
    """A VCF is all three at once."""

    genotypes: Path
    variants: Path
    samples: Path

    @property
    def is_vcf(self) -> bool:
        return self.genotypes.name.endswith(_VCF)

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys([self.genotypes, self.variants, self.samples]))


def find_filesets(paths: Paths) -> list[Fileset]:
    """Each path is a prefix, a file, a folder, or a pattern with `*`, `@` or `{chr}`."""
    found: dict[Fileset, None] = {}
    for path in as_paths(paths):
        if not (filesets := _named(path) or _many(path)):
            raise InputError(
                f"{path} names no panel: neither .bed, .bim and .fam, "
                "nor .pgen, .pvar and .psam, nor a VCF"
            )
        found |= dict.fromkeys(filesets)
    if not 0 < len(found) <= MOST_FILESETS:
        raise InputError(f"a panel has 1 to {MOST_FILESETS} sets of files, not {len(found):,}")
    return list(found)


def _named(path: Path) -> list[Fileset]:
    if path.is_file() and path.name.endswith(_VCF):
        return [Fileset(path, path, path)]
    prefix = _SUFFIX.sub("", str(path)) if path.is_file() else str(path)
    kinds = sorted(_KINDS, key=lambda suffix: not path.name.endswith(suffix))
    for suffix in kinds:
        if (genotypes := Path(prefix + suffix)).is_file():
            return [Fileset(genotypes, *(_beside(genotypes, prefix, it) for it in _KINDS[suffix]))]
    return [Fileset(it, it, it) for suffix in _VCF if (it := Path(prefix + suffix)).is_file()][:1]


def _beside(genotypes: Path, prefix: str, suffixes: tuple[str, ...]) -> Path:
    for name in (prefix + suffix + end for suffix in suffixes for end in ("", ".gz", ".zst")):
        if Path(name).is_file():
            return Path(name)
    raise InputError(f"{genotypes} has no {suffixes[0]} file beside it")


def _many(path: Path) -> list[Fileset]:
    escaped = glob.escape(str(path))
    if path.is_dir():
        pattern = f"{escaped}/*"
    elif re.search(r"[*@]|\{chr\}", path.name):
        pattern = re.sub(r"(\[\*\]|@|\{chr\})(?=[^/]*$)", "*", escaped) + "*"
    elif not path.name[-1:].isdecimal():  # a prefix that the chromosome follows, as LDSC has it
        pattern = escaped + "*"
    else:
        return []
    files = [name for name in glob.glob(pattern) if _SUFFIX.search(name)]  # noqa: PTH207
    # A .bed file with no samples beside it is one of regions.
    prefixes = sorted(
        {
            prefix
            for name in files
            if (prefix := _SUFFIX.sub("", name))
            and (".bed" not in name[len(prefix) :] or Path(f"{prefix}.fam").exists())
        }
    )
    if pattern == escaped + "*":
        ending = re.compile(r"(?i)[._-]?(chr)?(\d\d?|X|Y|MT?)")
        prefixes = [it for it in prefixes if ending.fullmatch(it, len(str(path)))]
    return [fileset for prefix in prefixes for fileset in _named(Path(prefix))]
