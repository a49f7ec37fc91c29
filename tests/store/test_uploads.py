"""POST /api/v1/symbols, `symbols upload` and `symbols check --server`."""

import gzip
import io
import tarfile
from uuid import UUID

import pytest
from bundles import read_bundle
from holdings import (
    ask,
    column,
    fat,
    files_in,
    folder_of,
    frames,
    library,
    on_a_terminal,
    put,
    symbols,
    zipped,
)
from test_dyld_caches import LIBRARIES, expected, report_on, write_cache
from test_symbol_maps import DSYM, MAP, PLIST, REPORT, members

from support.builder import FIXTURES, SHOP_C

ROUTE = "/api/v1/symbols"


def post(server, body=None, query="", **options):
    return server.post(ROUTE + query, body, token=server.token, **options).json


def to(server):
    return "--server", server.url, "--token", server.token


def start_upload(server, size):
    """A connection on which half of a body has been sent."""
    connection = server.connect()
    connection.putrequest("POST", ROUTE)
    connection.putheader("Authorization", f"Bearer {server.token}")
    connection.putheader("Content-Length", size)
    connection.putheader("Expect", "100-continue")
    connection.endheaders()
    assert connection.sock.recv(100).startswith(b"HTTP/1.1 100")
    connection.send(bytes(size // 2))
    return connection


def tarred(name, contents):
    file = io.BytesIO()
    link, entry = tarfile.TarInfo("link"), tarfile.TarInfo(name)
    link.type, link.linkname, entry.size = tarfile.SYMTYPE, "..", len(contents)
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(link)
        archive.addfile(entry, io.BytesIO(contents))
    return file.getvalue()


def leftovers(server):
    return list((server.data / "uploads/work").iterdir())


@pytest.mark.parametrize("form", ["raw", "chunked", "gzip", "zip", "tar.gz", "multipart"])
def test_upload_is_usable_when_it_is_answered(faultline, server, app, tmp_path, form):
    dwarf = app.dwarf.read_bytes()
    answer = {
        "raw": lambda: post(server, dwarf, "?name=Shop"),
        "chunked": lambda: post(server, iter([dwarf[:999], dwarf[999:]]), "?name=Shop"),
        "gzip": lambda: post(server, gzip.compress(dwarf), "?name=Shop"),
        "zip": lambda: post(server, zipped(tmp_path / "a", {"../../Shop": dwarf}).read_bytes()),
        "tar.gz": lambda: post(server, tarred("../../Shop", dwarf)),
        "multipart": lambda: post(server, parts=[("note", b"x"), ("file", "../../Shop", dwarf)]),
    }[form]()
    row = {"debug_id": str(app.uuid), "arch": "arm64", "name": "Shop", "holds": "lines"}
    assert answer == {"symbols": [row | {"outcome": "added"}], "errors": []}
    assert not leftovers(server)
    server.kill()
    assert ask(faultline, app, "--store", server.store) == ask(faultline, app, "-s", app.dsym)
    assert list(server.data.parent.rglob("Shop")) == []
    assert files_in(folder_of(server.store, app.uuid))["debuginfo"] == dwarf


def test_parts_may_share_a_name_or_make_a_cache(server, tmp_path):
    write_cache(tmp_path)
    parts = [("file", path.name, path.read_bytes()) for path in tmp_path.iterdir()]
    parts += [("file", "lib", library(number)) for number in (1, 2)]
    assert column(post(server, parts=parts)["symbols"], "outcome") == ["added"] * 5


def test_bad_file_is_named_and_the_rest_is_stored(server, app, tmp_path):
    archive = zipped(tmp_path / "a", {"good": library(1), "cut": app.dwarf.read_bytes()[:-1000]})
    answer = post(server, archive.read_bytes(), "?name=all.zip", status=422)
    assert column(answer["symbols"], "name") == ["good"]
    assert answer["errors"] == [answer["detail"]]
    assert answer["detail"].startswith("all.zip/cut: truncated")
    metrics = server.metrics()
    for result in ("stored", "refused"):
        assert metrics[f'faultline_upload_files_total{{result="{result}"}}'] == 1


def test_dsym_without_dwarf_fails_in_a_zip_as_in_a_folder(faultline, server, tmp_path):
    pointer = "B.dSYM/Contents/Resources/DWARF/B"
    fork = "__MACOSX/B.dSYM/Contents/Resources/DWARF/._B"
    archive = zipped(
        tmp_path / "a.zip", {"good": library(1), pointer: b"version git-lfs", fork: b"x"}
    )
    (error,) = post(server, archive.read_bytes(), "?name=a.zip", status=422)["errors"]
    assert error.startswith(f"a.zip/{pointer}: not a Mach-O")
    for action in ("upload", "check"):
        assert pointer in faultline("symbols", action, *to(server), archive, status=1).stderr


def test_command_says_that_a_file_is_compressed(faultline, server, tmp_path):
    packed = put(tmp_path / "a.tgz", tarred("lib", library(1)))
    assert "unpack it first" in faultline("symbols", "upload", *to(server), packed, status=1).stderr


def test_what_is_no_debug_file_is_refused(server):
    for body, name, cause in (
        (b"", "", "too short"),
        (b"Not a debug file.", "..", "not a Mach-O"),
        (b"PK\3\4 cut", "a.zip", "damaged zip"),
        (b"\x1f\x8b\x08 cut", "a.gz", "a.gz: "),
        (b"text", MAP, "not a BCSymbolMap"),
        (b"text", PLIST, "holds no debug file"),
    ):
        assert cause in post(server, body, f"?name={name}", status=422)["detail"]
    assert "no part" in post(server, parts=[("note", b"x")], status=400)["detail"]
    assert not list(server.store.glob("??"))


def test_upload_token_uploads_and_asks_but_does_not_list(server):
    token = server.post(
        "/api/v1/tokens", json_body={"name": "ci"}, token=server.token, status=201
    ).json["token"]
    ids = [str(UUID(int=number)) for number in (1, 2)]
    for wrong in (None, "wrong"):
        server.post(ROUTE, library(1), token=wrong, status=401)
        server.post(f"{ROUTE}/query", json_body={"debug_ids": ids}, token=wrong, status=401)
    server.post(f"{ROUTE}?name=a", library(1), token=token)
    held = {"debug_id": ids[0], "arch": "arm64", "name": "a", "holds": "names"}
    assert server.post(f"{ROUTE}/query", json_body={"debug_ids": ids}, token=token).json == {
        "symbols": [held | {"files": {"debuginfo": len(library(1))}}],
        "missing": ids[1:],
    }
    server.get(ROUTE, token=token, status=403)


def test_wrong_questions_are_refused(server):
    post(server, b"{", "/query", status=400)
    for ids in (None, ["../.."], [UUID(int=1).hex] * 1001):
        post(server, None, "/query", json_body={"debug_ids": ids}, status=422)
    for query in ("limit=0", "limit=1001", "after=x"):
        server.get(f"{ROUTE}?{query}", token=server.token, status=400)


def test_list_comes_in_pages(server):
    ids = [UUID(int=number) for number in (1, 2, 1 << 127, 3 << 126)]
    post(server, parts=[("file", "lib", library(each.int)) for each in ids])
    first = server.get(f"{ROUTE}?limit=3", token=server.token).json
    rest = server.get(f"{ROUTE}?after={first['next']}", token=server.token).json
    assert column(first["symbols"] + rest["symbols"], "debug_id") == list(map(str, ids))
    assert (len(first["symbols"]), "next" in rest) == (3, False)


def test_limits_of_size_and_number(serve):
    server = serve(config={"upload_max_bytes": 100_000, "max_concurrent_uploads": 1})
    post(server, bytes(100_001), status=413)
    connection = start_upload(server, 1000)
    assert "uploads at once" in post(server, library(1), status=429)["detail"]
    chunks = "/api/0/organizations/o/chunk-upload/"
    server.post(chunks, parts=[("file", "a", b"a")], token=server.token, status=503)
    connection.close()


def test_kill_during_an_upload_leaves_nothing(faultline, server):
    post(server, library(1))
    connection = start_upload(server, 100_000)
    assert leftovers(server)
    server.kill()
    connection.close()
    server.start()
    assert not leftovers(server)
    assert len(symbols(faultline, "check", "--store", server.store)) == 1


def test_command_confirms_each_file_and_sends_it_once(faultline, server, app, binary, tmp_path):
    given = (app.dsym, binary, zipped(tmp_path / "Symbols.zip", {"usr/lib/a": fat(1)}))
    rows = symbols(faultline, "upload", *to(server), *given)
    ids = [str(each) for each in (app.uuid, app.uuid, UUID(int=1), UUID(int=1001))]
    assert column(rows, "debug_id") == ids
    assert rows[0]["outcome"] == "added"
    assert set(files_in(folder_of(server.store, app.uuid))) == {
        "index",
        "unwind",
        "debuginfo",
        "executable",
    }
    sent = server.metrics()["faultline_upload_bytes_total"]
    env = {"FAULTLINE_SERVER": server.url + "/", "FAULTLINE_TOKEN": server.token + "\n"}
    again = faultline("symbols", "upload", *given, env=env)
    assert again.stdout.split()[:5] == ["kept", str(app.uuid).upper(), "arm64", "lines", "Shop"]
    assert "4 kept" in again.stderr
    assert server.metrics()["faultline_upload_bytes_total"] == sent


def test_command_uploads_device_support_with_a_shared_cache(faultline, server, tmp_path):
    root = tmp_path / "iOS DeviceSupport/17.4 (21E219)/Symbols"
    put(root / "usr/lib/dyld", library(1))
    write_cache(root)
    assert column(symbols(faultline, "upload", *to(server), tmp_path), "outcome") == ["added"] * 4
    for each in LIBRARIES:
        assert frames(faultline, report_on(each), "--store", server.store) == expected(each)
    symbols(faultline, "check", *to(server), tmp_path)


def test_command_sends_the_map_that_it_finds_beside_a_dsym(faultline, server, tmp_path):
    for name, contents in members(
        f"{DSYM}/Contents/Resources/{PLIST}", f"BCSymbolMaps/{MAP}"
    ).items():
        put(tmp_path / name, contents)
    symbols(faultline, "upload", *to(server), tmp_path / DSYM)
    assert frames(faultline, REPORT, "--store", server.store) == ["checkout + 8"]


def test_command_sends_the_lines_and_sources_of_a_debug_build(faultline, server, builder, tmp_path):
    app = builder.macho(SHOP_C, keeps_debug_map=True)
    binary = put(tmp_path / "Shop", app.binary.read_bytes())
    rows = symbols(faultline, "upload", "--with-sources", *to(server), binary)
    assert column(rows, "holds") == ["names", "lines", "sources"]
    assert "stock.c" in ask(faultline, app, "--store", server.store)[-1]
    _, sources = read_bundle(files_in(folder_of(server.store, app.uuid))["sourcebundle"])
    assert str(FIXTURES / "shop/stock.c") in sources


def test_command_fails_loudly(faultline, serve, app, tmp_path):
    server = serve(config={"upload_max_bytes": len(library(1))})
    good, empty = put(tmp_path / "good", library(1)), tmp_path / "empty"
    empty.mkdir()
    result = faultline("symbols", "upload", *to(server), app.dsym, empty, good, status=1)
    assert f"{app.dwarf}: {server.url}: status 413" in result.stderr
    assert f"{empty}: holds no debug file" in result.stderr
    assert result.stdout.split()[0] == "added"
    for action in ("upload", "check"):
        wrong = faultline("symbols", action, *to(server), "--token", "wrong", good, status=1)
        assert (f"{server.url}: status 401" in wrong.stderr, wrong.stdout) == (True, "")
    server.stop()
    assert server.url in faultline("symbols", "upload", *to(server), good, status=1).stderr


@pytest.mark.parametrize("action", ["symbols upload", "symbols check", "tokens create"])
def test_address_without_a_scheme_or_an_empty_token_is_named(faultline, server, binary, action):
    command = (*action.split(), binary, *to(server))
    bare = server.url.removeprefix("http://")
    assert "must start with https://" in faultline(*command, "--server", bare, status=1).stderr
    assert "the token is empty" in faultline(*command, "--token", " ", status=1).stderr
    assert not any(count for name, count in server.metrics().items() if "/api/v1" in name)


def test_progress_is_drawn_on_a_terminal(faultline, server, app):
    drawn = on_a_terminal(faultline, "symbols", "upload", *to(server), app.dsym, until="added")
    assert "#] 100/100" in drawn


def test_check_fails_until_the_server_has_the_lines(faultline, server, app, binary):
    uuid = str(app.uuid).upper()
    for given, lacking in ((binary, "symbols"), (app.dsym, "lines")):
        result = faultline("symbols", "check", *to(server), app.dsym, status=1)
        assert result.stdout.split()[:2] == ["missing", uuid]
        assert f"{app.dwarf}: the server lacks the {lacking} of {uuid}" in result.stderr
        symbols(faultline, "upload", *to(server), given)
    rows = symbols(faultline, "check", *to(server), app.dsym, binary)
    assert column(rows, "outcome") == ["present"] * 2


def test_check_asks_about_more_images_than_one_request_takes(faultline, server, tmp_path):
    archive = zipped(tmp_path / "a.zip", {str(n): library(n) for n in range(1, 1003)})
    post(server, parts=[("file", "lib", library(number)) for number in (2, 1002)])
    rows = symbols(faultline, "check", *to(server), archive, status=1)
    assert [row["name"] for row in rows if row.get("outcome") == "present"] == ["2", "1002"]


@pytest.mark.parametrize("arguments", ["upload a", "upload --token t a", "add --server s a"])
def test_wrong_usage(faultline, arguments):
    assert "--server" in faultline("symbols", *arguments.split(), status=2).stderr
