"""The record of how something came to be in the graph."""

import json
import secrets
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from cisgraph.graph import Transaction, change
from cisgraph.schema.model import OWNER
from cisgraph.version import __version__


class Run:
    def __init__(self, command: str, parameters: Mapping[str, Any]) -> None:
        self._started = datetime.now(UTC)
        self.id = f"{self._started:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        self.command = command
        self.parameters = dict(parameters)
        self.inputs: dict[str, str] = {}

    def record(self, tx: Transaction) -> None:
        """Call this in the transaction that first makes something name the run."""
        properties = {
            "command": self.command,
            "parameters": json.dumps(self.parameters),
            "seed": self.parameters.get("seed"),
            "version": __version__,
            "inputs": json.dumps(self.inputs, sort_keys=True),
            "started": self._started.isoformat(timespec="milliseconds"),
            "made_by": OWNER,
        }
        change(tx, "MERGE (run:Run {id: $id}) SET run += $values", id=self.id, values=properties)
