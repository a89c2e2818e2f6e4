"""Where units of work run: in this process, or on the Dask cluster that `cluster` has opened.

A unit is a function and its arguments. It reads neither files nor Neo4j.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cisgraph.errors import CisgraphError, InputError
from cisgraph.progress import log
from cisgraph.threads import ordered_map
from cisgraph.version import __version__

if TYPE_CHECKING:
    from distributed import Client

MOST_UNITS_AT_ONCE, TRAITS_AT_ONCE = 512, 4
_QUEUES = ("SLURM", "PBS", "SGE", "LSF", "Moab", "OAR", "HTCondor")
_open: list[Client] = []


def on_cluster() -> bool:
    return bool(_open)


def units_at_once(threads: int) -> int:
    """Enough to keep the workers busy, counting those of jobs that are still queued."""
    if not _open:
        return threads
    client = _open[-1]
    planned = getattr(client.cluster, "plan", ())
    return min(2 * max(sum(client.nthreads().values()), len(planned), 4), MOST_UNITS_AT_ONCE)


def traits_at_once() -> int:
    """On one machine a trait takes all cores. A cluster would idle while the next is read."""
    return TRAITS_AT_ONCE if _open else 1


def delegate[Outcome](unit: Callable[..., Outcome], *arguments: Any) -> Outcome:
    if not _open:
        return unit(*arguments)
    from distributed import KilledWorker
    from distributed.client import FutureCancelledError

    # In a partial, Dask does not search the arguments for tasks.
    work = partial(_on_worker, __version__, partial(unit, *arguments))
    try:
        outcome: Outcome = (
            _open[-1].submit(work, pure=False, key=f"cisgraph-{os.urandom(8).hex()}").result()
        )
    except KilledWorker as error:
        raise CisgraphError("workers keep dying on one task; give them more memory") from error
    except FutureCancelledError as error:
        raise CisgraphError("the Dask scheduler has gone; run the command again") from error
    return outcome


def spread[Item, Outcome](
    unit: Callable[[Item], Outcome], items: Iterable[Item], threads: int
) -> Iterator[Outcome]:
    """Like `map`, on the cluster or else on this many threads."""
    return ordered_map(partial(delegate, unit), items, units_at_once(threads))


def _on_worker[Outcome](version: str, work: Callable[[], Outcome]) -> Outcome:
    if version != __version__:
        raise CisgraphError(f"a worker has cisgraph {__version__}, and this machine {version}")
    _use_one_blas_thread()
    return work()


@cache
def _use_one_blas_thread() -> None:
    """As on one machine. Each unit has one core, and sums are then added in the same order."""
    import scipy.linalg  # noqa: F401  # loads the libraries that are to be limited
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)


@contextmanager
def cluster(where: str | os.PathLike[str] | None) -> Iterator[None]:
    """Run this process's connectivity, gene scores and fine-mapping on Dask.

    `where` is a scheduler's address, or a YAML file that describes a queue; None changes nothing.
    """
    if where is None:
        yield
        return
    try:
        import dask.config
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "a cluster needs Dask: install cisgraph with its extra `cluster`"
        ) from error
    with ExitStack() as stack:
        stack.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        )
        is_file = Path(where).suffix.lower() in (".yaml", ".yml")
        scheduler = stack.enter_context(_queue(Path(where))) if is_file else str(where)
        try:
            client = stack.enter_context(Client(scheduler, timeout=10, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {where}") from error
        log.info(f"Working on Dask, which has {len(client.nthreads()):,} worker(s) so far")
        _open.append(client)
        stack.callback(_open.remove, client)
        yield


@contextmanager
def _queue(path: Path) -> Iterator[Any]:
    import dask_jobqueue
    import yaml

    kinds = {name.lower(): f"{name}Cluster" for name in _QUEUES}
    try:
        settings = dict(yaml.safe_load(path.read_bytes()))
        kind, jobs = kinds[settings.pop("kind").lower()], int(settings.pop("jobs"))
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} must give a `kind` ({', '.join(kinds)}), the number of `jobs`, and "
            "dask-jobqueue's settings, such as `cores` and `memory`"
        ) from error
    # A scheduler runs any code that it is sent, so by default only these workers may connect.
    settings.setdefault("security", True)
    settings.setdefault("shared_temp_directory", str(Path.cwd()))  # for their keys
    settings["scheduler_options"] = {
        "dashboard": False,
        "dashboard_address": "127.0.0.1:0",
        **settings.get("scheduler_options", {}),
    }
    try:
        queue = getattr(dask_jobqueue, kind)(**settings)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path}: {error}") from error
    with queue:
        queue.scale(jobs=jobs)
        try:
            queue.sync(queue._correct_state)  # submits the jobs, so that a refusal shows now
        except (OSError, RuntimeError) as error:
            raise InputError(f"the jobs of {path} could not be submitted: {error}") from error
        yield queue
