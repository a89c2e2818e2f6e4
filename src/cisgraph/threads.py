"""Work spread over threads. The heavy steps (numba, Arrow, sockets) release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

MOST_READERS = 4


def available_cores() -> int:
    """The cores that this process may use, which on a cluster is fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def readers() -> int:
    """Threads that read networks at once. Each holds its own in memory."""
    return min(available_cores(), MOST_READERS)


def ordered_map[Item, Outcome](
    function: Callable[[Item], Outcome],
    items: Iterable[Item],
    threads: int,
    on_exit: Callable[[], object] = lambda: None,
) -> Iterator[Outcome]:
    """Like `map`, on threads. It takes items only a little ahead, so memory stays bounded.

    After an error or an interrupt it waits for the calls under way; `on_exit` can hurry them.
    """
    if threads <= 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) >= 3 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        on_exit()
        pool.shutdown(cancel_futures=True)
