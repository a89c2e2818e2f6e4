"""The mistakes a user can mend. The command line prints these as one message."""

import difflib
from collections.abc import Collection


class CisgraphError(Exception):
    """Base of every error that cisgraph raises on purpose."""


class InputError(CisgraphError):
    """A file or an option cannot be used as given."""


class ServerError(CisgraphError):
    """Neo4j could not be installed, started or reached."""


class GraphError(CisgraphError):
    """The database refused a statement, or holds something that cisgraph must not touch."""


class NoLoci(InputError):
    """A study has nothing to fine-map."""


class UnknownName(InputError):
    """No gene, tissue, trait or run has this name."""

    def __init__(self, kind: str, name: str, known: Collection[str]) -> None:
        by_folded = {option.casefold(): option for option in known}
        folded = name.casefold()
        near = difflib.get_close_matches(folded, by_folded, n=3)
        near += sorted(option for option in by_folded if folded in option and option not in near)
        if near:
            hint = "did you mean " + " or ".join(repr(by_folded[key]) for key in near[:4]) + "?"
        elif len(known) == 1:
            hint = f"the only one is {min(known)!r}"
        elif known:
            hint = f"there are {len(known):,}, such as {min(known)!r}"
        else:
            hint = "there are none yet"
        super().__init__(f"unknown {kind} {name!r}; {hint}")


def known_name(kind: str, name: str, known: Collection[str]) -> str:
    """The stored spelling of a name, which may be typed in any letter case."""
    if name in known:
        return name
    matches = [option for option in known if option.casefold() == name.casefold()]
    if len(matches) != 1:
        raise UnknownName(kind, name, known)
    return matches[0]
