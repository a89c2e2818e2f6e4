"""Checks of settings that several analyses have."""

from cisgraph.errors import InputError


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**63:
        raise InputError("the seed must be a whole number from 0 to 2^63 - 1")


def check_choice(what: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"the {what} must be one of {', '.join(choices)}, not {value!r}")


def check_range(what: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InputError(f"the {what} must be from {least:,} to {most:,}")
