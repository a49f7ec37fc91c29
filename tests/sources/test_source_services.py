"""S3 and debuginfod against real servers, and GCS and Sentry against stand-ins."""

import base64
import json
import os
import shutil
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs, quote

import pytest
from source_requests import (
    LOAD_ADDRESS,
    OPEN,
    Outcome,
    ask,
    build_id,
    eventually,
    request_for,
    source_bundle,
    unified,
)

from support.builder import FIXTURES, SHOP_CXX
from support.folders import BUILD
from support.ports import free_port
from support.source_mocks import Reply, leads_elsewhere, redirect
from support.tools import missing, run_tool, tool


@contextmanager
def running(*command: object, cwd: Path) -> Iterator[subprocess.Popen]:
    env = {name: value for name, value in os.environ.items() if not leads_elsewhere(name)}
    with (cwd / "log").open("w") as log:
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=env, stdout=log, stderr=log
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def succeeds(process: subprocess.Popen, url: str, method: str = "GET", body: bytes | None = None):
    assert process.poll() is None, "the server has ended: see its log"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(url, body, method=method), timeout=30):
            return True
    except OSError:
        return False


@pytest.fixture(scope="module")
def s3(app, tmp_path_factory) -> Iterator[dict]:
    """A source on SeaweedFS, which checks signatures. Only `reader` may read."""
    path = os.pathsep.join([str(BUILD / "tools/bin"), os.environ["PATH"]])
    weed = shutil.which("weed", path=path) or missing("SeaweedFS is not installed")
    folder = tmp_path_factory.mktemp("s3")
    keys = {"accessKey": "reader", "secretKey": "se/cr+et"}
    identities = [
        {"name": "reader", "credentials": [keys], "actions": ["Read", "List"]},
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    parts = ("master", "volume", "filer", "s3")
    flags = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = {flag: free_port() for flag in flags}
    with running(
        *(weed, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3"),
        *("-master.telemetry=false", "-s3.config=s3.json", "-s3.port.iceberg=0"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        "-filer.saveToFilerLimit=10000000",
        *(f"-{flag}={port}" for flag, port in ports.items()),
        cwd=folder,
    ) as process:
        key = quote(f"my symbols+/ios{unified(app)}")
        filer, endpoint = (f"http://127.0.0.1:{ports[each + '.port']}" for each in parts[2:])
        url = f"{filer}/buckets/symbols/{key}"
        eventually(lambda: succeeds(process, url, "PUT", app.dwarf.read_bytes()))
        eventually(lambda: succeeds(process, f"{endpoint}/status"))
        yield {
            "id": "bucket",
            "type": "s3",
            "bucket": "symbols",
            "prefix": "/my symbols+/ios/",
            "region": ["eu-test-1", endpoint],
            "access_key": keys["accessKey"],
            "secret_key": keys["secretKey"],
            "layout": {"type": "unified"},
        }


def test_s3(serve, s3, app, library):
    server = serve(config=OPEN)
    outcome = ask(server, app, [s3])
    assert outcome.has_lines, outcome.details
    assert f"s3://symbols/my%20symbols%2B/ios{unified(app)}" in outcome.downloads
    assert ask(server, library, [s3]).status == "missing"
    for wrong, cause in (
        ({"secret_key": "wrong"}, "SignatureDoesNotMatch"),
        ({"access_key": "", "secret_key": ""}, "AccessDenied"),
    ):
        refused = ask(server, app, [s3 | wrong])
        assert cause in refused.details
        assert {each["status"] for each in refused.downloads.values()} == {"noperm"}


def test_a_buckets_wrong_settings_are_no_miss(serve, site, app):
    server = serve(config=OPEN)
    for status, code, expected in (
        (400, "AuthorizationHeaderMalformed", "noperm"),
        (400, "ExpiredToken", "error"),
        (301, "PermanentRedirect", "error"),
    ):
        bucket = site(otherwise=Reply(status, f"<Error><Code>{code}</Code></Error>".encode()))
        outcome = ask(server, app, [bucket.source(type="s3", bucket="b", region=["r", bucket.url])])
        assert outcome.status == "fetching_failed"
        download = {"status": expected, "details": f"HTTP status {status}, {code}"}
        assert outcome.downloads[f"s3://b{unified(app)}"] == download


def test_s3_with_a_containers_credentials(serve, site, app, tmp_path):
    keys = {"AccessKeyId": "lent", "SecretAccessKey": "hush", "Token": "session"}
    agent = site({"/keys": json.dumps(keys).encode()})
    bucket = site({f"/symbols{unified(app)}": app.dwarf.read_bytes()})
    (tmp_path / "token").write_text("pod-token\n")
    env = {
        "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{agent.url}/keys",
        "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": tmp_path / "token",
    }
    source = bucket.source(type="s3", bucket="symbols", region=["r", bucket.url])
    source["aws_credentials_provider"] = "container"
    assert ask(serve(config={"sources": [source]}, env=env), app).has_lines
    assert [each.headers["Authorization"] for each in agent.seen] == ["pod-token"]
    sent = bucket.seen[0].headers
    assert sent["x-amz-security-token"] == "session"
    assert "Credential=lent/" in sent["Authorization"]
    assert "x-amz-security-token" in sent["Authorization"]


def listening_addresses(port: int) -> set[str]:
    rows = [
        line.split()
        for table in Path("/proc/net").glob("tcp*")
        for line in table.read_text().splitlines()
    ]
    return {
        row[1].split(":")[0] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"
    }


@pytest.fixture
def debuginfod(tmp_path):
    """`with debuginfod(files) as source` serves them. Debian's cannot be told an address."""
    program, confiner = tool("debuginfod"), tmp_path / "loopback_only.so"
    run_tool(tool("cc"), "-shared", "-fPIC", FIXTURES / "loopback_only.c", "-o", confiner)

    @contextmanager
    def serve_files(*files: Path) -> Iterator[dict]:
        port = free_port()
        folder = tmp_path / f"files-{port}"
        folder.mkdir()
        for file in files:
            shutil.copy(file, folder)
        url = f"http://127.0.0.1:{port}/buildid"
        command = (program, "-F", "-d", ":memory:", "-p", port, folder)
        with running("env", f"LD_PRELOAD={confiner}", *command, cwd=tmp_path) as process:
            for file in files:
                address = f"{url}/{build_id(file)}/debuginfo"
                eventually(partial(succeeds, process, address))
            assert listening_addresses(port) == {"0100007F"}
            yield {"id": "d", "type": "http", "url": url, "layout": {"type": "debuginfod"}}

    return serve_files


def test_debuginfod(serve, debuginfod, library, app):
    with debuginfod(library.binary) as source:
        server = serve(config={"sources": [source]})
        assert ask(server, library).has_lines
        assert ask(server, library, code_id="ab" * 20, debug_id=None).status == "missing"
        assert not ask(server, app).downloads


def test_debuginfod_supplies_what_dwz_moved(serve, faultline, debuginfod, builder, tmp_path):
    elf = builder.elf(SHOP_CXX, compiler="gcc", flags=["-gdwarf-5", "-O2"])
    shop, twin = (shutil.copy(elf.binary, tmp_path / name) for name in ("shop", "twin"))
    run_tool(tool("dwz"), "-m", tmp_path / "common.debug", shop, twin)
    request = request_for(elf)
    offsets = range(elf.offset("main"), elf.offset("main") + 1024, 4)
    request["stacktraces"] = [
        {"frames": [{"instruction_addr": hex(LOAD_ADDRESS + each)}]} for each in offsets
    ]
    server = serve(config=OPEN)

    def stacks(source):
        answer = server.post("/symbolicate", json_body=request | {"sources": [source]}).json
        assert Outcome(answer).frame["lineno"]
        return [each["frames"] for each in answer["stacktraces"]]

    with debuginfod(elf.binary) as source:
        whole = stacks(source)
    with debuginfod(shop) as source:
        assert stacks(source) != whole
    with debuginfod(shop, tmp_path / "common.debug") as source:
        assert stacks(source) == whole
        arguments = ("symbolicate", "--format", "json", "--source", f"debuginfod+{source['url']}")
        printed = faultline(*arguments, "-", stdin=json.dumps(request)).stdout
        assert [each["frames"] for each in json.loads(printed)["stacktraces"]] == whole
    assert server.metrics()["faultline_source_conversions_total"] == 3


def unpadded(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


def test_gcs(serve, site, app, tmp_path):
    openssl, key = tool("openssl"), tmp_path / "key"
    run_tool(openssl, "genrsa", "-out", key, "2048")

    def read_object(seen):
        is_known = seen.headers["Authorization"] == "Bearer granted"
        return app.dwarf.read_bytes() if is_known else Reply(401)

    path = f"/storage/v1/b/symbols/o/{quote('ios' + unified(app), safe='')}?alt=media"
    google = site({path: read_object, "/token": b'{"access_token": "granted"}'})
    source = google.source(type="gcs", bucket="symbols", prefix="ios")
    source |= {"endpoint": google.url, "token_uri": f"{google.url}/token"}
    account = {
        "client_email": "ci@example.org",
        "private_key": key.read_text().replace("\n", "\\n"),
    }
    server = serve(config=OPEN)

    outcome = ask(server, app, [source | account])
    assert outcome.downloads[f"gs://symbols/ios{unified(app)}"]["status"] == "ok"
    (grant,) = (parse_qs(each.body.decode()) for each in google.seen if each.path == "/token")
    assert grant["grant_type"] == ["urn:ietf:params:oauth:grant-type:jwt-bearer"]
    signed, signature = grant["assertion"][0].rsplit(".", 1)
    (tmp_path / "signature").write_bytes(unpadded(signature))
    run_tool(
        openssl, "sha256", "-prverify", key, "-signature", tmp_path / "signature", stdin=signed
    )
    header, claims = (json.loads(unpadded(each)) for each in signed.split("."))
    assert header["alg"] == "RS256"
    assert (claims["iss"], claims["aud"]) == (account["client_email"], source["token_uri"])
    assert claims["iat"] <= time.time() < claims["exp"] <= claims["iat"] + 3600

    assert ask(server, app, [source | {"bearer_token": "granted"}]).has_lines
    assert "noperm" in ask(server, app, [source | {"bearer_token": "stale"}]).details
    assert "not an RSA key" in ask(server, app, [source | account | {"private_key": "x"}]).details


def test_sentry(serve, site, app):
    storage = site({"/blob": app.dwarf.read_bytes()})
    listing = [
        {"id": "1", "symbolType": "macho", "data": {"type": "exe"}},
        {"id": "2", "symbolType": "proguard"},
        {"id": "3", "symbolType": "macho", "data": {"type": "dbg"}},
        {"id": "4", "symbolType": "sourcebundle"},
    ]

    def answer(seen):
        query = parse_qs(seen.path.partition("?")[2])
        if seen.headers["Authorization"] != "Bearer token":
            return Reply(403)
        if query.get("debug_id") == [str(app.uuid)]:
            return json.dumps(listing).encode()
        return {"3": redirect(f"{storage.url}/blob"), "4": source_bundle()}[query["id"][0]]

    sentry, server = site(otherwise=answer), serve(config=OPEN)
    source = {"id": "sentry:project", "type": "sentry", "token": "token"}
    for upload in (1, 2):
        outcome = ask(server, app, [source | {"url": f"{sentry.url}/dsyms/?_last_upload={upload}"}])
        assert "main(" in outcome.frame["context_line"]
        assert list(outcome.downloads) == [f"sentry://project_debug_file/{n}" for n in (3, 4)]
    assert [each.headers["Authorization"] for each in storage.seen] == [None]
    assert "noperm" in ask(server, app, [source | {"url": sentry.url, "token": "wrong"}]).details
    page = site(otherwise=b"<html>")
    assert "not a list" in ask(server, app, [source | {"url": page.url}]).details
