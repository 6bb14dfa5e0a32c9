"""What is taken from Rasa's events."""

import json
import sqlite3
from contextlib import closing

from rasa_topid import protocol
from rasa_topid.discovery.log import Log, Tracker
from rasa_topid.discovery.sources import read_source

REJECTED = {"event": "action_execution_rejected"}


def user(text, intent="other", **ours):
    return {"event": "user", "text": text, "parse_data": {"intent": {"name": intent}, protocol.KEY: ours}}


def loop(name):
    return {"event": "active_loop", "name": name}


def logged(*events):
    log = Log()
    log.add_tracker(Tracker("a", list(events)))
    return log


def texts(*events):
    return [message.text for message in logged(*events).messages]


def test_a_forms_answers_are_left_out_but_a_request_that_it_rejects_is_not():
    in_form = [user("Ann Lee"), user("12 Mill Road"), REJECTED, user("can I pay by cheque?"), REJECTED]
    log = logged(loop("order_form"), *in_form, loop(None), user("book a table"))
    assert [message.text for message in log.messages] == ["can I pay by cheque?", "book a table"]
    assert "2 answers to forms" in log.summary()


def test_what_is_typed_in_the_two_stage_fallback_is_a_request():
    assert texts(loop("action_two_stage_fallback"), user("a cheque book")) == ["a cheque book"]


def test_a_request_that_the_bot_took_for_inform_is_kept():
    request = "I need a new cheque book"
    assert texts(user("Ann Lee", "inform"), user(request, "inform")) == [request]


def test_parts_are_read_from_a_store_that_gives_floats():
    parts = [{"span": [0.0, 6.0]}, {"span": [11.0, 17.0]}]
    assert texts(user("pay it and end it", parts=parts)) == ["pay it", "end it"]


def test_a_folder_may_spell_its_endpoints_yaml(tmp_path):
    (tmp_path / "endpoints.yaml").write_text("tracker_store: {type: SQL, db: a.db}")
    with closing(sqlite3.connect(tmp_path / "a.db")) as store, store:
        store.execute("CREATE TABLE events (id, sender_id, data)")
        store.execute("INSERT INTO events VALUES (1, 'a', ?)", [json.dumps(user("hello"))])
    assert [message.text for message in read_source(tmp_path).messages] == ["hello"]
