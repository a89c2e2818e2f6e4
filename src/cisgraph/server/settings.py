"""How the managed server is configured. docker-compose.yml repeats the safe settings."""

import os
import sys
from pathlib import Path

import psutil

from cisgraph.errors import InputError

LOOPBACK = "127.0.0.1"
MB = 2**20
# With less inlining the JIT takes 10 s less of a first load, and its code is as fast.
SERVER_TUNING = ("-XX:MaxInlineLevel=6", "-XX:FreqInlineSize=120", "-XX:InlineSmallCode=1000")


def safe_settings(bolt_port: int) -> dict[str, str]:
    bolt = [
        f"{scheme}://{host}:{bolt_port}"
        for scheme in ("ws", "http")
        for host in (LOOPBACK, "localhost")
    ]
    return {
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.bolt.telemetry.enabled": "false",
        # The server would otherwise announce itself to the local network.
        "server.fleet_discovery.enabled": "false",
        "dbms.fleet_manager.enabled": "false",
        # Browser asks for analytics scripts and fonts even with telemetry off; this blocks them.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
            f"frame-ancestors 'none'; connect-src 'self' {' '.join(bolt)}"
        ),
        # LOAD CSV could otherwise read the server's whole folder, the password included.
        "dbms.security.allow_csv_import_from_file_urls": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.preallocate": "false",
    }


def configuration(bolt_port: int, http_port: int, memory: int) -> str:
    settings = safe_settings(bolt_port) | {
        "server.default_listen_address": LOOPBACK,
        "server.default_advertised_address": LOOPBACK,
        "server.bolt.listen_address": f":{bolt_port}",
        "server.bolt.advertised_address": f":{bolt_port}",
        "server.http.listen_address": f":{http_port}",
        "server.http.advertised_address": f":{http_port}",
        "server.memory.pagecache.size": f"{max(128, memory // 4 // MB)}m",
        # Logs are dropped at a checkpoint. By the clock, a load would pile up 20 GB of them.
        "db.checkpoint": "VOLUME",
        "db.checkpoint.interval.volume": "1g",
        # Community compiles no expressions, but would plan a statement anew at its tenth use.
        "internal.cypher.expression_engine": "interpreted",
        "internal.dbms.dump_diagnostics": "false",  # half a second of each start
        # A stop then takes 0.3 s, not 10.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    }
    return "".join(f"{name}={value}\n" for name, value in settings.items())


def java_options(memory: int) -> list[str]:
    heap = min(max(768, memory // 8 // MB), 8192)
    return [
        f"-Xmx{heap}m",
        f"-Xms{min(heap, 2048)}m",
        "-XX:+UseParallelGC",  # loads run a quarter faster than under the default collector
        *(["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []),  # a tenth faster
        "-XX:+ExitOnOutOfMemoryError",
        *("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"),
        *(
            f"--add-opens=java.base/{package}=ALL-UNNAMED"
            for package in ("java.nio", "java.io", "sun.nio.ch")
        ),
    ]


def machine_memory() -> int:
    """Bytes of memory to size the server by: the machine's, a container's or the user's figure."""
    if stated := os.environ.get("CISGRAPH_MEMORY_GB"):
        if not stated.isdecimal():
            raise InputError(f"CISGRAPH_MEMORY_GB must be a whole number, not {stated!r}")
        return int(stated) * 1024 * MB
    total = psutil.virtual_memory().total
    container = Path("/sys/fs/cgroup/memory.max")
    limit = container.read_text().strip() if container.exists() else ""
    return min(total, int(limit)) if limit.isdecimal() else total
