"""Work on more than one core, within a container's limit."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_helper = ThreadPoolExecutor(1)


@cache
def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU limit."""
    from joblib import cpu_count

    return int(cpu_count())


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def map_in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on every usable core and in constant memory. It pays for ONNX Runtime and NumPy."""
    workers = usable_cores()
    pending: deque[Future[list[Result]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for chunk in chunks(items, 16):
            pending.append(pool.submit(list, map(function, chunk)))
            if len(pending) > 2 * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


@contextmanager
def meanwhile(fill_cache: Callable[[], object]) -> Iterator[None]:
    """Run `fill_cache` on a spare core during the block, or skip it if none comes free in time."""
    future = _helper.submit(fill_cache) if usable_cores() > 1 else None
    yield
    if future and not future.cancel():
        future.result()
