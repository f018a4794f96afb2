"""Running work on threads, for code that releases the interpreter lock, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TypeVar

from keras_steg.errors import InputError

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Cluster:
    """Dask's workers. `ahead` is how many tasks may be out at once."""

    executor: Executor
    ahead: int


@contextmanager
def connect(address: str | None) -> Iterator[Cluster | None]:
    """The cluster of the Dask scheduler at `address`, if there is one."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install 'keras-steg[dask]'") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        yield Cluster(
            client.get_executor(pure=False), max(16 * sum(client.nthreads().values()), 256)
        )


def ordered_futures(
    function: Callable[[Item], Result], items: Iterable[Item], cluster: Cluster | None = None
) -> Generator[tuple[Item, Future[Result]], None, None]:
    """Each item with its coming result. It reads only a few ahead, so memory stays bounded."""
    pending: deque[tuple[Item, Future[Result]]] = deque()
    with nullcontext(cluster.executor) if cluster else ThreadPoolExecutor(CORES) as pool:
        try:
            for item in items:
                pending.append((item, pool.submit(function, item)))
                if len(pending) > (cluster.ahead if cluster else 2 * CORES):
                    yield pending.popleft()
            while pending:
                yield pending.popleft()
        finally:
            for _, future in pending:
                future.cancel()


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], cluster: Cluster | None = None
) -> Iterator[Result]:
    """`map` on every core, or on the cluster."""
    # Left to the garbage collector after an error, the pool could be joined from a thread that is
    # just starting, which never ends.
    with closing(ordered_futures(function, items, cluster)) as futures:
        for _, future in futures:
            yield future.result()
