"""Messages and progress bars, on standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class _CurrentStderr(logging.Handler):
    """Looks the stream up for each message, because a progress bar swaps it."""

    def emit(self, record: logging.LogRecord) -> None:
        sys.stderr.write(record.getMessage() + "\n")


log = logging.getLogger("cisgraph")
log.addHandler(_CurrentStderr())
log.setLevel(logging.INFO)
log.propagate = False


@contextmanager
def bar(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar, which is drawn only on a terminal."""
    if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        yield lambda _steps: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True, soft_wrap=True), transient=True) as display:
        task = display.add_task(description, total=total)
        yield lambda steps: display.advance(task, steps)
