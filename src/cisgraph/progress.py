"""Messages and progress bars, on standard error."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_LINES = 60


class _CurrentStderr(logging.Handler):
    """Looks the stream up for each message, because a progress bar swaps it."""

    def emit(self, record: logging.LogRecord) -> None:
        sys.stderr.write(record.getMessage() + "\n")


log = logging.getLogger("cisgraph")
log.addHandler(_CurrentStderr())
log.setLevel(logging.INFO)
log.propagate = False


class _Advance:
    """Moves a bar. Sent to another process, it does nothing."""

    def __init__(self, move: Callable[[int], None] | None = None) -> None:
        self._move = move

    def __call__(self, steps: int) -> None:
        if self._move:
            self._move(steps)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Advance, ()


def _in_lines(description: str, total: int) -> Callable[[int], None]:
    """For a log file: a line a minute."""
    done, last = 0, time.monotonic()

    def move(steps: int) -> None:
        nonlocal done, last
        done += steps
        if time.monotonic() - last > SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            log.info(f"{description}: {done:,} of {total:,}")

    return move


@contextmanager
def bar(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar, which is drawn only on a terminal."""
    in_front = threading.current_thread() is threading.main_thread()
    if not (in_front and sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        yield _Advance(_in_lines(description, total))
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True, soft_wrap=True), transient=True) as display:
        task = display.add_task(description, total=total)
        yield _Advance(lambda steps: display.advance(task, steps))
