"""`symbols add --keep-originals`, and source bundles in the store."""

import itertools
import shutil
import zipfile
from random import Random

import pytest
from bundles import HEADER, source_bundle
from holdings import (
    ask,
    column,
    fat,
    files_in,
    folder_of,
    frames,
    library,
    put,
    symbols,
    zipped,
)
from test_symbol_maps import DWARF, MAP, OWN, PLIST, REPORT, members

from support.builder import SHOP_C
from support.mutation import mutated
from support.tools import llvm_tool, run_tool


def keep(faultline, *paths, status=0):
    return symbols(faultline, "add", "--keep-originals", *paths, status=status)


def test_originals_lie_beside_the_index_only_if_asked(faultline, app, binary):
    folder = folder_of(faultline.store, app.uuid)
    symbols(faultline, "add", app.dsym, binary)
    index = files_in(folder)
    assert set(index) == {"index", "unwind"}
    assert column(keep(faultline, app.dsym, binary), "outcome") == ["kept"]
    originals = {"debuginfo": app.dwarf.read_bytes(), "executable": binary.read_bytes()}
    assert files_in(folder) == index | originals
    assert [(row["name"], row["holds"]) for row in symbols(faultline, "check")] == [
        ("Shop", "lines")
    ]


def test_each_architecture_is_kept_on_its_own(faultline, tmp_path):
    rows = keep(faultline, zipped(tmp_path / "a.zip", {"lib": fat(1)}))
    assert column(rows, "arch") == ["arm64", "x86_64"]
    kept = sorted(path.read_bytes() for path in faultline.store.glob("*/*/debuginfo"))
    assert kept == sorted([library(1), library(1001, arch="x86_64")])


def test_stripped_binary_does_not_displace_a_fuller_one(faultline, app, binary, tmp_path):
    stripped = tmp_path / "stripped"
    run_tool(llvm_tool("llvm-strip"), binary, "-o", stripped)
    for given, held in ((stripped, stripped), (binary, binary), (stripped, binary)):
        keep(faultline, given)
        assert files_in(folder_of(faultline.store, app.uuid))["executable"] == held.read_bytes()


@pytest.mark.parametrize("order", [1, -1])
def test_dsym_and_binary_are_joined_when_they_come_apart(faultline, builder, tmp_path, order):
    app = builder.macho()
    binary = shutil.copy(app.binary, tmp_path)
    symbols(faultline, "add", "--store", tmp_path / "together", app.dsym, binary)
    steps = [keep(faultline, path)[0] for path in (app.dsym, binary)[::order]]
    assert column(steps, "outcome") == ["added", "replaced"]
    apart, together = (
        folder_of(root, app.uuid) for root in (faultline.store, tmp_path / "together")
    )
    assert files_in(apart)["index"] == files_in(together)["index"]


@pytest.mark.parametrize("order", list(itertools.permutations([DWARF, PLIST, MAP])))
def test_dsym_plist_and_map_come_in_any_order(faultline, tmp_path, order):
    for name in order:
        path = put(tmp_path / name, members(PLIST, MAP)[name])
        keep(faultline, path)
        path.unlink()
    assert frames(faultline, REPORT) == ["checkout + 8"]
    assert [(r["debug_id"], r["name"]) for r in symbols(faultline, "check")] == [(str(OWN), "Shop")]


def test_kept_binary_leads_to_no_other_file(faultline, builder):
    """Its object files and its dSYM are both within reach."""
    app = builder.macho(SHOP_C, keeps_debug_map=True)
    assert column(keep(faultline, app.binary), "holds") == ["names"]
    assert column(symbols(faultline, "add", app.binary), "holds") == ["lines"]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("counts_header", [True, False])
def test_source_bundle_is_stored_and_the_newest_wins(
    faultline, app, tmp_path, method, counts_header
):
    old, new = (source_bundle(app.uuid, {"/a.c": text}, method, counts_header) for text in "ab")
    given = [put(tmp_path / "old", old), tmp_path / "old", zipped(tmp_path / "a.zip", {"new": new})]
    steps = [symbols(faultline, "add", path)[0] for path in given]
    assert column(steps, "outcome") == ["added", "kept", "replaced"]
    assert {(r["debug_id"], r["holds"]) for r in steps} == {(str(app.uuid), "sources")}
    assert files_in(folder_of(faultline.store, app.uuid)) == {"sourcebundle": new}
    symbols(faultline, "add", app.dsym)
    assert "stock.c" in ask(faultline, app)[-1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda bundle: bundle[:-30], "truncated or damaged zip"),
        (lambda bundle: b"SYSB\3" + bundle[5:], "version 3"),
        (lambda bundle: bundle.replace(b"manifest.json", b"manifest.text"), "no manifest"),
        (lambda bundle: bundle.replace(b"debug_id", b"debug_ID"), "manifest is damaged"),
    ],
)
def test_bad_source_bundle_is_named(faultline, tmp_path, change, cause):
    path = put(tmp_path / "a.src.zip", change(source_bundle(OWN, {}, zipfile.ZIP_STORED)))
    (row,) = symbols(faultline, "add", path, status=1)
    assert row["error"].startswith(str(path))
    assert cause in row["error"]
    assert not list(faultline.store.glob("*/*/sourcebundle"))


def test_mutated_source_bundles_are_used_or_refused(faultline, tmp_path):
    bundle = source_bundle(OWN, {"/a.c": "int a;\n" * 20, "/b.c": "int b;\n"})
    random = Random(4)
    for number in range(300):
        put(tmp_path / str(number), mutated(bundle, [range(len(HEADER), len(bundle))], random))
    rows = symbols(faultline, "check", tmp_path, status=1)
    assert len(rows) == 300
    assert set(column(rows, "debug_id")) == {str(OWN)}
