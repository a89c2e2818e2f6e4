"""Every command's examples, as commands and in Python, on the demo's inputs and ten times those.

The Python form is the library call that the command makes, in a process that has its imports.
"""

import argparse
import contextlib
import io
import os
import pkgutil
import shlex
from importlib import import_module
from unittest.mock import patch

import click

import cisgraph
from cisgraph.cli.main import main as cisgraph_command
from cisgraph.demo.association import write_association_study
from cisgraph.demo.genome import Sizes
from cisgraph.demo.run import STUDY
from cisgraph.demo.simulate import simulate
from tools.write_docs import contexts

from .measure import command_cost, scratch, seconds, show, slowness

SIZES = {
    "small": Sizes(),
    "large": Sizes(genes=20_000, tfs=600, isoforms=30_000, promoters=45_000, enhancers=30_000),
}
# Each needs what those before it have made.
ORDER = [
    *("db start", "circuits infer", "load", "circuits", "score", "connectivity", "enrich", "loci"),
    *("compare", "gene-sets", "finemap", "check", "list", "export", "query", "report"),
]
# These stop the server, or have a home of their own.
LAST = ("run", "db backup", "db check", "db stop", "db restore", "demo")


def examples():
    """The lines of every command's help, in an order in which they work."""
    commands = [it for it in contexts(cisgraph_command) if not isinstance(it.command, click.Group)]
    lines = [it.command.epilog.splitlines()[2:] for it in commands]
    assert all(lines), "a command has no example"

    def place(line):
        known = [*map(line.startswith, [*ORDER, "\0", *LAST])]
        return known.index(True) if any(known) else len(ORDER)

    return sorted((it.removeprefix("  cisgraph ") for own in lines for it in own), key=place)


def as_command(words):
    return command_cost(*words).wall


def in_python(words):
    with patch("cisgraph.cli.output.show"), contextlib.redirect_stdout(io.StringIO()):
        return seconds(lambda: cisgraph_command(words, standalone_mode=False))


def time_examples(size, timer, lines):
    with scratch() as folder, contextlib.chdir(folder):
        world = simulate(1, SIZES[size])
        world.write(folder)
        world.write_evidence(folder)
        write_association_study(world, folder)
        (folder / "study.toml").write_text(STUDY.replace("inputs/", ""))
        os.environ["CISGRAPH_HOME"] = str(folder / "home")
        try:
            for line in lines:
                show(size, timer.__name__, timer(shlex.split(line)), line)
                if cisgraph.KnowledgeBase().status().state == "starting":
                    show(size, timer.__name__, timer(["db", "start"]), "the start after that")
        finally:
            cisgraph.KnowledgeBase().stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", choices=SIZES)
    sizes = parser.parse_args().sizes or SIZES
    os.environ.pop("CISGRAPH_URI", None)
    for module in pkgutil.walk_packages(cisgraph.__path__, "cisgraph."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    show("machine slowness", slowness())
    show("--help", min(as_command(["--help"]) for _ in range(10)))
    lines = [it for it in examples() if it != "demo"]  # which has one size, and is `run`
    for size in sizes:
        for timer in (as_command, in_python):
            time_examples(size, timer, lines)


if __name__ == "__main__":
    main()
