"""What is remembered and for how long, and how one source's trouble is kept from the others."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import UUID

from source_requests import (
    OPEN,
    Outcome,
    ask,
    eventually,
    module_of,
    put_file,
    request_for,
    unified,
)

from support.source_mocks import Reply

HOUR, DAY = 3600, 24 * 3600


def layer(cache: Path, name: str) -> list[Path]:
    return list(cache.glob(f"v1/{name}/*"))


def age(cache: Path, seconds: int) -> None:
    for file in layer(cache, "*"):
        os.utime(file, (time.time() - seconds,) * 2)


def symbolicate(faultline, image, *sources, env=None) -> Outcome:
    file = faultline.home / "sources.yml"
    file.write_text(json.dumps({"sources": sources}))
    arguments = ("symbolicate", "--format", "json", "--sources", file, "-")
    result = faultline(*arguments, stdin=json.dumps(request_for(image)), env=env)
    return Outcome(json.loads(result.stdout))


def test_concurrent_requests_cause_one_download_and_one_conversion(serve, site, app):
    web = site({unified(app): app.dwarf.read_bytes()}, is_held=True)
    server = serve(config={"sources": [web.source()]})
    # Under two names, so that two searches meet at the one file.
    requests = [request_for(app, code_file=f"App{number % 2}") for number in range(12)]
    waiting = [server.post("/symbolicate?timeout=0", json_body=each).json for each in requests]
    web.gate.set()
    for each in waiting:
        assert Outcome(server.get(f"/requests/{each['request_id']}").json).has_lines
    assert web.paths.count(unified(app)) == 1
    assert server.metrics()["faultline_source_conversions_total"] == 1


def test_concurrent_commands_cause_one_download(faultline, site, app, tmp_path):
    web = site({unified(app): app.dwarf.read_bytes()})
    (tmp_path / "report").write_text(json.dumps(request_for(app)))
    with ThreadPoolExecutor() as pool:
        arguments = ("symbolicate", "--source", web.url, tmp_path / "report")
        results = list(pool.map(lambda _: faultline(*arguments), range(4)))
    assert all("main.c:" in each.stdout for each in results)
    assert web.paths.count(unified(app)) == 1


def test_only_modules_on_a_stack_are_fetched(serve, site, app):
    web, request = site(), request_for(app)
    unused = UUID(int=1)
    request["modules"].append(
        module_of(app, debug_id=str(unused), code_id=unused.hex, image_addr=8)
    )
    serve(config={"sources": [web.source()]}).post("/symbolicate", json_body=request)
    assert {path.rsplit("/", 1)[0] + "/" for path in web.paths} == {unified(app, "")}


def test_scopes_share_only_public_sources(serve, site, app):
    server = serve(config=OPEN)
    for is_public, downloads in ((False, 2), (True, 1)):
        web = site({unified(app): app.dwarf.read_bytes()})
        for scope in ("1", "2", "1"):
            assert ask(server, app, [web.source(is_public=is_public)], scope).has_lines
        assert web.paths.count(unified(app)) == downloads


def test_a_cached_file_is_not_had_without_its_credentials(serve, site, app):
    def check(seen):
        return app.dwarf.read_bytes() if seen.headers["X-Key"] == "right" else Reply(403)

    web, server = site({unified(app): check}), serve(config=OPEN)
    assert ask(server, app, [web.source(headers={"X-Key": "right"})]).has_lines
    outcome = ask(server, app, [web.source(headers={"X-Key": "wrong"})])
    assert outcome.downloads[web.url + unified(app)] == {
        "status": "noperm",
        "details": "HTTP status 403",
    }


def guarded(image, *accepted):
    def check(seen):
        return image.dwarf.read_bytes() if seen.headers["Authorization"] in accepted else Reply(403)

    return {unified(image): check}


def test_the_operators_new_credentials_keep_the_files_and_not_the_refusals(faultline, site, app):
    web = site(guarded(app, "old", "new"))
    for key, is_found in (("mistyped", False), ("old", True), ("new", True)):
        source = web.source(headers={"Authorization": key})
        assert symbolicate(faultline, app, source).has_lines == is_found
    assert web.paths.count(unified(app)) == 2


def test_a_requests_new_token_keeps_only_public_files(serve, site, app):
    server = serve(config=OPEN)
    for is_public, downloads in ((False, 2), (True, 1)):
        web = site(guarded(app, "old", "new"))
        for key in ("old", "new"):
            source = web.source(is_public=is_public, headers={"Authorization": key})
            assert ask(server, app, [source]).has_lines
        assert web.paths.count(unified(app)) == downloads
    rerouted = web.source(is_public=True, headers={"Host": "other"})
    assert not ask(server, app, [rerouted]).has_lines


def test_an_images_files_share_a_connection(faultline, site, app):
    web = site()
    symbolicate(faultline, app, web.source())
    assert len(web.seen) > 1
    assert len({each.client_port for each in web.seen}) == 1


def test_each_layer_does_without_the_others(faultline, site, app):
    web, cache = site({unified(app): app.dwarf.read_bytes()}), faultline.store / "cache"
    assert symbolicate(faultline, app, web.source()).has_lines
    for lost in ("indexes", "offers", "downloads"):
        for file in layer(cache, lost):
            file.unlink()
        assert symbolicate(faultline, app, web.source()).has_lines
    assert web.paths.count(unified(app)) == 1


def test_misses_and_malformed_files_are_tried_again_in_time(faultline, site, app):
    cache = faultline.store / "cache"
    for content, is_public, lifetime in (
        (Reply(404), False, HOUR),
        (Reply(404), True, DAY),
        (b"nonsense", False, DAY),
    ):
        web = site({unified(app): content})
        source = web.source(is_public=is_public)
        assert not symbolicate(faultline, app, source).has_lines
        web.files[unified(app)] = app.dwarf.read_bytes()
        age(cache, lifetime - 600)
        assert not symbolicate(faultline, app, source).has_lines
        age(cache, lifetime)
        assert symbolicate(faultline, app, source).has_lines


def test_a_folder_is_looked_at_each_time(faultline, app, tmp_path):
    source = {"id": "f", "type": "filesystem", "path": str(tmp_path), "layout": {"type": "unified"}}
    assert symbolicate(faultline, app, source).status == "missing"
    put_file(tmp_path, unified(app), b"half a file")
    assert symbolicate(faultline, app, source).status == "malformed"
    put_file(tmp_path, unified(app), app.dwarf.read_bytes())
    assert symbolicate(faultline, app, source).has_lines


def test_a_mistyped_folder_is_pointed_out(faultline, app, tmp_path):
    for folder, is_mistyped in ((tmp_path, False), (tmp_path / "symblos", True)):
        result = faultline(
            "symbolicate", "--source", folder, "-", stdin=json.dumps(request_for(app))
        )
        assert ("folder is not there" in result.stderr) == is_mistyped


def test_errors_are_retried_and_not_remembered(faultline, site, app):
    data = app.dwarf.read_bytes()
    cut_short = Reply(body=data[:100], headers={"Content-Length": str(len(data))})
    replies = iter([Reply(500), Reply(429), Reply(503), cut_short, data])
    web = site({unified(app): lambda _: next(replies)})
    assert symbolicate(faultline, app, web.source()).status == "fetching_failed"
    assert symbolicate(faultline, app, web.source()).has_lines


def test_gc_removes_what_has_expired_and_never_the_store(faultline, site, app, library):
    web, cache = site({unified(app): app.dwarf.read_bytes()}), faultline.store / "cache"
    faultline("symbols", "add", library.binary)
    symbolicate(faultline, app, web.source())
    stranger = put_file(cache, "v1/downloads/notes.txt", b"not the cache's")
    stored = faultline("symbols", "list").stdout

    def kept_after_gc(*options):
        faultline("symbols", "gc", *options)
        return {file.parent.name for file in layer(cache, "*") if file != stranger}

    assert kept_after_gc() == {"downloads", "indexes", "offers", "misses"}
    assert kept_after_gc("--misses") == {"downloads", "indexes", "offers"}
    age(cache, 2 * DAY)
    assert kept_after_gc() == {"indexes", "offers"}
    assert kept_after_gc("--all") == set()
    assert stranger.exists()
    assert faultline("symbols", "list").stdout == stored
    assert "such as 2GB" in faultline("symbols", "gc", "--max-size", "big", status=2).stderr


def test_the_cap_removes_the_least_recently_used(faultline, site, app):
    old, used = (site({unified(app): app.dwarf.read_bytes()}) for _ in range(2))
    cache = faultline.store / "cache"
    for web in (old, used):
        symbolicate(faultline, app, web.source(filters={"filetypes": ["mach_debug"]}))
    age(cache, 600)
    symbolicate(faultline, app, used.source(filters={"filetypes": ["mach_debug"]}))
    one_index = max(layer(cache, "indexes")[0].stat().st_size, 4096) + 4096
    faultline("symbols", "gc", "--max-size", int(one_index * 1.2))
    assert all(symbolicate(faultline, app, web.source()).has_lines for web in (old, used))
    assert [web.paths.count(unified(app)) for web in (old, used)] == [2, 1]


def test_the_server_keeps_to_its_cap_and_fetches_again(serve, site, app):
    first, second = (site({unified(app): app.dwarf.read_bytes()}) for _ in range(2))
    server = serve(config=OPEN | {"cache_max_size": 1000})
    assert ask(server, app, [first.source()]).has_lines
    (index,) = layer(server.data / "cache", "indexes")
    age(server.data / "cache", 600)
    assert ask(server, app, [second.source()]).has_lines
    eventually(lambda: not index.exists())
    eventually(lambda: ask(server, app, [first.source()]).has_lines and index.exists())


def test_a_stalled_source_delays_nobody_else(serve, site, app):
    stalled, good = site(is_held=True), site({unified(app): app.dwarf.read_bytes()})
    server = serve(config=OPEN | {"head_timeout": "1h", "max_download_timeout": "1h"})
    for scope in range(20):
        request = request_for(app) | {"sources": [stalled.source("stalled")]}
        server.post(f"/symbolicate?timeout=0&scope={scope}", json_body=request)
    stalled.wait_for_requests(16)
    assert ask(server, app, [good.source()]).has_lines
    outcome = ask(server, app, [stalled.source("stalled"), good.source()])
    assert outcome.has_lines
    assert "has not finished" in outcome.downloads[stalled.url + "/"]["details"]
    assert len(stalled.seen) == 16
    server.stop()


def test_a_source_that_keeps_timing_out_is_left_alone(serve, site, app):
    stalled = site(is_held=True)
    server = serve(config={"sources": [stalled.source()], "max_download_timeout": "1s"})
    with ThreadPoolExecutor() as pool:
        outcomes = pool.map(lambda scope: ask(server, app, scope=scope), "abc")
        assert [each.status for each in outcomes] == ["timeout"] * 3
    assert "left alone" in ask(server, app, scope="d").details
    assert len(stalled.seen) == 3


def test_a_kill_during_a_download_leaves_nothing_in_the_way(serve, site, app):
    web = site({unified(app): app.dwarf.read_bytes()}, is_held=True)
    server = serve(config={"sources": [web.source()]})
    server.post("/symbolicate?timeout=0", json_body=request_for(app))
    web.wait_for_requests(1)
    server.kill()
    web.gate.set()
    server.start()
    assert ask(server, app).has_lines
