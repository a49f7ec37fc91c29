"""/minidump and /symbolicate-any."""

import json
from urllib.parse import unquote
from uuid import UUID

import pytest
from served import unified_path

from support.minidump import Minidump, Module, Thread, crash_in, pdb_codeview

ELECTRON = [
    {"from": r"[^/\\]+ (?<suffix>Framework|Helper( \(.+\))?)$", "to": "Electron $suffix"},
    {"from": r"[^/\\]+\.exe\.pdb$", "to": "electron.exe.pdb"},
    {"from": r"v(\d+)[\-_]\w+", "to": "${1}$$"},
]


@pytest.fixture(scope="module")
def dump(shop):
    return crash_in(shop.image, "stock_reserve", "place_order").to_bytes()


@pytest.fixture
def trusting(serve):
    return serve(config={"connect_to_reserved_ips": True})


def send(server, dump, status=200, **parts):
    fields = [(name, json.dumps(value).encode()) for name, value in parts.items()]
    form = [("upload_file_minidump", "a.dmp", dump), *fields]
    return server.post("/minidump", parts=form, status=status).json


def functions(result):
    frames = result["stacktraces"][0]["frames"]
    return [frame["function"] for frame in frames if not frame.get("is_inlined")]


def stored(url, **fields):
    return {"symbolicate": {"type": "minidump", "storage_url": url, **fields}}


def test_a_dump_is_walked_with_the_uploads(server, dump):
    result = send(server, dump)
    assert result["crash_reason"] == "EXC_BAD_ACCESS / KERN_INVALID_ADDRESS / 0x10"
    assert functions(result) == ["stock_reserve", "place_order"]


def test_what_is_missing_or_damaged_is_named(server, dump):
    assert server.post("/minidump", parts=[("other", b"")], status=400).json == {
        "detail": "missing minidump"
    }
    result = send(server, dump[:100])
    assert result["status"] == "failed"
    assert "cut short" in result["message"]


def test_candidates_say_which_file_served_for_what(trusting, source, shop, dump):
    source.files[unified_path(shop.image.uuid, "executable")] = shop.image.binary.read_bytes()
    sources = [source.settings]
    (module,) = send(trusting, dump, sources=sources, options={"dif_candidates": True})["modules"]
    uses = {
        use: each["location"].rsplit("/", 1)[1]
        for each in module["candidates"]
        for use in ("debug", "unwind")
        if use in each
    }
    assert uses == {"debug": "debuginfo", "unwind": "executable"}
    assert module["unwind_status"] == "found"


def test_the_first_modules_debug_file_is_sought_under_another_name(trusting, source):
    sources = [source.settings | {"layout": {"type": "native"}}]
    names = {
        "C:\\out\\shop.exe.pdb": "electron.exe.pdb",
        "Shop Helper (GPU)": "Electron Helper (GPU)",
        "a.v12-x.pdb": "a.12$.pdb",
        "shop.pdb": "shop.pdb",
    }
    for number, (name, sought) in enumerate(names.items(), 1):
        module = Module("/Shop", 0x400000, 0x1000, pdb_codeview(UUID(int=number), 0, name))
        dump = Minidump("x86", "macos", [Thread(1, {"eip": 0x400100})], [module]).to_bytes()
        result = send(trusting, dump, sources=sources, rewrite_first_module=ELECTRON)
        assert result["modules"][0]["debug_file"] == name
        assert sought in {unquote(path).split("/")[1] for path in source.asked}


@pytest.mark.parametrize("pattern", ["(a", "(a+)+", "a{9999}", r"(a)\1", "a+++", "a" * 200])
def test_a_pattern_that_is_wrong_or_could_be_slow_is_refused(server, dump, pattern):
    answer = send(server, dump, 400, rewrite_first_module=[{"from": pattern, "to": ""}])
    assert "pattern 1" in answer["detail"]


def test_a_stored_dump_is_fetched(trusting, source, shop, dump):
    source.files["/dump"] = dump
    sources = [source.settings]
    base = source.url.rstrip("/")
    result = trusting.post(
        "/symbolicate-any",
        json_body=stored(f"{base}/dump", storage_token="t0ken") | {"sources": sources},
    ).json
    assert functions(result) == ["stock_reserve", "place_order"]
    assert source.authorizations == ["Bearer t0ken"]
    absent = trusting.post("/symbolicate-any", json_body=stored(f"{base}/absent")).json
    assert absent == {"status": "failed", "message": "storage_url: the answer has status 404"}


def test_a_stored_dump_keeps_to_the_rules_for_sources(server, source):
    result = server.post("/symbolicate-any", json_body=stored(source.url)).json
    assert (result["status"], source.asked) == ("failed", [])
    for body in ({}, stored("a.dmp"), stored(source.url, storage_token="a\nb")):
        assert (
            "symbolicate."
            in server.post("/symbolicate-any", json_body=body, status=422).json["detail"]
        )
