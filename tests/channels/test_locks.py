import asyncio
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from rasa.core.lock_store import LockStore
from rasa.utils.endpoints import EndpointConfig

from tests.servers import HOST, redis_port  # noqa: F401


@pytest.fixture
def stores(redis_port):  # noqa: F811
    """One for each of two servers."""
    settings = EndpointConfig(HOST, type="rasa_topid.channels.locks.RedisLockStore", port=redis_port)
    return [LockStore.create(settings) for _ in range(2)]


def test_two_servers_never_draw_the_same_ticket(stores):
    together = Barrier(2, timeout=60)

    def draw(store):
        tickets = []
        for conversation in range(100):
            together.wait()
            tickets.append(store.issue_ticket(f"race-{conversation}"))
        return tickets

    with ThreadPoolExecutor(2) as pool:
        assert {frozenset(pair) for pair in zip(*pool.map(draw, stores), strict=True)} == {frozenset({0, 1})}


async def test_messages_take_turns_in_order_and_leave_no_lock(stores):
    steps = []

    async def turn(number):
        async with stores[number % 2].lock("queue"):
            steps.append(number)
            await asyncio.sleep(0.01)
            steps.append(number)

    await asyncio.gather(*map(turn, range(4)))
    assert (steps, stores[0].get_lock("queue")) == ([0, 0, 1, 1, 2, 2, 3, 3], None)


async def test_the_ticket_of_a_server_that_died_runs_out(stores):
    stores[0].issue_ticket("orphan", lock_lifetime=0.1)
    async with stores[1].lock("orphan") as lock:
        assert len(lock.tickets) == 1
