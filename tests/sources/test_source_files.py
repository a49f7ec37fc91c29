"""Which files are asked for, and which of them is used."""

import gzip
import plistlib
import subprocess
import zlib
from uuid import UUID

import pytest
from source_requests import (
    OPEN,
    Outcome,
    ask,
    cabinet,
    code_id,
    put_file,
    request_for,
    source_bundle,
    unified,
    zipped,
)

from support.macho_writer import MachO, Symbol
from support.source_mocks import Reply
from support.tools import llvm_tool, run_tool, tool


def zstd(data: bytes) -> bytes:
    return subprocess.run([tool("zstd")], input=data, capture_output=True, check=True).stdout


def test_each_layout_finds_debug_files_and_programs(serve, app, library, tmp_path):
    server = serve(config={"allow_filesystem_sources": True})
    uuid, build = app.uuid.hex, code_id(library)
    grouped = "/".join([*(uuid[at : at + 4] for at in range(0, 20, 4)), uuid[20:]]).upper()
    places = [
        ("native", app, grouped),
        ("native", app, f"{grouped}.app"),
        ("native", library, f"{build[:2]}/{build[2:]}.debug"),
        ("symstore", app, f"_.dwarf/mach-uuid-sym-{uuid}/_.dwarf"),
        ("symstore", library, f"shop/elf-buildid-{build}/shop"),
        ("symstore_index2", app, f"Sh/Shop/mach-uuid-{uuid}/Shop"),
        ("ssqp", app, f"shop/mach-uuid-{uuid}/shop"),
        ("debuginfod", library, f"{build}/debuginfo"),
        ("unified", library, unified(library, "executable")),
        ("slashsymbols", library, f"shop/{build.upper()}/symbols"),
    ]
    for number, (layout, image, path) in enumerate(places):
        folder = tmp_path / str(number)
        file = put_file(folder, path, image.dwarf.read_bytes())
        source = {"id": "f", "type": "filesystem", "path": str(folder), "layout": {"type": layout}}
        outcome = ask(server, image, [source])
        assert outcome.has_lines, (layout, outcome.details)
        assert outcome.downloads[f"file://{file}"]["status"] == "ok"


def test_compressed_files_are_unpacked(serve, site, app):
    server, data = serve(config=OPEN), app.dwarf.read_bytes()
    forms = {
        "gzip": gzip.compress(data),
        "gzip in members": gzip.compress(data[:1000]) + gzip.compress(data[1000:]),
        "zlib": zlib.compress(data),
        "zstd": zstd(data),
        "zip": zipped({"../Shop": data}),
        "cabinet": cabinet(data),
        "gzip encoding": Reply(body=gzip.compress(data), headers={"Content-Encoding": "gzip"}),
        "zstd encoding": Reply(body=zstd(data), headers={"Content-Encoding": "zstd"}),
    }
    for form, content in forms.items():
        outcome = ask(server, app, [site({unified(app): content}).source()])
        assert outcome.has_lines, (form, outcome.details)


def test_a_bad_file_is_malformed_and_the_cause_is_given(serve, site, builder, app):
    server = serve(config=OPEN | {"max_download_size": "1MB"})
    data, bomb = app.dwarf.read_bytes(), bytes(2_000_000)
    other = builder.macho(arch="x86_64")
    cases = [
        (b"<html>Please sign in</html>", "not a Mach-O, ELF, PE, PDB or Breakpad file"),
        (b"", "not a Mach-O, ELF, PE, PDB or Breakpad file"),
        (data[: len(data) // 2], "truncated"),
        (other.dwarf.read_bytes(), f"another image, {other.uuid}"),
        (gzip.compress(data)[:-100], "truncated or damaged gzip"),
        (zstd(data)[:-100], "truncated or damaged zstd"),
        (zipped({"a": data, "b": data}), "more than one file"),
        (bomb, "limit of 1000000 bytes"),
        (gzip.compress(bomb), "limit of 1000000 bytes"),
        (zstd(bomb), "limit of 1000000 bytes"),
        (zipped({"a": bomb}), "limit of 1000000 bytes"),
        (Reply(body=gzip.compress(bomb), headers={"Content-Encoding": "gzip"}), "limit of 1000000"),
    ]
    for content, cause in cases:
        outcome = ask(server, app, [site({unified(app): content}).source()])
        assert (outcome.status, cause in outcome.details) == ("malformed", True), outcome.details
    assert not list(server.data.glob("cache/v1/scratch/*"))
    assert not list(server.data.glob("cache/v1/downloads/*"))


def test_growth_is_bounded_whatever_the_size_limit(serve, site, app):
    web = site({unified(app): zstd(bytes(1 << 20)) * 300})
    outcome = ask(serve(config=OPEN), app, [web.source()])
    assert f"limit of {256 << 20} bytes" in outcome.details


def test_the_right_slice_of_a_universal_file_is_used(serve, site, builder, app, tmp_path):
    other = builder.macho(arch="x86_64")
    run_tool(llvm_tool("llvm-lipo"), "-create", other.dwarf, app.dwarf, "-output", tmp_path / "fat")
    web = site({unified(each): (tmp_path / "fat").read_bytes() for each in (app, other)})
    server = serve(config={"sources": [web.source()]})
    assert [ask(server, each).module["arch"] for each in (app, other)] == ["arm64", "x86_64"]


def test_a_downloaded_debug_map_reads_no_local_file(serve, site, builder):
    image = builder.macho(keeps_debug_map=True)
    web = site({unified(image, "executable"): image.binary.read_bytes()})
    outcome = ask(serve(config=OPEN), image, [web.source()])
    assert outcome.frame["function"] == "main"
    assert not outcome.has_lines


def test_debug_information_wins_and_then_the_earlier_source(serve, site, app):
    names = site({unified(app, "executable"): app.binary.read_bytes()})
    first, second = (site({unified(app): app.dwarf.read_bytes()}) for _ in range(2))
    server = serve(config=OPEN)
    sources = [names.source("names"), first.source("first"), second.source("second")]
    for each in sources:
        ask(server, app, [each])
    outcome = ask(server, app, sources)
    assert outcome.has_lines
    assert [each["source"] for each in outcome.module["candidates"] if "debug" in each] == ["first"]
    assert unified(app, "executable") not in first.paths


def test_a_source_bundle_gives_context(serve, site, app):
    files = {unified(app): app.dwarf.read_bytes(), unified(app, "sourcebundle"): source_bundle()}
    server = serve(config=OPEN)
    outcome = ask(server, app, [site(files).source()])
    assert "main(" in outcome.frame["context_line"]
    assert outcome.module["features"]["has_sources"]

    files[unified(app, "sourcebundle")] = b"<html>"
    outcome = ask(server, app, [site(files).source()])
    assert outcome.has_lines
    assert "not a source bundle" in outcome.details


def test_a_damaged_bundle_is_reported_and_costs_no_lines(serve, site, app):
    damaged = zipped({"manifest.json": b"{"}, b"SYSB\2\0\0\0")
    web = site({unified(app): app.dwarf.read_bytes(), unified(app, "sourcebundle"): damaged})
    outcome = ask(serve(config=OPEN), app, [web.source()])
    assert outcome.has_lines
    assert not outcome.module["features"]["has_sources"]
    download = outcome.downloads[web.url + unified(app, "sourcebundle")]
    assert (download["status"], "manifest" in download["details"]) == ("malformed", True)


def test_spellings_that_symbolicator_and_sentry_use_are_taken(serve, site, app):
    web = site({unified(app): app.dwarf.read_bytes()})
    filters = {"filetypes": ["mach_debug", "dartsymbolmap"], "path_patterns": ["?:\\apps\\**"]}
    source = web.source(url=web.url.upper(), filters=filters, has_index=False, headers=None)
    assert ask(serve(config=OPEN), app, [source], code_file="C:\\Apps\\Shop").has_lines


def test_filters_and_casing_choose_what_is_asked_for(serve, site, app):
    server = serve(config=OPEN)

    def asked(**fields):
        web = site()
        ask(server, app, [web.source() | fields], code_file="C:\\Apps\\Shop")
        return web.paths

    only_code = {"filetypes": ["mach_code"]}
    assert asked(filters=only_code) == [unified(app, "executable")]
    assert asked(filters=only_code, layout={"type": "unified", "casing": "uppercase"}) == [
        unified(app, "executable").upper()
    ]
    assert asked(filters={"path_patterns": ["/usr/**", "?:/apps/**/shop"]})
    assert not asked(filters={"path_patterns": ["/usr/**"]})
    assert not asked(filters={"requires_checksum": True})


def test_names_stay_text_in_a_url_and_passwords_are_not_shown(serve, site, app):
    web = site()
    source = web.source(layout="symstore", url=f"http://me:hush@127.0.0.1:{web.port}/s/?sig=hush")
    outcome = ask(serve(config=OPEN), app, [source], code_file="/a/My App?#%2e")
    name = "My%20App%3F%23%252e"
    assert web.paths[1] == f"/s/{name}/mach-uuid-{app.uuid.hex}/{name}?sig=hush"
    assert web.seen[1].headers["Authorization"] == "Basic bWU6aHVzaA=="
    assert "hush" not in outcome.details


def test_proxy_gives_a_windows_file_unpacked(serve, site):
    web = site({"/app.pdb/00112233445566778899AABBCCDDEEFF1a/app.pd_": gzip.compress(b"a PDB")})
    server = serve(config={"sources": [web.source(layout="symstore")]})
    assert server.get("/proxy/app.pdb/00112233445566778899aabbccddeeff1A/app.pdb").body == b"a PDB"
    server.get("/proxy/app.pdb/00112233445566778899aabbccddeeff2/app.pdb", status=404)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"type": "ftp"}, "type must be one of filesystem, http"),
        ({"url": None}, "url is missing"),
        ({"url": "file:///symbols"}, "url must start with http"),
        ({"headers": {"A": "b\r\nC: d"}}, "headers must not hold line breaks"),
        ({"layout": {"type": "flat"}}, "layout.type must be one of native"),
        ({"filters": {"filetypes": "pdb"}}, "filters.filetypes must be a list"),
        ({"type": "s3", "bucket": "b", "region": ["a"]}, "region must be a name, or a list"),
    ],
)
def test_a_wrong_source_is_refused_by_name(serve, site, app, fields, cause):
    request = request_for(app) | {"sources": [site().source() | fields]}
    answer = serve().post("/symbolicate", json_body=request, status=422)
    assert f"source 1, web: {cause}" in answer.text


def test_a_symbol_map_reveals_hidden_names(serve, site):
    base, own, original = 0x100000000, UUID(int=7), UUID(int=8)
    symbols = [Symbol("__hidden#1_", base + 16), Symbol("_main", base + 48)]
    image = MachO(range(base + 16, base + 64), symbols=symbols, uuid=own)
    files = {
        f"/00/{own.hex[2:]}/executable": b"".join(image.pieces()),
        f"/00/{own.hex[2:]}/uuidmap": plistlib.dumps({"DBGOriginalUUID": str(original)}),
        f"/00/{original.hex[2:]}/bcsymbolmap": b"BCSymbolMap Version: 2.0\n_other\n_checkout\n",
    }
    request = {
        "stacktraces": [{"frames": [{"instruction_addr": base + 24}]}],
        "modules": [{"type": "macho", "debug_id": str(own), "image_addr": base}],
    }
    server = serve(config={"sources": [site(files).source()]})
    assert (
        Outcome(server.post("/symbolicate", json_body=request).json).frame["symbol"] == "checkout"
    )
