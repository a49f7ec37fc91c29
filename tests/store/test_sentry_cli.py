"""The real sentry-cli against the server, and its protocol step by step."""

import fcntl
import gzip
import hashlib
import os
import re
import shutil
from contextlib import contextmanager
from functools import partial
from random import Random
from uuid import UUID

import pytest
from holdings import LOAD_ADDRESS, ask, files_in, folder_of, library, put, symbols

from support.builder import FIXTURES
from support.sentry_cli import run_sentry_cli

CHUNKS = "/api/0/organizations/acme/chunk-upload/"
ASSEMBLE = "/api/0/projects/acme/shop/files/difs/assemble/"
CHUNK_SIZE = 8 << 20


@pytest.fixture
def sentry_cli(server, faultline):
    return partial(run_sentry_cli, server, faultline.home)


def sha1(contents):
    return hashlib.sha1(contents).hexdigest()


def send(server, *chunks, status=200):
    parts = [("file", sha1(chunk), chunk) for chunk in chunks]
    return server.post(CHUNKS, parts=parts, token=server.token, status=status)


def assemble(server, *files):
    """Each file is a list of chunks. Gives what is said of the first."""
    body = {sha1(b"".join(f)): {"name": "lib", "chunks": list(map(sha1, f))} for f in files}
    return server.post(ASSEMBLE, json_body=body, token=server.token).json[next(iter(body))]


@contextmanager
def held_back(server, uuid):
    """No index can be stored for the image meanwhile."""
    folder = folder_of(server.store, uuid)
    folder.mkdir(parents=True)
    descriptor = os.open(folder, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        yield
    finally:
        os.close(descriptor)


def test_frames_carry_source_context_as_soon_as_the_upload_ends(sentry_cli, server, app, binary):
    output = sentry_cli("debug-files", "upload", "--include-sources", app.dsym, binary)
    assert output.count(f"OK {app.uuid} (Shop; arm64") == 3
    address = LOAD_ADDRESS + app.offset("stock_reserve")
    request = {
        "stacktraces": [{"frames": [{"instruction_addr": hex(address)}]}],
        "modules": [{"type": "macho", "debug_id": str(app.uuid), "image_addr": hex(LOAD_ADDRESS)}],
    }
    frame = server.post("/symbolicate", json_body=request).json["stacktraces"][0]["frames"][-1]
    lines = (FIXTURES / "shop/stock.c").read_text().splitlines()
    assert frame["context_line"] == lines[frame["lineno"] - 1]
    again = sentry_cli("debug-files", "upload", "--include-sources", app.dsym, binary)
    assert "Nothing to upload" in again


def test_file_of_several_chunks_arrives_whole(sentry_cli, faultline, server, app, tmp_path):
    contents = app.dwarf.read_bytes() + Random(1).randbytes(CHUNK_SIZE // 8) * 17
    sentry_cli("debug-files", "upload", "--wait", put(tmp_path / "Shop", contents))
    assert files_in(folder_of(server.store, app.uuid))["debuginfo"] == contents
    assert "stock.c" in ask(faultline, app, "--store", server.store)[-1]


def test_bitcode_dsym_gets_its_names(sentry_cli, faultline, server, corpus):
    sentry_cli("debug-files", "upload", "--wait", corpus / "dsym/bcsymbolmap")
    (row,) = symbols(faultline, "check", "--store", server.store)
    assert (row["holds"], row.get("warning")) == ("lines", None)
    assert {path.name for path in server.store.glob("??/*/*map")} == {"uuidmap", "bcsymbolmap"}


BREAKPAD_FILE = b"MODULE mac arm64 " + b"1" * 32 + b"0 Shop\nPUBLIC 10 0 main\n"


def test_breakpad_file_is_kept_as_it_came(sentry_cli, server, tmp_path):
    file = put(tmp_path / "Shop.sym", BREAKPAD_FILE)
    sentry_cli("debug-files", "upload", file)
    assert [path.read_bytes() for path in server.store.glob("??/*/breakpad")] == [BREAKPAD_FILE]
    assert "Nothing to upload" in sentry_cli("debug-files", "upload", file)


def test_file_that_the_server_cannot_use_fails_the_upload(sentry_cli, tmp_path):
    file = put(tmp_path / "Shop.sym", BREAKPAD_FILE * 2)
    assert "a second MODULE record" in sentry_cli("debug-files", "upload", file, status=1)


def test_source_bundle_of_ours_is_read_by_sentry(sentry_cli, faultline, app, tmp_path):
    faultline("symbols", "sort", "-o", tmp_path, "--with-sources", app.dsym)
    bundle = folder_of(tmp_path, app.uuid) / "sourcebundle"
    output = sentry_cli("debug-files", "print-sources", bundle)
    source = FIXTURES / "shop/stock.c"
    assert str(app.uuid) in output
    assert re.search(rf"{re.escape(str(source))}\s+Embedded: {source.stat().st_size} bytes", output)


def test_token_is_checked(sentry_cli, server, app):
    assert "org:ci" in sentry_cli("info")
    sentry_cli("login", "--auth-token", server.token)
    sentry_cli("info", token="wrong", status=1)
    assert "401" in sentry_cli("debug-files", "upload", app.dsym, token="wrong", status=1)


def test_protocol_step_by_step(server):
    assert server.get(CHUNKS, token=server.token).json["url"] == server.url + CHUNKS
    file = [library(1)[:100], library(1)[100:]]
    send(server, file[0])
    assert assemble(server, file) == {"state": "not_found", "missingChunks": [sha1(file[1])]}
    part = ("file_gzip", sha1(file[1]), gzip.compress(file[1]))
    server.post(CHUNKS, parts=[part], token=server.token)
    answer = assemble(server, file)
    assert (answer["state"], answer["dif"]["debugId"]) == ("ok", str(UUID(int=1)))
    shutil.rmtree(folder_of(server.store, UUID(int=1)))
    assert assemble(server, file) == answer
    assert files_in(folder_of(server.store, UUID(int=1)))["debuginfo"] == library(1)


def test_bad_chunks_are_refused(server):
    large = bytes(CHUNK_SIZE + 1)
    for part, status in (
        (("file", sha1(b"a"), b"b"), 400),
        (("file", "../name", b"b"), 400),
        (("file_gzip", sha1(b"a"), b"a"), 400),
        (("file_gzip", sha1(large), gzip.compress(large)), 400),
        (("file", sha1(large), large), 413),
    ):
        server.post(CHUNKS, parts=[part], token=server.token, status=status)
    send(server, *(bytes([number]) for number in range(65)), status=413)
    server.post(CHUNKS, b"raw", token=server.token, status=400)
    assert not list((server.data / "uploads/chunks").iterdir())


def test_bad_assemblies_are_refused(serve):
    server = serve(config={"upload_max_bytes": 1000})
    for body in ([], {"../x": {"chunks": []}}, {sha1(b""): {"chunks": ["../x"]}}, {sha1(b""): 1}):
        server.post(ASSEMBLE, json_body=body, token=server.token, status=400)
    chunk = bytes(600)
    send(server, chunk)
    assert "limit of 1000 bytes" in assemble(server, [chunk, chunk])["detail"]
    body = {sha1(b"other"): {"name": "a", "chunks": [sha1(chunk)]}}
    (answer,) = server.post(ASSEMBLE, json_body=body, token=server.token).json.values()
    assert (answer["state"], "checksum" in answer["detail"]) == ("error", True)


def test_abandoned_chunks_have_a_limit_and_expire(serve):
    server = serve(config={"upload_max_bytes": 1000})
    chunks = [bytes([number]) * 700 for number in range(7)]
    for chunk in chunks[:-1]:
        send(server, chunk)
    send(server, chunks[-1], status=503)
    server.stop()
    os.utime(server.data / "uploads/chunks" / sha1(chunks[0]), (0, 0))
    server.start()
    send(server, chunks[-1])
    assert assemble(server, chunks[:2])["missingChunks"] == [sha1(chunks[0])]


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_acknowledged_file_is_stored_after_a_restart(server, end):
    file = [library(1)]
    send(server, *file)
    with held_back(server, UUID(int=1)):
        assert assemble(server, file, [b"never sent"])["state"] == "assembling"
        getattr(server, end)()
    shutil.rmtree(server.data / "uploads/chunks")
    server.start()
    server.wait_for_log("upload stored")
    assert files_in(folder_of(server.store, UUID(int=1)))["debuginfo"] == library(1)
    assert assemble(server, file)["state"] == "ok"


def test_conversion_that_hangs_is_ended_and_holds_up_no_other(serve):
    server = serve(config={"conversion_timeout": "2s", "max_conversions": 2})
    stuck, other = [library(1)], [library(2)]
    send(server, *stuck, *other)
    with held_back(server, UUID(int=1)):
        assert assemble(server, stuck, [b"never sent"])["state"] == "assembling"
        assert assemble(server, other)["state"] == "ok"
        assert "conversion_timeout" in assemble(server, stuck)["detail"]
