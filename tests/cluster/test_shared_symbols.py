"""Servers that share their symbols, through PostgreSQL and SeaweedFS."""

import hashlib
import json
import os
import plistlib
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import permutations
from random import Random
from uuid import UUID, uuid4

import pytest

from support.builder import SHOP_C
from support.inbox import Inbox, native_crash
from support.macho_writer import MachO, Symbol
from support.sentry_cli import run_sentry_cli
from support.server import Server, eventually
from support.services.s3 import SECRET_KEY

BASE = 0x100000000
SYMBOLS = "/api/v1/symbols"
CHUNKS = "/api/0/organizations/acme/chunk-upload/"
ASSEMBLE = "/api/0/projects/acme/shop/files/difs/assemble/"


@pytest.fixture
def prefix():
    return f"test{uuid4().hex}"


@pytest.fixture
def node(faultline, tmp_path, backends, prefix):
    """Starts a server with an empty disk. Its events are its own."""
    shared = backends.postgres.settings(prefix) | backends.s3.settings(prefix)
    with ExitStack() as servers:
        yield lambda *flags, config=None: servers.enter_context(
            Server(faultline, tmp_path / uuid4().hex, *flags, config=shared | (config or {}))
        )


@pytest.fixture(scope="module")
def app(builder):
    return builder.macho(SHOP_C)


def library(uuid, *names):
    symbols = [Symbol(f"_{name}", BASE + 16 * (1 + at)) for at, name in enumerate(names)]
    return b"".join(MachO(range(BASE + 16, BASE + 4096), symbols=symbols, uuid=uuid).pieces())


def upload(server, contents, name="file", status=200):
    return server.post(f"{SYMBOLS}?name={name}", contents, token=server.token, status=status).json


def outcome(server, contents):
    return upload(server, contents)["symbols"][0]["outcome"]


def frame_at(server, uuid, offset):
    request = {
        "stacktraces": [{"frames": [{"instruction_addr": BASE + offset}]}],
        "modules": [{"type": "macho", "debug_id": str(uuid), "image_addr": BASE}],
    }
    return server.post("/symbolicate", json_body=request).json["stacktraces"][0]["frames"][-1]


def name_at(server, uuid, offset=20):
    return frame_at(server, uuid, offset).get("function")


def listed(server):
    return server.get(SYMBOLS, token=server.token).json["symbols"]


def metric(server, name):
    return server.metrics()[f"faultline_{name}"]


def sha1(contents):
    return hashlib.sha1(contents).hexdigest()


def send_chunk(server, chunk):
    server.post(CHUNKS, parts=[("file", sha1(chunk), chunk)], token=server.token)


def assemble(server, *files):
    body = {sha1(b"".join(f)): {"name": "lib", "chunks": list(map(sha1, f))} for f in files}
    return server.post(ASSEMBLE, json_body=body, token=server.token).json[next(iter(body))]


def object_of(prefix, contents):
    return f"{prefix}/symbols/v1/{hashlib.sha256(contents).hexdigest()}"


def test_confirmed_upload_outlasts_its_node_and_is_listed_as_on_one_server(node, serve, app):
    first, second, single = node(), node(), serve()
    for contents in (app.binary.read_bytes(), app.dwarf.read_bytes()):
        assert upload(first, contents) == upload(single, contents)
    first.kill()
    shutil.rmtree(first.data)
    assert listed(second) == listed(single)
    place = (app.uuid, app.offset("main") + 4)
    assert frame_at(second, *place) == frame_at(single, *place)
    assert frame_at(second, *place)["lineno"]
    proxied = second.get(f"/proxy/_.dwarf/mach-uuid-sym-{app.uuid.hex}/_.dwarf")
    assert proxied.body == app.dwarf.read_bytes()


def test_better_index_is_used_at_once_and_a_worse_one_replaces_nothing(node):
    a, b, uuid = node(), node(), uuid4()
    assert name_at(b, uuid) is None
    assert outcome(a, library(uuid, "one")) == "added"
    assert name_at(b, uuid) == "one"
    assert outcome(a, library(uuid, "better", "two")) == "replaced"
    assert name_at(b, uuid) == "better"
    assert outcome(b, library(uuid, "worse")) == "kept"
    assert name_at(a, uuid) == "better"


def test_replaced_objects_are_deleted_after_30_days_and_no_others(node, backends, prefix):
    def objects():
        return set(backends.s3.names(f"{prefix}/symbols/v1"))

    def sql(text):
        return backends.postgres.sql(prefix, text)

    def age():
        sql("UPDATE loose_objects SET noted = now() - interval '31 days'")

    server, uuid = node(), uuid4()
    upload(server, library(uuid, "one"))
    oldest = objects()
    upload(server, library(uuid, "one", "two"))
    age()
    upload(server, library(uuid, "best", "two", "three"))
    kept = objects() - oldest
    node()
    eventually(lambda: objects() == kept)

    age()
    last = node()
    eventually(lambda: sql("SELECT count(*) FROM loose_objects") == "0")
    listed_digests = "SELECT encode(digest, 'escape') FROM shared_files WHERE contents = ''"
    assert objects() == kept & set(sql(listed_digests).split()) < kept
    assert name_at(last, uuid) == "best"


def test_object_that_is_being_deleted_is_not_uploaded_meanwhile(node, backends, prefix):
    server, contents = node(), library(uuid4(), "one")
    listed(server)
    row = f"'{hashlib.sha256(contents).hexdigest()}', now(), now() + interval '1 hour'"
    backends.postgres.sql(prefix, f"INSERT INTO loose_objects VALUES ({row})")
    assert "being deleted" in upload(server, contents, status=503)["detail"]
    backends.postgres.sql(prefix, "UPDATE loose_objects SET claimed_until = now()")
    assert outcome(server, contents) == "added"


def test_best_of_racing_uploads_wins(node):
    servers, uuid = [node(), node()], uuid4()
    files = [library(uuid, *(f"of{size}_{n}" for n in range(size))) for size in range(6, 0, -1)]
    with ThreadPoolExecutor(len(files)) as threads:
        list(threads.map(upload, servers * 3, files))
    assert [name_at(server, uuid) for server in servers] == ["of6_0"] * 2


def test_bitcode_files_are_joined_in_any_order_and_at_once(node):
    servers = [node(), node(), node()]
    for order in [*permutations(range(3)), None]:
        own, original = uuid4(), uuid4()
        hidden = MachO(
            range(BASE + 16, BASE + 64),
            symbols=[Symbol("__hidden#1_", BASE + 16), Symbol("_main", BASE + 48)],
            uuid=own,
        )
        files = [
            (b"".join(hidden.pieces()), "Shop"),
            (plistlib.dumps({"DBGOriginalUUID": str(original)}), f"{own}.plist"),
            (b"BCSymbolMap Version: 2.0\n_other\n_checkout\n", f"{original}.bcsymbolmap"),
        ]
        with ThreadPoolExecutor(1 if order else 3) as threads:
            sent = [threads.submit(upload, servers[n], *files[n]) for n in order or range(3)]
        assert all(each.result()["symbols"] for each in sent)
        assert name_at(servers[0], own) == "checkout", order


def test_later_build_with_the_same_guid_removes_the_earlier_ones_files(node):
    a, b, uuid = node(), node(), uuid4()
    header = "MODULE windows x86_64 " + uuid.hex.upper() + "{} a.pdb\nPUBLIC 10 0 main\n"
    upload(a, (header.format(1) + "STACK CFI INIT 10 8 .cfa: $rsp 8 + .ra: .cfa -8 + ^\n").encode())
    assert listed(b)[0]["debug_id"] == f"{uuid}-1"
    [folder] = b.data.glob("shared-store/??/*")
    assert "unwind" in os.listdir(folder)
    upload(a, header.format(2).encode())
    assert listed(b)[0]["debug_id"] == f"{uuid}-2"
    assert "unwind" not in os.listdir(folder)


def test_large_file_is_sent_in_parts_and_arrives_whole(node, backends, prefix):
    contents = library(uuid4(), "one") + Random(1).randbytes(1 << 20) * 17
    upload(node(), contents)
    assert backends.s3.get(object_of(prefix, contents)) == contents


def test_source_maps_and_mappings_are_shared(node, tmp_path):
    a, b = node(), node()
    web = tmp_path / "web"
    web.mkdir()
    (web / "app.js").write_text("f()\n//# sourceMappingURL=app.js.map\n")
    source_map = {"version": 3, "sources": ["cart.js"], "names": [], "mappings": "AAIA"}
    (web / "app.js.map").write_text(json.dumps(source_map))
    run_sentry_cli(a, tmp_path, "sourcemaps", "upload", "--release", "web@1", web)
    frame = {"abs_path": "https://example.com/app.js", "lineno": 1, "colno": 1}
    request = {"release": "web@1", "stacktraces": [{"frames": [frame]}]}
    [frame] = b.post("/symbolicate-js", json_body=request).json["stacktraces"][0]["frames"]
    assert (frame["filename"], frame["lineno"]) == ("cart.js", 5)

    mapping = b"# pg_map_id: " + b"5f" * 32 + b"\nshop.Cart -> a.a:\n    1:1:int total():11 -> a\n"
    upload(a, mapping, "mapping.txt")
    request = {
        "stacktraces": [{"frames": [{"module": "a.a", "function": "a", "lineno": 1, "index": 0}]}],
        "modules": [{"type": "proguard", "uuid": str(UUID("5f" * 16))}],
    }
    [frame] = b.post("/symbolicate-jvm", json_body=request).json["stacktraces"][0]["frames"]
    assert (frame["function"], frame["lineno"]) == ("total", 11)


def test_chunks_may_reach_different_nodes_and_are_indexed_once(node):
    a, b, uuid = node(), node(), uuid4()
    contents = library(uuid, "one")
    file = [contents[:100], contents[100:]]
    send_chunk(a, file[0])
    assert assemble(b, file) == {"state": "not_found", "missingChunks": [sha1(file[1])]}
    send_chunk(b, file[1])
    with ThreadPoolExecutor(2) as threads:
        answers = list(threads.map(assemble, (a, b), (file, file)))
    assert [answer["dif"]["debugId"] for answer in answers] == [str(uuid)] * 2
    assert sum(metric(each, 'upload_files_total{result="stored"}') for each in (a, b)) == 1


def test_another_node_indexes_what_a_lost_one_had_promised(node, backends, prefix):
    lost, uuid = node(), uuid4()
    earlier, promised = library(uuid, "one"), library(uuid, "better", "two")
    upload(lost, earlier)
    backends.s3.delete(object_of(prefix, earlier))
    send_chunk(lost, promised)
    assert assemble(lost, [promised], [b"never sent"])["state"] == "assembling"
    lost.wait_for_log("assembly postponed")
    lost.kill()
    backends.s3.put(object_of(prefix, earlier), earlier)
    heir = node()
    heir.wait_for_log("upload stored")
    assert name_at(heir, uuid) == "better"
    eventually(lambda: not backends.s3.names(f"{prefix}/uploads/v1/orders"))


def test_upload_that_the_bucket_refuses_is_not_confirmed(node):
    server = node(config={"s3.secret_key": SECRET_KEY + "-but-wrong"})
    answer = upload(server, library(uuid4(), "one"), status=503)
    assert "SignatureDoesNotMatch" in answer["detail"]
    server.post(CHUNKS, parts=[("file", sha1(b"a"), b"a")], token=server.token, status=503)
    assert listed(server) == []
    assert SECRET_KEY not in server.log


def test_empty_worker_warms_itself_and_keeps_its_cache_over_a_restart(node):
    first, ids = node(), [uuid4() for _ in range(3)]
    for uuid in ids:
        upload(first, library(uuid, "one"))
    empty = node()
    eventually(lambda: metric(empty, "shared_downloads_total") == len(ids))
    assert [name_at(empty, uuid) for uuid in ids] == ["one"] * len(ids)
    assert metric(empty, "shared_downloads_total") == len(ids)
    empty.stop()
    empty.start()
    assert name_at(empty, ids[0]) == "one"
    assert metric(empty, "shared_downloads_total") == 0


def test_cache_stays_under_its_cap_and_what_it_dropped_comes_back(node):
    server, old, new = node(config={"cache_max_size": "6KiB"}), uuid4(), uuid4()
    upload(server, library(old, "old"))
    assert name_at(server, old) == "old"
    [cached] = server.data.glob("cache/v1/indexes/*")
    hour_ago = cached.stat().st_mtime - 3600
    os.utime(cached, (hour_ago, hour_ago))
    upload(server, library(new, "new"))
    assert name_at(server, new) == "new"

    def is_dropped():
        """Ages it anew, since the node's warming up may count as a use."""
        try:
            os.utime(cached, (hour_ago, hour_ago))
        except FileNotFoundError:
            return True
        return False

    eventually(is_dropped)
    assert name_at(server, old) == "old"


def test_events_are_stored_while_an_index_is_damaged_and_named_afterwards(cluster, backends, app):
    nodes = cluster()
    inbox = Inbox(nodes)
    for worker in nodes.workers:
        worker.stop()
    upload(nodes, app.dwarf.read_bytes())
    index = (next(nodes.web.data.glob("shared-store/??/*")) / "index").readlink().name
    key = f"{nodes.settings['s3.prefix']}/symbols/v1/{index}"
    sound = backends.s3.get(key)
    backends.s3.put(key, sound[:-1])
    nodes.start()
    inbox.send(native_crash(app, "main"))
    assert inbox.missing_symbols() == {app.uuid}
    assert "damaged in the bucket" in nodes.log
    backends.s3.put(key, sound)
    eventually(lambda: inbox.counts() == [("main", 1)])


@pytest.fixture
def source(faultline, app, tmp_path):
    faultline("symbols", "sort", "-o", tmp_path / "site", app.dsym)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield f"unified+http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_a_sources_file_is_downloaded_and_indexed_once(node, source, app):
    servers = [node("--source", source) for _ in range(3)]
    with ThreadPoolExecutor(len(servers)) as threads:
        names = list(threads.map(lambda s: name_at(s, app.uuid, app.offset("main")), servers))
    assert names == ["main"] * len(servers)
    for counter in ("source_downloads_total", "source_conversions_total"):
        assert sum(metric(server, counter) for server in servers) == 1


def test_damaged_index_of_a_sources_file_is_made_again(node, source, app, backends, prefix):
    assert name_at(node("--source", source), app.uuid, app.offset("main")) == "main"
    keys = [f"{prefix}/derived/v1/{name}" for name in backends.s3.names(f"{prefix}/derived/v1")]
    index = max(keys, key=lambda key: len(backends.s3.get(key)))
    sound = backends.s3.get(index)
    backends.s3.put(index, sound[: len(sound) // 2])
    assert name_at(node("--source", source), app.uuid, app.offset("main")) == "main"
    assert backends.s3.get(index) == sound


def test_image_whose_object_is_lost_can_be_taken_off_the_list(node, backends, prefix):
    server, uuid = node(), uuid4()
    contents = library(uuid, "one")
    upload(server, contents)
    backends.s3.delete(object_of(prefix, contents))
    upload(server, contents, status=503)
    folder = f"{uuid.hex[:2]}/{uuid.hex[2:]}"
    backends.postgres.sql(prefix, f"DELETE FROM shared_files WHERE folder = '{folder}'")
    server.stop()
    server.start()
    assert outcome(server, contents) == "added"
    assert name_at(server, uuid) == "one"
