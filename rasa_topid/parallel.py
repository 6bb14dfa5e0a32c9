"""Work on more than one core, within a container's limit."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU limit."""
    from joblib import cpu_count

    return int(cpu_count())


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def map_in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], *, per_task: int = 16
) -> Iterator[Result]:
    """Like `map`, on every usable core and in constant memory. It pays for ONNX Runtime and NumPy."""
    workers = usable_cores()
    pending: deque[Future[list[Result]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for chunk in chunks(items, per_task):
            pending.append(pool.submit(list, map(function, chunk)))
            if len(pending) > 2 * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
