"""The Neo4j process of one home."""

import json
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import psutil

from cisgraph.errors import ServerError
from cisgraph.home import Home, replacing, turn
from cisgraph.progress import log
from cisgraph.server import browser_files, java, settings, swapping
from cisgraph.server.settings import LOOPBACK

USER = "neo4j"
SERVER_CLASS = "org.neo4j.server.Neo4jCommunity"
PATIENCE_SECONDS = 600  # recovery after a crash, or a last checkpoint, can take minutes


@dataclass(frozen=True)
class Status:
    state: str
    uri: str | None = None
    browser: str | None = None
    pid: int | None = None


class ManagedServer:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.server
        self.password_file = self.folder / "password"
        self._ports_file = self.folder / "ports.json"
        self._console = self.folder / "logs" / "console.log"
        self._mark = f"-Dcisgraph.server={self.folder}"
        self.admin = java.Admin(self.folder)
        self._known: psutil.Process | None = None
        self._child: subprocess.Popen[bytes] | None = None

    def password(self) -> str:
        return self.password_file.read_text().strip()

    def status(self) -> Status:
        process = self._process()
        if process is None:
            return Status("stopped")
        bolt, http = json.loads(self._ports_file.read_text())
        return Status(
            # Neo4j opens the HTTP port last.
            "running" if _listens(http) else "starting",
            f"bolt://{LOOPBACK}:{bolt}",
            f"http://{LOOPBACK}:{http}/browser/",
            process.pid,
        )

    def start(self) -> Status:
        """Start the server unless it runs, and wait until it answers."""
        self.home.prepare()
        if (status := self.status()).state == "running":
            return status
        with self._turn():
            deadline = time.monotonic() + PATIENCE_SECONDS
            launched = False
            while (status := self.status()).state != "running":
                if time.monotonic() > deadline or (launched and not self._child_lives()):
                    raise ServerError(f"Neo4j did not start. {java.last_words(self._console)}")
                if status.state == "stopped" and not launched:
                    self._launch()
                    launched = True
                time.sleep(0.05)
        return status

    def stop(self) -> bool:
        """Stop the server once no command is writing. Returns whether it was running."""
        if self._process() is None:
            return False
        with turn(self.home.write_lock, "writing"), self.stopped():
            return True

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Stop the server, and let other commands wait for it until the block ends."""
        with self._turn():
            if process := self._process():
                with suppress(psutil.NoSuchProcess):
                    process.terminate()
                deadline = time.monotonic() + PATIENCE_SECONDS
                while java.is_alive(process):
                    if time.monotonic() > deadline:
                        raise ServerError(f"Neo4j (process {process.pid}) did not stop")
                    time.sleep(0.05)
                self._child_lives()  # reaps it, if it was this process's child
            self._settle()
            yield

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Like `stopped`, but a server that ran is launched again, without waiting for it."""
        was_running = self._process() is not None
        with self.stopped():
            try:
                yield
            finally:
                if was_running:
                    self._launch()

    def end_halted(self, pid: int | None) -> None:
        """Its database has given up, as on a full disk, so there is nothing to shut down."""
        with self._turn():
            if (process := self._process()) and process.pid == pid:
                log.info("Neo4j's database has stopped, so its server is started anew")
                java.kill(process)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        with turn(self.folder / "start.lock", "starting Neo4j, or working on its files"):
            yield

    def _settle(self) -> None:
        """Clear up after a command that was killed while the server was stopped."""
        self.admin.end_orphans()
        swapping.settle(self.home)

    def _child_lives(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def _process(self) -> psutil.Process | None:
        if self._known is None or not java.is_alive(self._known):
            self._known = next(iter(java.running_with(self._mark)), None)
        return self._known

    def _launch(self) -> None:
        classes = browser_files.in_place_of_jar(java.class_path(), self.folder)
        log.info(f"Starting Neo4j in {self.home.path}; `cisgraph db stop` stops it")
        self._settle()
        bolt, http = self._choose_ports()
        with replacing(self.folder / "conf" / "neo4j.conf") as file:
            file.write(settings.configuration(bolt, http, settings.machine_memory()).encode())
        if not self.password_file.exists():
            self._set_password()
        arguments = [*java.options(classes, *settings.SERVER_TUNING), SERVER_CLASS]
        arguments += [f"--home-dir={self.folder}", f"--config-dir={self.folder / 'conf'}"]
        self._console.parent.mkdir(exist_ok=True)
        with self._console.open("wb") as console:
            self._child = java.launch(
                self.folder, "server.args", arguments, self._mark, stdout=console, stderr=console
            )

    def _set_password(self) -> None:
        if (self.folder / "data" / "databases" / "system").exists():
            raise ServerError(
                f"{self.password_file} is missing; write the server's password into it"
            )
        password = secrets.token_hex(16)
        with self.admin.running("set its password", ["dbms", "set-initial-password", password]):
            pass
        with replacing(self.password_file) as file:
            file.write(f"{password}\n".encode())

    def _choose_ports(self) -> list[int]:
        """Last time's ports where they are free, so that a bookmark of Browser keeps working."""
        wanted = json.loads(self._ports_file.read_text()) if self._ports_file.exists() else [0, 0]
        ports = []
        with ExitStack() as held:
            for port in wanted:
                try:
                    probe = held.enter_context(socket.create_server((LOOPBACK, port)))
                except OSError:
                    probe = held.enter_context(socket.create_server((LOOPBACK, 0)))
                ports.append(probe.getsockname()[1])
        with replacing(self._ports_file) as file:
            file.write(json.dumps(ports).encode())
        return ports


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
