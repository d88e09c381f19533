import json
import re
import signal
import socket
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import httpx
import pytest
from serving import serving, wait_for

from eeqa.errors import InputError
from eeqa.schemas.files import load_schema, parse_schema
from eeqa.schemas.source import MOST_CHARACTERS
from eeqa.web import admission
from eeqa.web.requests import MAX_TEXT, MAX_TEXTS, MAX_TOKENS

TEXT = "😀 Police arrested two men in Lyon on Monday."
TEXTS = [TEXT, "", "A bomb killed five people in Kabul.", "Acme hired Ann."]
SCHEMA = """
[events.Capture]
description = "Police arrest a person."
triggers = ["arrested", "arrest"]
[events.Capture.roles]
Suspect = "Who was arrested?"
"""


@pytest.fixture(scope="module")
def client(extractor):
    with serving(extractor, names=["events.example"]) as client:
        yield client


def extract(client, **body):
    return client.post("/extract", json=body)


def test_answers_are_those_of_the_python_api(client, extractor):
    expected = [document.to_record() for document in extractor.pipe(TEXTS)]
    assert expected[0]["events"]
    assert extract(client, text=TEXT).json() == expected[0]
    assert extract(client, texts=TEXTS).json() == {"documents": expected}
    assert extract(client, texts=[]).json() == {"documents": []}
    assert extract(client, text="").json() == {"text": "", "events": []}


def test_a_body_with_a_byte_order_mark_and_no_content_type_is_read(client):
    body = json.dumps({"text": TEXT}, ensure_ascii=False).encode("utf-8-sig")
    assert client.post("/extract", content=body).json() == extract(client, text=TEXT).json()


@pytest.mark.parametrize("schema", [SCHEMA, "\ufeff" + SCHEMA.replace("\n", "\r\n"), tomllib.loads(SCHEMA)])
def test_a_request_may_bring_a_schema(client, extractor, schema):
    expected = replace(extractor, schema=parse_schema(SCHEMA, allow_paths=False), min_score=0.05)(TEXT)
    assert {event.type for event in expected.events} == {"Capture"}
    assert extract(client, text=TEXT, schema=schema, min_score=0.05).json() == expected.to_record()


def test_a_request_may_name_or_extend_a_registered_schema(client, extractor):
    expected = replace(extractor, schema=load_schema("casie"))(TEXT).to_record()
    assert extract(client, text=TEXT, schema="casie").json() == expected
    assert extract(client, text=TEXT, schema='extends = "casie"').json() == expected


def test_types_narrow_one_request_only(client):
    assert extract(client, text=TEXT, types=["Life.Marry"]).json()["events"] == []
    assert extract(client, text=TEXT).json()["events"]


def test_no_request_can_name_a_file_or_a_model(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.toml", "mine"):
        (tmp_path / name).write_text(SCHEMA)
        for path in (name, f"./{name}", str(tmp_path / name)):
            for schema in (path, {"extends": path}, f"extends = '{path}'"):
                answer = extract(client, text=TEXT, schema=schema)
                assert (answer.status_code, "Unknown schema" in answer.text) == (422, True)
        assert client.get(f"/schemas/{name}").status_code == 404
    for field in ("model", "questions", "encoder"):
        assert f"Unknown field '{field}'" in extract(client, text=TEXT, **{field: "mine"}).json()["detail"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "Invalid JSON"),
        (b'{"text": "caf\xe9"}', "Invalid JSON"),
        (b'{"text": "\\ud800"}', "Invalid JSON"),
        (b'{"schema": ' + b"[" * 10_000, "nest"),
        (b'{"text": "", "schema": ' + b'{"a":' * 190 + b"1" + b"}" * 191, "nest"),
        (b"[]", "object"),
        (b"{}", 'Give either "text"'),
        (b'{"text": "a", "texts": ["b"]}', 'Give either "text"'),
        (b'{"texts": ["a", 5]}', "texts.1"),
        (b'{"text": "a", "min_score": NaN}', "min_score"),
        (b'{"text": "a", "types": ["Nope"]}', "Unknown event type 'Nope'"),
        (b'{"text": "a", "schema": 5}', "schema: "),
        (b'{"text": "a", "schema": ""}', "no event types"),
        (b'{"text": "a", "schema": "[events]"}', "no event types"),
        (b'{"text": "a", "schema": {"events": null}}', "null"),
        (b'{"text": "a", "schema": "name = 1\\n[events"}', "schema:2"),
    ],
    ids=lambda value: str(value[:40]),
)
def test_a_wrong_request_gets_422_and_its_cause(client, body, cause):
    answer = client.post("/extract", content=body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


def test_limits_are_kept_before_any_work(client):
    before = client.get("/health").json()
    assert extract(client, texts=["a"] * (MAX_TEXTS + 1)).status_code == 413
    assert extract(client, text="a" * (MAX_TEXT + 1)).status_code == 413
    assert extract(client, text="a", schema={"events": [[]] * MAX_TOKENS}).status_code == 413
    assert extract(client, text="a", schema="#\n" + "a" * MOST_CHARACTERS).status_code == 422
    of_unstated_length = (b" " * 2**20 for _ in range(admission.MAX_REQUEST_BYTES // 2**20 + 1))
    assert client.post("/extract", content=of_unstated_length).status_code == 413
    with start_request(client, admission.MAX_REQUEST_BYTES + 1) as connection:
        assert b" 413 " in connection.recv(100)
    assert client.get("/health").json() == before


def test_a_huge_word_and_a_10_mb_text_go_through(client):
    text = "a" * 300_000 + ",[{" * 10 + " " * 10_000_000 + "\n\n" + TEXT
    events = extract(client, text=text).json()["events"]
    assert text.index("arrested") in [event["trigger"]["start"] for event in events]


def start_request(client, length, body=b""):
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60)
    connection.sendall(
        b"POST /extract HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length + body
    )
    return connection


def test_uploads_count_towards_the_queue_until_they_stall(client, monkeypatch):
    monkeypatch.setattr(admission, "MAX_HELD_BYTES", 1000)
    with start_request(client, 1000, b" " * 990):
        wait_for(client, requests=1)
        assert extract(client, text=TEXT).status_code == 503
    wait_for(client, requests=0)
    assert extract(client, text=TEXT).status_code == 200
    monkeypatch.setattr(admission, "UPLOAD_SECONDS", 0.05)
    with start_request(client, 1000) as connection:
        assert b" 408 " in connection.recv(100)


class Gate:
    """An inferencer that holds the worker until it is opened, and fails on one text."""

    def __init__(self):
        self.opened = Event()
        self.seen = []

    def revise_triggers(self, draft):
        assert self.opened.wait(60)
        self.seen.append(draft.document.text)
        if draft.document.text == "fail":
            raise InputError("This text fails.")

    def revise_arguments(self, draft):
        pass


@pytest.fixture
def held(extractor):
    """A server with room for five requests, whose worker is busy with the first."""
    gate = Gate()
    with serving(replace(extractor, inferencer=gate), queue=5) as client, ThreadPoolExecutor(5) as pool:
        pool.submit(extract, client, text="first")
        wait_for(client, batches=1)

        def queue(texts):
            futures = [pool.submit(extract, client, text=text) for text in texts]
            wait_for(client, requests=1 + len(texts), queued=len(texts))
            return futures

        yield client, gate, queue
        gate.opened.set()


def test_waiting_requests_share_a_batch_and_one_too_many_gets_503(held):
    client, gate, queue = held
    futures = queue(TEXTS)
    refused = extract(client, text=TEXT)
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    gate.opened.set()
    answers = [future.result().json() for future in futures]
    wait_for(client, requests=0, batches=2, texts=5)
    assert answers == [extract(client, text=text).json() for text in TEXTS]


def test_a_failure_spares_the_rest_of_its_batch(held):
    _, gate, queue = held
    futures = queue(["a", "fail", TEXT])
    gate.opened.set()
    assert [future.result().status_code for future in futures] == [200, 422, 200]


def test_the_work_of_a_client_that_hangs_up_is_dropped(held):
    client, gate, _ = held
    body = b'{"text": "abandoned"}'
    with start_request(client, len(body), body):
        wait_for(client, queued=1)
    wait_for(client, requests=1)
    gate.opened.set()
    assert extract(client, text="last").status_code == 200
    assert [text for text in gate.seen if text] == ["first", "last"]


def test_schemas_are_listed_and_shown(client, extractor):
    listed = client.get("/schemas").json()
    assert {listed["default"], "phee"} <= set(listed["schemas"])
    shown = client.get(f"/schemas/{listed['default']}").json()
    assert parse_schema(shown.pop("toml"), allow_paths=False) == extractor.schema
    assert shown == extractor.schema.to_table()


def test_openapi_describes_the_request_and_the_record(client):
    described = client.get("/openapi.json").json()
    assert described["paths"].keys() == {"/extract", "/schemas", "/schemas/{name}", "/health"}
    request = described["paths"]["/extract"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    event = extract(client, **request["examples"][0]).json()["events"][0]
    assert event.keys() <= described["components"]["schemas"]["Event"]["properties"].keys() - {"extra"}


def test_other_sites_and_names_are_refused(client):
    assert client.get("/health", headers={"Host": "other.example"}).status_code == 400
    assert client.get("/health", headers={"Host": "events.example"}).status_code == 200
    assert (
        client.post("/extract", json={"text": ""}, headers={"Sec-Fetch-Site": "cross-site"}).status_code
        == 403
    )


def test_the_command_listens_on_loopback_and_stops_quietly_while_busy(cli):
    command = [sys.executable, "-m", "eeqa", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:(\d+)", process.stderr.readline())
            second = cli("serve", "--port", address[1])
            assert (second.returncode, "Choose another --host or --port" in second.stderr) == (1, True)
            with httpx.Client(base_url=address[0], trust_env=False, timeout=60) as client:
                body = json.dumps({"text": (TEXT + "\n\n") * 50_000}).encode()
                with start_request(client, len(body), body):
                    wait_for(client, batches=1)
            process.send_signal(signal.SIGINT)
            assert (process.wait(60), process.stderr.read()) == (0, "")
        finally:
            process.kill()
