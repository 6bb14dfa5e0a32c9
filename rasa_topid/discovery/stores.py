"""Read Rasa's SQL and Redis tracker stores, without writing to them and without importing Rasa."""

import json
import os
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from rasa_topid.discovery.log import Tracker
from rasa_topid.errors import TopidError
from rasa_topid.options import BaseModel, Field, ValidationError
from rasa_topid.parallel import chunks
from rasa_topid.running.files import read_yaml

# Reads are short, so that a running bot never waits long for SQLite's lock.
_CONVERSATIONS_A_READ = 200
_CONNECT_SECONDS = 10


class _Settings(BaseModel):
    """The `tracker_store` of an endpoints file. Rasa takes unknown keys, so they are ignored here too."""

    type: str = "InMemoryTrackerStore"
    url: str | None = None
    port: int | None = None
    db: str | None = None
    username: str | None = None
    password: str | None = None
    dialect: str = "sqlite"
    query: dict[str, str] = Field(default_factory=dict)
    key_prefix: str = ""
    use_ssl: bool = False
    ssl_keyfile: str | None = None
    ssl_certfile: str | None = None
    ssl_ca_certs: str | None = None


def read_store(endpoints: Path) -> Iterator[Tracker]:
    """Every conversation in the tracker store that an endpoints file names."""
    settings = _read_settings(endpoints)
    if settings.type.lower() == "sql":
        return _read_sql(settings, endpoints.parent)
    if settings.type.lower() == "redis":
        return _read_redis(settings)
    raise TopidError(
        f"{endpoints} keeps conversations in {settings.type}, which cannot be read from here. "
        "Set a tracker_store of type SQL or redis, or give a file of messages."
    )


def read_sqlite(file: Path) -> Iterator[Tracker]:
    return _read_sql(_Settings(db=file.name), file.parent)


def _read_settings(endpoints: Path) -> _Settings:
    content = read_yaml(endpoints) or {}
    store = (content.get("tracker_store") or {}) if isinstance(content, dict) else None
    if not isinstance(store, dict):
        raise TopidError(f"{endpoints} is not an endpoints file: it needs a tracker_store with a type.")
    try:
        return _Settings(**_expanded(store, endpoints))
    except ValidationError as error:
        first = error.errors()[0]
        raise TopidError(
            f"'{first['loc'][0]}' of the tracker_store in {endpoints} is not valid: {first['msg']}."
        ) from None


def _expanded(value: Any, endpoints: Path) -> Any:
    """The value with ${VARIABLES} filled in, and without empty settings."""
    if isinstance(value, dict):
        filled = {key: _expanded(inner, endpoints) for key, inner in value.items()}
        return {key: inner for key, inner in filled.items() if inner not in ("", None)}
    if not isinstance(value, str) or "${" not in value:
        return value
    for name in re.findall(r"\$\{([^}]*)\}", value):
        if name not in os.environ:
            raise TopidError(f"{endpoints} uses the environment variable {name}, which is not set. Set it.")
    return os.path.expandvars(value)


def _read_sql(settings: _Settings, folder: Path) -> Iterator[Tracker]:
    import sqlalchemy as sa

    events = sa.table("events", sa.column("id"), sa.column("sender_id"), sa.column("data"))
    engine = _read_only_engine(settings, folder)
    try:
        with engine.connect() as connection:
            senders = connection.execute(sa.select(events.c.sender_id).distinct()).scalars().all()
            for some in chunks(sorted(senders), _CONVERSATIONS_A_READ):
                query = sa.select(events.c.sender_id, events.c.data).where(events.c.sender_id.in_(some))
                rows = connection.execute(query.order_by(events.c.sender_id, events.c.id)).all()
                for sender, own in groupby(rows, key=lambda row: row.sender_id):
                    yield Tracker(sender, [_parsed(row.data, sender) for row in own])
    except sa.exc.DBAPIError as error:
        cause = str(error.orig).strip().partition("\n")[0].rstrip(".")
        raise TopidError(
            f"The SQL tracker store cannot be read: {cause}. Check its settings, and that a bot has used it."
        ) from None
    finally:
        engine.dispose()


def _read_only_engine(settings: _Settings, folder: Path) -> Any:
    import sqlalchemy as sa

    try:
        url = _sql_url(settings)
        if url.get_backend_name() == "sqlite":
            file = quote(str(_sqlite_file(url.database or "", folder)))
            return sa.create_engine(
                sa.engine.URL.create("sqlite", database=f"file:{file}", query={"mode": "ro", "uri": "true"})
            )
        if url.get_backend_name() != "postgresql":
            return sa.create_engine(url)
        arguments: dict[str, Any] = {"connect_timeout": _CONNECT_SECONDS}
        if schema := os.environ.get("POSTGRESQL_SCHEMA"):
            arguments["options"] = f"-csearch_path={schema}"
        return sa.create_engine(url, connect_args=arguments, execution_options={"postgresql_readonly": True})
    except ImportError as error:
        raise TopidError(f"The tracker store's driver, {error.name}, is missing. Install it.") from None
    except (sa.exc.ArgumentError, ValueError):
        # SQLAlchemy's message would repeat the address with its password.
        raise TopidError(
            "The tracker store's url or dialect is not one that SQLAlchemy knows. "
            "Write it as for Rasa, such as 'dialect: postgresql' and 'url: localhost'."
        ) from None


def _sql_url(settings: _Settings) -> Any:
    from sqlalchemy.engine import URL, make_url

    if settings.url and "://" in settings.url:
        return make_url(settings.url)
    address = urlsplit(f"//{settings.url or ''}")
    return URL.create(
        settings.dialect,
        settings.username,
        settings.password,
        address.hostname,
        address.port or settings.port,
        settings.db or "rasa.db",
        settings.query,
    )


def _sqlite_file(name: str, folder: Path) -> Path:
    # Rasa looks in the folder that it runs in, which is usually the one with the endpoints file.
    for file in (folder / name, Path(name)):
        if file.is_file():
            return file.resolve()
    raise TopidError(f"The tracker store {folder / name} does not exist. Run the bot first, or correct 'db'.")


def _read_redis(settings: _Settings) -> Iterator[Tracker]:
    import redis

    # Rasa drops a prefix that is not alphanumeric.
    prefix = f"{settings.key_prefix}:tracker:" if settings.key_prefix.isalnum() else "tracker:"
    client = redis.Redis(
        host=settings.url or "localhost",
        port=settings.port or 6379,
        db=settings.db or 0,
        ssl=settings.use_ssl,
        socket_timeout=_CONNECT_SECONDS,
        **settings.dict(include={"username", "password", "ssl_keyfile", "ssl_certfile", "ssl_ca_certs"}),
    )
    try:
        with client:
            keys = sorted(set(client.scan_iter(f"{prefix}*", count=1000)))
            for some in chunks(keys, _CONVERSATIONS_A_READ):
                for key, stored in zip(some, client.mget(some), strict=True):
                    sender = key.decode(errors="replace").removeprefix(prefix)
                    # A conversation may have expired since the scan.
                    if stored is not None:
                        yield Tracker(sender, _parsed(stored, sender).get("events") or [])
    except redis.RedisError as error:
        raise TopidError(
            f"The Redis tracker store cannot be read: {str(error).rstrip('.')}. Check its settings."
        ) from None


def _parsed(stored: str | bytes, sender: str) -> dict[str, Any]:
    try:
        return dict(json.loads(stored))
    except (ValueError, TypeError):
        raise TopidError(
            f"The stored conversation {sender!r} is not JSON as Rasa 3 writes it. Mend or remove it."
        ) from None
