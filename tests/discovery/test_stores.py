"""Stores that Rasa's own classes wrote, on real servers."""

import pytest
import redis
from rasa.core.tracker_store import TrackerStore
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, BotUttered, SessionStarted, UserUttered
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.utils.endpoints import read_endpoint_config

from rasa_topid.discovery.sources import read_source
from rasa_topid.errors import TopidError
from tests.servers import HOST, free_port, postgres_port, redis_port, redis_server  # noqa: F401

# ruff: noqa: F811

SAID = [("a'; --", "cancel my trip ✈"), ("a'; --", "in a later session"), ("b:*", "book a table")]


def endpoints(folder, **settings):
    file = folder / "endpoints.yml"
    file.write_text("tracker_store:\n" + "".join(f"  {name}: {value}\n" for name, value in settings.items()))
    return file


async def fill(file):
    store = TrackerStore.create(read_endpoint_config(str(file), "tracker_store"), Domain.from_dict({}))
    for sender, text in SAID:
        tracker = await store.retrieve(sender) or DialogueStateTracker(sender, [])
        start = [ActionExecuted("action_session_start"), SessionStarted(), ActionExecuted("action_listen")]
        for event in (*start, UserUttered(text), BotUttered("Sorry."), UserUttered('/affirm{"a": 1}')):
            tracker.update(event)
        await store.save(tracker)
    return store


def said(source):
    return [(message.conversation, message.text) for message in read_source(source).messages]


async def test_sqlite_is_found_beside_the_endpoints_and_left_unchanged(tmp_path, monkeypatch):
    bot = tmp_path / "my bot #1 100%"
    bot.mkdir()
    file = endpoints(bot, type="SQL", db="chats.db")
    with monkeypatch.context() as patch:
        patch.chdir(bot)
        await fill(file)
    before = {path: path.read_bytes() for path in bot.iterdir()}
    assert said(file) == said(bot) == said(bot / "chats.db") == SAID
    assert {path: path.read_bytes() for path in bot.iterdir()} == before


async def test_postgresql_in_each_way_that_rasa_takes(tmp_path, monkeypatch, postgres_port):
    monkeypatch.setenv("DB_PORT", str(postgres_port))
    common = {"type": "sql", "dialect": "postgresql", "username": "rasa", "db": "chats"}
    file = endpoints(tmp_path, **common, url=HOST, port="${DB_PORT}", login_db="postgres")
    store = await fill(file)
    assert said(file) == SAID
    assert said(endpoints(tmp_path, **common, url=f"{HOST}:${{DB_PORT}}", query="{sslmode: disable}")) == SAID

    store.engine.execute(
        "CREATE SCHEMA bots; ALTER TABLE events SET SCHEMA bots; CREATE USER reader;"
        "GRANT USAGE ON SCHEMA bots TO reader; GRANT SELECT ON bots.events TO reader"
    )
    file = endpoints(tmp_path, type="SQL", url=f"postgresql://reader@{HOST}:{postgres_port}/chats")
    with pytest.raises(TopidError, match='"events" does not exist'):
        said(file)
    monkeypatch.setenv("POSTGRESQL_SCHEMA", "bots")
    assert said(file) == SAID


@pytest.mark.parametrize(("db", "prefix"), [(1, "bank"), (2, "not-alphanumeric"), (3, "")])
async def test_redis_with_its_db_and_key_prefix(tmp_path, redis_port, db, prefix):
    file = endpoints(tmp_path, type="redis", url=HOST, port=redis_port, db=db, key_prefix=prefix)
    await fill(file)
    with redis.Redis(HOST, redis_port, db) as client:
        client.set("other:tracker:c", "another bot's")
        changes = client.info()["rdb_changes_since_last_save"]
        assert said(file) == SAID
        assert client.info()["rdb_changes_since_last_save"] == changes


async def test_redis_with_a_password_from_the_environment(tmp_path, monkeypatch):
    with redis_server("--requirepass", "open-sesame") as port:
        file = endpoints(tmp_path, type="redis", url=HOST, port=port, password="${SECRET}")
        with pytest.raises(TopidError, match="SECRET, which is not set"):
            said(file)
        monkeypatch.setenv("SECRET", "open-sesame")
        await fill(file)
        assert said(file) == SAID


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({}, "InMemoryTrackerStore"),
        ({"type": "mongod"}, "type SQL or redis"),
        ({"type": "SQL", "db": "missing.db"}, "missing.db does not exist"),
        ({"type": "SQL", "db": "endpoints.yml"}, "not a database"),
        ({"type": "SQL", "url": "no such://me:hunter2@nowhere"}, "not one that SQLAlchemy knows"),
        ({"type": "SQL", "dialect": "postgresql", "url": HOST}, "refused"),
        ({"type": "redis", "url": HOST}, "refused"),
        ({"type": "redis", "port": "many"}, "'port'"),
    ],
)
def test_a_store_that_cannot_be_read_names_the_cause_and_not_the_password(tmp_path, settings, error):
    file = endpoints(tmp_path, **{"port": free_port(), "password": "hunter2", **settings})
    with pytest.raises(TopidError, match=error) as raised:
        said(file)
    assert "hunter2" not in str(raised.value)
    assert list(tmp_path.iterdir()) == [file]
