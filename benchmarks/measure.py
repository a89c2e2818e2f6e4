"""Timing, and the yardstick that carries a frozen time over to this machine."""

import gzip
import logging
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from cisgraph import KnowledgeBase

from . import data

YARDSTICK_OF_MAGNUMS_MACHINE = 0.23


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    gigabytes: float


def process_cost(*arguments):
    # A process inherits its parent's peak memory, so a small one in between does the measuring.
    measurer = (
        "import os, subprocess, sys\n"
        "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)\n"
        "_, status, usage = os.wait4(child.pid, 0)\n"
        "print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)\n"
        "sys.exit(bool(status))"
    )
    start = time.perf_counter()
    ended = subprocess.run(
        [sys.executable, "-S", "-c", measurer, *map(str, arguments)], capture_output=True, text=True
    )
    wall = time.perf_counter() - start
    if ended.returncode:
        raise RuntimeError(ended.stderr)
    cpu, peak = map(float, ended.stdout.split())
    return Cost(wall, cpu, peak / (2**30 if sys.platform == "darwin" else 2**20))


def command_cost(*arguments):
    return process_cost(sys.executable, "-m", "cisgraph", *arguments)


def slowness():
    """How many times longer than on Magnum's machine the yardstick takes here, just now."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(gzip.decompress(data.network_file("10_lymphocytes").read_bytes()))
        file.flush()
        times = [process_cost("gzip", "-6", "-c", file.name).cpu for _ in range(3)]
    return median(times) / YARDSTICK_OF_MAGNUMS_MACHINE


def seconds(work, repeats=1):
    """The median wall time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def new_graph():
    """A running server of its own."""
    os.environ.pop("CISGRAPH_URI", None)
    with scratch() as home:
        knowledge = KnowledgeBase(home)
        try:
            knowledge.start()
            yield knowledge
        finally:
            knowledge.stop()


def show(*cells):
    """Print a row. From the first on, cisgraph's own messages stay out of the table."""
    logging.getLogger("cisgraph").setLevel(logging.WARNING)
    print(*(f"{it:.3g}" if isinstance(it, float) else it for it in cells), sep="\t", flush=True)
