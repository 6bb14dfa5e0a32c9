"""Rasa's Redis lock store, made safe for two messages that reach two servers at the same moment."""

from collections.abc import Callable
from typing import Any

from rasa.core import lock_store
from rasa.core.lock import TicketLock
from rasa.utils.endpoints import EndpointConfig
from redis.client import Pipeline

_POLL_SECONDS = 0.05


class RedisLockStore(lock_store.RedisLockStore):
    """Takes the options of `type: redis`.

    Rasa reads a lock and writes it back in two steps, so that two servers can draw the same ticket and both
    run the flow. Here each change is one transaction.
    """

    def __init__(self, endpoint_config: EndpointConfig) -> None:
        super().__init__(host=endpoint_config.url, **endpoint_config.kwargs)

    def issue_ticket(self, conversation_id: str, lock_lifetime: float = lock_store.LOCK_LIFETIME) -> int:
        return int(self._change(conversation_id, lambda lock: lock.issue_ticket(lock_lifetime)))

    def update_lock(self, conversation_id: str) -> None:
        self._change(conversation_id, TicketLock.remove_expired_tickets)

    def cleanup(self, conversation_id: str, ticket_number: int) -> None:
        self._change(conversation_id, lambda lock: lock.remove_ticket_for(ticket_number))

    async def _acquire_lock(
        self, conversation_id: str, ticket: int, wait_time_in_seconds: float
    ) -> TicketLock:
        return await super()._acquire_lock(conversation_id, ticket, min(wait_time_in_seconds, _POLL_SECONDS))

    def _change(self, conversation_id: str, change: Callable[[TicketLock], Any]) -> Any:
        key = self.key_prefix + conversation_id

        def attempt(transaction: Pipeline) -> Any:
            lock = self.get_or_create_lock(conversation_id)
            result = change(lock)
            transaction.multi()
            if lock.is_someone_waiting():
                transaction.set(key, lock.dumps())
            else:
                transaction.delete(key)
            return result

        return self.red.transaction(attempt, key, value_from_callable=True)
