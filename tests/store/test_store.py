"""`faultline symbols add`, `list` and `check`."""

import os
import resource
import shutil
from pathlib import Path
from uuid import UUID

import pytest
from holdings import (
    BASE,
    ask,
    column,
    fat,
    folder_of,
    frames,
    library,
    on_a_terminal,
    put,
    report,
    symbols,
    zipped,
)

from support.builder import SHOP_C
from support.command import check_survived
from support.lookup import write_index
from support.tools import llvm_tool, run_tool

DWARF = "Contents/Resources/DWARF"


def pasted(offset):
    return f"0   Shop   {BASE + offset:#018x} Shop + {offset}\n"


def index_of(faultline, uuid):
    return folder_of(faultline.store, uuid) / "index"


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}


@pytest.mark.parametrize("form", ["dSYM", "index", "xcarchive", "zip"])
def test_added_symbols_answer_as_their_source_does(faultline, app, tmp_path, form):
    expected = ask(faultline, app, "-s", app.dsym)
    member = f"dSYMs/Shop.app.dSYM/{DWARF}/Shop"
    source = {
        "dSYM": lambda: app.dsym,
        "index": lambda: write_index(faultline, app.dwarf),
        "xcarchive": lambda: put(tmp_path / "a.xcarchive" / member, app.dwarf.read_bytes()).parents[
            5
        ],
        "zip": lambda: zipped(tmp_path / "a.zip", {member: app.dwarf.read_bytes()}),
    }[form]()
    assert ask(faultline, app) != expected
    result = faultline("symbols", "add", source)
    row = [str(app.uuid).upper(), "arm64", "lines", "Shop"]
    assert result.stdout.split() == ["added", *row]
    assert f"{faultline.store}: 1 added" in result.stderr
    assert ask(faultline, app) == expected
    assert faultline("symbols", "list").stdout.split() == row
    assert faultline("symbols", "check").stdout.split() == row


def test_adding_twice_changes_nothing(faultline, app):
    symbols(faultline, "add", app.dsym)
    before = snapshot(faultline.store)
    assert column(symbols(faultline, "add", app.dsym), "outcome") == ["kept"]
    assert snapshot(faultline.store) == before


def test_lines_replace_names_and_never_the_reverse(faultline, app, binary):
    steps = [symbols(faultline, "add", path)[0] for path in (binary, app.dsym, binary)]
    assert column(steps, "outcome") == ["added", "replaced", "kept"]
    assert column(steps, "holds") == ["names", "lines", "lines"]
    assert "stock.c" in ask(faultline, app)[-1]


def test_more_names_replace_fewer(faultline, tmp_path):
    few, many = put(tmp_path / "a", library(1, ["first"])), put(tmp_path / "b", library(1))
    steps = [symbols(faultline, "add", path)[0] for path in (few, many, few)]
    assert column(steps, "outcome") == ["added", "replaced", "kept"]


def test_unstripped_binary_replaces_one_with_as_many_function_starts(faultline, binary, tmp_path):
    stripped = tmp_path / "stripped"
    run_tool(llvm_tool("llvm-strip"), binary, "-o", stripped)
    steps = [symbols(faultline, "add", path)[0] for path in (stripped, binary, stripped)]
    assert column(steps, "outcome") == ["added", "replaced", "kept"]


def test_binary_given_with_its_dsym_adds_its_stubs(faultline, builder, tmp_path):
    app = builder.macho()
    binary = shutil.copy(app.binary, tmp_path)
    listing = run_tool(llvm_tool("llvm-objdump"), "--section-headers", binary)
    stubs = next(int(row.split()[3], 16) for row in listing.splitlines() if " __stubs " in row)
    text = report("/var/Shop.app/Shop", app.uuid, [stubs - app.text_address])
    assert "DYLD-STUB" not in frames(faultline, text, "-s", app.dsym)[0]
    assert "DYLD-STUB" in frames(faultline, text, "-s", binary, "-s", app.dsym)[0]
    symbols(faultline, "add", app.dsym)
    assert column(symbols(faultline, "add", app.dsym, binary), "outcome") == ["replaced"]
    assert "DYLD-STUB" in frames(faultline, text)[0]


def test_elf_file_is_stored(faultline, builder):
    image = builder.elf(SHOP_C)
    (added,) = symbols(faultline, "add", image.binary)
    (listed,) = symbols(faultline, "check")
    assert (listed["debug_id"], listed["holds"]) == (added["debug_id"], "lines")


def test_bad_files_are_named_and_do_not_stop_the_rest(faultline, builder, app, tmp_path):
    put(tmp_path / "in/good", library(1))
    target = ("-target", "arm64-apple-ios16.0")
    shutil.copy(builder.compile(llvm_tool("clang"), SHOP_C[:1], target)[0], tmp_path / "in")
    (tmp_path / "empty").mkdir()
    bad = {
        put(tmp_path / "in/cut", app.dwarf.read_bytes()[:-1000]): "truncated",
        put(tmp_path / "in/anonymous", library(0)): "has no UUID",
        put(tmp_path / "notes", b"Not a debug file.\n"): "not a Mach-O",
        tmp_path / "empty": "holds no debug file",
        tmp_path / "absent": "No such file",
    }
    given = [tmp_path / name for name in ("absent", "notes", "in", "empty")]
    for action in ("check", "add"):
        rows = symbols(faultline, action, *given, status=1)
        assert column(rows, "name") == ["good"]
        assert len(column(rows, "error")) == len(bad)
        stderr = faultline("symbols", action, *given, status=1).stderr
        for path, cause in bad.items():
            assert f"{path}: {cause}" in stderr
    assert column(symbols(faultline, "list"), "name") == ["good"]


def test_check_says_what_each_file_holds(faultline, app, binary, tmp_path):
    empty = put(tmp_path / "empty", library(1, []))
    rows = symbols(faultline, "check", app.dsym, binary, empty)
    assert column(rows, "holds") == ["lines", "names", "nothing"]
    assert column(rows, "path") == [str(app.dwarf), str(binary), str(empty)]
    assert not faultline.store.exists()
    assert column(symbols(faultline, "add", empty), "outcome") == ["skipped"]
    assert "empty" in faultline("symbols", "list").stderr


@pytest.mark.parametrize("kept_bytes", [0, 200])
def test_damaged_index_is_reported_and_then_repaired(faultline, app, kept_bytes):
    symbols(faultline, "add", app.dsym)
    index = index_of(faultline, app.uuid)
    index.write_bytes(index.read_bytes()[:kept_bytes])
    assert f"{index}: truncated" in faultline("symbols", "check", status=1).stderr
    assert column(symbols(faultline, "add", app.dsym), "outcome") == ["replaced"]
    assert column(symbols(faultline, "check"), "holds") == ["lines"]


def test_unified_layout_is_a_store(faultline, app, binary):
    folder = index_of(faultline, app.uuid).parent
    put(folder / "executable", binary.read_bytes())
    put(folder / "debuginfo", app.dwarf.read_bytes())
    put(folder / "meta", b'{"name": "Shop"}')
    assert column(symbols(faultline, "check"), "holds") == ["lines"]
    folder.rename(folder.with_name("0" * 30))
    assert "another id" in faultline("symbols", "check", status=1).stderr


def test_store_is_chosen_by_option_then_environment_then_data_folder(faultline, app, tmp_path):
    faultline("symbols", "add", "--store", tmp_path / "new/store", app.dsym)
    faultline("symbols", "add", app.dsym, env={"FAULTLINE_STORE": ""})
    assert not faultline.store.exists()
    for store in (tmp_path / "new/store", faultline.home / "data/faultline/store"):
        assert (store / "faultline-store").read_text() == "version 1\n"
        assert column(symbols(faultline, "list", "--store", store), "name") == ["Shop"]


def test_store_of_version_1_still_opens(faultline):
    """The first release wrote that folder from the example's dSYM. Never write it again."""
    store = ("--store", Path(__file__).parent / "version-1")
    text = report("/var/Shop.app/Shop", UUID("4c4c44b855553144a1d882ca2de52f81"), [0x4020])
    expected = ["subtotal + 32 (Cart.m:4) [inlined]", "-[Cart total] + 32 (Cart.m:15)"]
    assert frames(faultline, text, *store) == expected
    assert column(symbols(faultline, "check", *store), "holds") == ["lines"]
    assert "Cart.m:15" in faultline("symbolicate", *store, "-", stdin=pasted(0x4024)).stdout


def test_stack_with_no_uuid_finds_a_stored_image_unless_one_is_given(faultline, tmp_path):
    symbols(faultline, "add", put(tmp_path / "old/Shop", library(1, ["stored"])))
    given = put(tmp_path / "new/Shop", library(2, ["given"]))
    assert "stored + 8" in faultline("symbolicate", "-", stdin=pasted(0x108)).stdout
    assert "given + 8" in faultline("symbolicate", "-s", given, "-", stdin=pasted(0x108)).stdout


def test_newer_store_is_refused_and_left_alone(faultline, app):
    put(faultline.store / "faultline-store", b"version 2\n")
    before = snapshot(faultline.store)
    for command in (("symbols", "add", app.dsym), ("symbols", "list"), ("symbolicate", "-")):
        assert "format version 2" in faultline(*command, status=1).stderr
    assert snapshot(faultline.store) == before


def test_processes_that_add_at_once_leave_the_best(faultline, tmp_path):
    names = [f"f{i}" for i in range(4)]
    for count in range(1, 5):
        for number in range(1, 31):
            put(tmp_path / f"{count}/{number}", library(number, names[:count]))
    processes = [faultline.start("symbols", "add", tmp_path / name) for name in "4132"]
    for process in processes:
        stderr = process.communicate()[1]
        check_survived(process.returncode, stderr)
        assert process.returncode == 0
    assert column(symbols(faultline, "add", tmp_path / "4"), "outcome") == ["kept"] * 30
    assert not list((faultline.store / "incoming").iterdir())


def test_failed_write_leaves_the_store_as_it_was(faultline, app, binary):
    symbols(faultline, "add", binary)
    before = snapshot(faultline.store)
    result = faultline("symbols", "add", app.dsym, limits={resource.RLIMIT_FSIZE: 100}, status=1)
    assert "File too large" in result.stderr
    assert snapshot(faultline.store) == before


def test_what_a_killed_process_left_is_removed_after_a_day(faultline, app):
    old, recent = (put(faultline.store / f"incoming/faultline-{n}", b"FLINDEX") for n in (1, 2))
    os.utime(old, (0, 0))
    symbols(faultline, "add", app.dsym)
    assert list(old.parent.iterdir()) == [recent]


def test_many_libraries_need_few_descriptors(faultline, tmp_path):
    members = {f"lib{n}": fat(n) if n % 2 else library(n) for n in range(1, 201)}
    archive = zipped(tmp_path / "Symbols.zip", members)
    faultline("symbols", "add", "-j2", archive, limits={resource.RLIMIT_NOFILE: 24})
    assert column(symbols(faultline, "check"), "holds") == ["names"] * 300


def test_progress_is_drawn_only_on_a_terminal(faultline, tmp_path):
    paths = [put(tmp_path / str(number), library(number)) for number in (1, 2)]
    assert "\r" not in faultline("symbols", "add", *paths).stderr
    drawn = on_a_terminal(faultline, "symbols", "add", *paths, until="kept")
    assert "#] 2/2 images" in drawn


@pytest.mark.parametrize("arguments", [(), ("add",), ("list", "x"), ("mend",), ("list", "-x")])
def test_wrong_usage(faultline, arguments):
    assert "usage: faultline symbols" in faultline("symbols", *arguments, status=2).stderr
