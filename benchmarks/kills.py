"""Kills at random moments, of a command, the server or both, and a disk that fills up.

After each, the next command must work, every tissue, set of scores and result must be the old one
or the new one, and the graph must follow its schema.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from cisgraph import KnowledgeBase
from cisgraph.queries import conformance
from cisgraph.server import java

from .measure import scratch, show
from .simulated_networks import simulate

# Small transactions and a low bar for the importer put small inputs through every step.
COMMAND = """
import sys
from cisgraph.cli.main import main
from cisgraph.loader.graph import edges
from cisgraph.workflows.connectivity import searching
from cisgraph.workflows.loading import importing
import cisgraph.knowledge_base
edges.EDGES_PER_TRANSACTION, importing.FEWEST_EDGES = 500, int(sys.argv[1])
print(flush=True)
main(sys.argv[2:])
"""
QUICK = ("load", "replace", "remove", "scores", "results")
OFFLINE = ("backup", "restore", "import")


class Trials:
    """`world` is a folder of simulated inputs, and `folder` takes a backup."""

    def __init__(self, kb, world, folder, seed=0):
        self.kb, self.world, self.rng = kb, world, random.Random(seed)
        self.backup, self.seconds, self.outcomes = folder / "backup.zip", {}, {}
        rows = (world / "scores.tsv").read_text().splitlines()
        (folder / "fewer.tsv").write_text("\n".join(rows[:-100]))
        skin = world / "networks/skin.tsv"
        self.words = {
            "load": ["load", "network", skin],
            "replace": ["load", "network", skin, "--tissue=liver"],
            "remove": ["remove", "--tissue=liver"],
            "scores": ["load", "scores", folder / "fewer.tsv", "--trait=asthma"],
            "results": ["connectivity", "--permutations=10", "--seed=1"],
            "backup": ["db", "backup", self.backup, "--replace"],
            "restore": ["db", "restore", self.backup, "--replace"],
            "import": ["load", "network", world / "networks"],
        }

    def state(self):
        """It begins with `the next command`, which finishes or undoes what was cut off."""
        kb, tissues = self.kb, self.kb.list_tissues()["tissue"]
        for find in (conformance.count_faults, conformance.relationship_faults):
            assert not kb._connection.graph().read(lambda tx: list(find(tx)))  # noqa: B023
        results = kb.list_results()
        for run in results["run"].unique():
            assert len(kb.result(run).table) >= len(results)
        return (
            {name: kb.export(name).checksum() for name in tissues},
            kb.list_scores()["neg_log10_p"].tolist(),
            results[["tissue", "z", "stale"]].to_numpy().tolist(),
        )

    def prepare(self, task):
        kb, have = self.kb, {*self.kb.list_tissues()["tissue"]}
        wanted = set() if task == "import" else {"brain", "liver"}
        kb.load_genes(self.world / "genes.bed", build="hg19")
        kb.load_scores(self.world / "scores.tsv", trait="asthma")
        if have - wanted:
            kb.remove(tissue=have - wanted)
        if wanted:
            kb.load_network([self.world / f"networks/{name}.tsv" for name in wanted])
            kb.connectivity(permutations=10, seed=2 * (task == "restore"))

    def launch(self, task):
        fewest = 0 if task == "import" else 10**9
        words = [sys.executable, "-c", COMMAND, fewest, "--home", self.kb.home, *self.words[task]]
        command = subprocess.Popen(
            [*map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        command.stdout.readline()  # its imports are done
        return command

    def learn(self, task):
        """Run it undisturbed, for its time and its outcome."""
        self.prepare(task)
        before, command, start = self.state(), self.launch(task), time.monotonic()
        errors = command.communicate()[1]
        assert command.returncode == 0, errors
        self.seconds[task], self.outcomes[task] = time.monotonic() - start, (before, self.state())

    def kill(self, task, victim):
        """Returns what was left: `old`, `new`, or `finished` if the kill came too late."""
        self.prepare(task)
        command = self.launch(task)
        time.sleep(self.rng.uniform(0.05, 0.9) * self.seconds[task])
        too_late = command.poll() is not None
        if victim != "server":
            command.kill()
        if victim != "command":
            for role in ("server", "admin"):
                for process in java.running_with(f"-Dcisgraph.{role}={self.kb.home / 'server'}"):
                    java.kill(process)
        errors = command.communicate()[1].decode()
        assert "Traceback" not in errors, errors
        (old, new), now = self.outcomes[task], self.state()
        assert now in ((old, new) if command.returncode else (new,)), (task, victim, errors)
        if self.backup.exists():
            with zipfile.ZipFile(self.backup) as archive:
                assert archive.testzip() is None
        return "finished" if too_late else "new" if now == new else "old"


def full_disk(disk, world):
    """`disk` is a small file system of its own. It fills up in the midst of a replacement."""
    kb, filler = KnowledgeBase(disk / "home"), disk / "filler"
    with scratch() as folder:
        trials = Trials(kb, world, folder)
        try:
            trials.learn("replace")
            trials.prepare("replace")
            command = trials.launch("replace")
            while kb._connection.graph().read(lambda tx: not list(conformance.count_faults(tx))):
                assert command.poll() is None
            command.send_signal(signal.SIGSTOP)
            with suppress(OSError), filler.open("wb", buffering=0) as file:
                os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - 2**16)
                file.seek(0, os.SEEK_END)
                while True:
                    file.write(bytes(4096))
            command.send_signal(signal.SIGCONT)
            errors = command.communicate()[1].decode()
            show("a full disk", errors.splitlines()[-1])
            assert (command.returncode, "Traceback" in errors) == (1, False), errors
            filler.unlink()
            assert trials.state() in trials.outcomes["replace"]
            assert {*kb.check()["outcome"]} == {"ok"}
        finally:
            filler.unlink(missing_ok=True)
            kb.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--disk", type=Path, help="an empty file system of about 500 MB, to fill")
    arguments = parser.parse_args()
    os.environ.pop("CISGRAPH_URI", None)
    show("task", "killed", "left")
    with scratch() as folder:
        simulate(genes=800, tfs=30, module=40, tissues=["brain", "liver", "skin"]).write(folder)
        if arguments.disk:
            full_disk(arguments.disk, folder)
        kb, left = KnowledgeBase(folder / "home"), Counter()
        trials, tasks = Trials(kb, folder, folder), [*QUICK, *OFFLINE, *QUICK]
        try:
            while left.total() - left["finished"] < arguments.kills:
                task = tasks[left.total() % len(tasks)]
                victim = trials.rng.choice(["command", "command", "command", "server", "both"])
                if task not in trials.seconds:
                    trials.learn(task)
                left[outcome := trials.kill(task, victim)] += 1
                show(task, victim, outcome)
            if left:
                show(*(f"{name}: {n}" for name, n in left.items()), *kb.check()["outcome"])
        finally:
            kb.stop()


if __name__ == "__main__":
    main()
