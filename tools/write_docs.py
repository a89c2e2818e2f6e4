"""Write the reference pages that follow from the code: `python tools/write_docs.py`."""

from collections.abc import Iterator
from pathlib import Path

import click

from cisgraph.cli.main import main
from cisgraph.schema.page import schema_page

DOCS = Path(__file__).parents[1] / "docs"


def contexts(
    command: click.Command, parent: click.Context | None = None
) -> Iterator[click.Context]:
    context = click.Context(
        command, parent, command.name, terminal_width=96, **command.context_settings
    )
    yield context
    for child in getattr(command, "commands", {}).values():
        yield from contexts(child, context)


def commands_page() -> str:
    sections = [
        f"## {context.command_path}\n\n```\n{context.get_help()}\n```\n"
        for context in contexts(main)
        if context.parent is None or not isinstance(context.command, click.Group)
    ]
    return "\n".join(["# Commands\n", *sections])


def pages() -> dict[Path, str]:
    note = "<!-- Written by tools/write_docs.py -->\n"
    return {DOCS / "schema.md": note + schema_page(), DOCS / "commands.md": note + commands_page()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
