"""Flags, variables, the settings file and the data folder."""

import json
import re

import pytest

from support.folders import CHECKOUT
from support.server import Server

LIMIT = "symbolicate_body_max_bytes"

SYMBOLICATOR_CONFIG = """\
# As it might stand beside a self-hosted Sentry.
cache_dir: "{cache}"
bind: "127.0.0.1:0"
logging:
  level: "INFO"
  enable_backtraces: true
metrics:
  statsd: null
symbolicate_body_max_bytes: ${{BODY_LIMIT}}
max_concurrent_requests: null
connect_to_reserved_ips: true
max_download_timeout: 1h 30m
caches:
  downloaded:
    max_unused_for: null
    retry_misses_after: &week 7days
  derived:
    max_unused_for: *week
    retry_misses_after: 1h
sources:
  - id: 2024
    type: filesystem
    path: {cache}
    layout: {{type: unified}}
"""


def body_limit(server: Server) -> int:
    detail = server.post("/symbolicate", bytes(5000), status=413).json["detail"]
    return int(re.search(r"(\d+) bytes", detail)[1])


def fail_to_start(faultline, *flags, status: int = 1, **options) -> str:
    data = faultline.home / "server"
    flags = ("--listen", "127.0.0.1:0", "--data", data, *flags)
    return faultline("serve", *flags, status=status, **options).stderr


def test_flags_beat_variables_which_beat_the_file(serve):
    config = {LIMIT: 1000}
    env = {f"FAULTLINE_{LIMIT.upper()}": "2KB"}
    assert body_limit(serve(config=config)) == 1000
    assert body_limit(serve(config=config, env=env)) == 2000
    assert body_limit(serve("--symbolicate-body-max-bytes=3KiB", config=config, env=env)) == 3072


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_symbolicators_own_file(serve, tmp_path, encoding, line_end):
    path = tmp_path / "config.yml"
    text = SYMBOLICATOR_CONFIG.format(cache=tmp_path / "caché")
    path.write_text(text, encoding=encoding, newline=line_end)
    server = serve(env={"FAULTLINE_CONFIG": path, "BODY_LIMIT": 1234})
    assert body_limit(server) == 1234
    assert (tmp_path / "caché").is_dir()
    unknown = [json.loads(line).get("key") for line in server.lines if '"warn"' in line]
    assert unknown == [
        "logging.enable_backtraces",
        "metrics.statsd",
        "caches.derived.retry_misses_after",
    ]


def test_a_long_unknown_key_is_not_repeated_for_each_key_below_it(serve):
    server = serve(config={"a" * 200: {"b": 1, "c": 2}})
    assert [json.loads(line)["key"] for line in server.lines if '"warn"' in line] == ["a" * 200]


def test_a_file_of_comments_is_no_mistake(serve, tmp_path):
    (tmp_path / "config.yml").write_text("# bind: 0.0.0.0:3021\n")
    serve("-c", tmp_path / "config.yml").get("/healthcheck")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("threads: 2\n  bind: [", "line 2: not valid YAML"),
        ("- a list", "key: value"),
        ("threads: many", "threads: 'many' is not a number"),
        ("max_connections: 0", "more than zero"),
        ("client_timeout: 5 fortnights", "is not a duration"),
        ("max_body_memory: [1]", "a single value"),
        ("logging: {level: loud}", "logging.level: 'loud' is not one of"),
        ("symstore_proxy: perhaps", "neither true nor false"),
        ("sources: none", "must be a list"),
        ("\ntoken: ${NOT_SET}", "line 2: $NOT_SET is not set"),
        ("a: &a [*a]", "nested too deeply"),
    ],
)
def test_a_mistake_in_the_file_is_named(faultline, tmp_path, text, cause):
    path = tmp_path / "config.yml"
    path.write_text(text)
    message = fail_to_start(faultline, "-c", path)
    assert str(path) in message and cause in message


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--lisen", "x"], "unknown option --lisen"),
        (["--token", "secret"], "unknown option --token"),
        (["--data"], "--data needs a value"),
        (["--threads", "1000"], "at most 256"),
        (["--public-url", "example.com"], "not an address"),
        (["--allowed-networks", "10.0.0.0/99"], "allowed_networks"),
    ],
)
def test_wrong_usage(faultline, flags, cause):
    assert cause in fail_to_start(faultline, *flags, status=2)


def test_a_bad_variable_is_named(faultline):
    assert "FAULTLINE_THREADS: " in fail_to_start(faultline, env={"FAULTLINE_THREADS": "-1"})


def test_an_address_that_cannot_be_had(serve, faultline):
    assert "HOST:PORT" in fail_to_start(faultline, "--listen", "3021")
    assert "in use" in fail_to_start(faultline, "--listen", f"127.0.0.1:{serve().port}")


def test_one_server_at_a_time_has_a_data_folder(serve, faultline):
    server = serve()
    assert "another server" in fail_to_start(faultline, "--data", server.data)
    server.kill()
    server.start()


@pytest.mark.parametrize(
    ("name", "text"),
    [("faultline-data", "version 2\n"), ("tokens.json", '{"version": 2}'), ("tokens.json", "{")],
)
def test_data_that_is_not_understood_is_left_alone(faultline, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert name in fail_to_start(faultline, "--data", tmp_path)
    assert (tmp_path / name).read_text() == text


def test_with_no_data_folder_the_users_store_is_served(serve, faultline):
    faultline("symbols", "add", CHECKOUT / "examples/Shop.app.dSYM")
    report = [("apple_crash_report", (CHECKOUT / "examples/Shop.crash").read_bytes())]
    server = serve(env={"FAULTLINE_STORE": faultline.store})
    assert "Cart.m" not in server.post("/applecrashreport", parts=report).text
    server.stop()
    server.command = [faultline.path, "serve", "--listen", "127.0.0.1:0"]
    server.start()
    assert "Cart.m" in server.post("/applecrashreport", parts=report).text
    assert (faultline.home / "data/faultline/faultline-data").is_file()


def test_sources_from_the_file_a_variable_and_flags(serve, faultline, tmp_path):
    folder, empty = tmp_path / "sorted", tmp_path / "empty"
    empty.mkdir()
    faultline("symbols", "sort", "-o", folder, "-b", "shop", CHECKOUT / "examples/Shop.app.dSYM")
    sources = [
        {"id": "a", "type": "filesystem", "path": str(folder), "layout": {"type": "unified"}}
    ]
    (tmp_path / "sources.json").write_text(json.dumps(sources))
    report = [("apple_crash_report", (CHECKOUT / "examples/Shop.crash").read_bytes())]
    for server, is_found in (
        (serve(config={"sources": sources}), True),
        (serve(env={"FAULTLINE_SOURCES": folder}), True),
        (serve("--source", empty, "--sources", tmp_path / "sources.json"), True),
        (serve("--source", empty, config={"sources": sources}), False),
    ):
        assert ("Cart.m" in server.post("/applecrashreport", parts=report).text) == is_found


def test_the_manual_has_every_setting_with_its_default():
    table = (CHECKOUT / "src/server/settings_table.c").read_text()
    rows = (CHECKOUT / "docs/server-settings.md").read_text().splitlines()
    settings = re.findall(r'\{(?:PLAIN\(\w+, |EXPIRY\()([\w.]+), (?:"(.*?)"|NULL)\)', table)
    assert len(settings) == table.count("\n    {") - 1
    for name, default in settings:
        (row,) = (row for row in rows if re.match(rf"\| `(caches\.)?{name}`", row))
        assert not default or f"`{default}`" in row
