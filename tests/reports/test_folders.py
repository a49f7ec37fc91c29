"""Folders, zips and the Organizer's bundles as arguments."""

import json
import shutil
import zipfile
from dataclasses import replace

import pytest
from crash_forms import ios_text, ips
from shop_crash import chains_of


def write(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return folder


def zipped(folder):
    """In reverse order, which must not show."""
    with zipfile.ZipFile(path := folder.with_name("packed.zip"), "w", zipfile.ZIP_DEFLATED) as out:
        for file in sorted(folder.rglob("*"), reverse=True):
            out.write(file, file.relative_to(folder.parent))
    shutil.rmtree(folder)
    return path


def of_depth(shop, depth, form=ios_text):
    return form(replace(shop.crash, thread=shop.crash.thread[:depth]))


def threads(result):
    return [chains_of(json.loads(line)["stacktraces"][-1]) for line in result.stdout.splitlines()]


both_ways = pytest.mark.parametrize("pack", [lambda folder: folder, zipped], ids=["folder", "zip"])


@both_ways
def test_reports_come_in_order_with_the_dsyms_among_them(faultline, shop, tmp_path, pack):
    files = {
        "a.ips": of_depth(shop, 1, ips),
        "b/from mail.txt": of_depth(shop, 2).encode("utf-16"),
        "c": of_depth(shop, 3),
        ".DS_Store": b"\0\0\0\1Bud1",
        "__MACOSX/._a.ips": b"\0\5\x16\7",
        "Info.plist": "<plist/>",
        "notes.txt": "It crashes on Tuesdays.",
        "settings.json": '{"theme": "dark"}',
        "shot.png": b"\x89PNG\r\n\x1a\n\0\0",
    }
    folder = write(tmp_path / "in", files)
    zipped(write(folder / "b/more", {"x.crash": of_depth(shop, 4)}))
    shutil.copytree(shop.image.dsym, folder / "symbols/Shop.dSYM")
    result = faultline("symbolicate", "--format", "json", pack(folder))
    assert threads(result) == [shop.thread[:depth] for depth in (1, 2, 4, 3)]
    assert not result.stderr


@both_ways
def test_crash_point_gives_each_log_once(faultline, shop, tmp_path, pack):
    files = {
        "Info.json": '{"name": "point"}',
        "Filters/Filter_1/PointInfo.json": '{"logs": []}',
        "Filters/Filter_1/Logs/one.crash": of_depth(shop, 1),
        "Filters/Filter_1/Logs/LocallySymbolicated/one.crash": of_depth(shop, 5),
        "Filters/Filter_1/Logs/LocallySymbolicated/only.crash": of_depth(shop, 2),
        "Filters/Filter_2/Logs/one.crash": of_depth(shop, 1),
        "Filters/Filter_2/Logs/two.crash": of_depth(shop, 3),
    }
    bundle = pack(write(tmp_path / "A.xccrashpoint", files))
    result = faultline("symbolicate", "--format", "json", "-s", shop.image.dsym, bundle)
    assert threads(result) == [shop.thread[:depth] for depth in (2, 1, 3)]


@both_ways
def test_damaged_report_is_named_and_the_rest_are_written(faultline, shop, tmp_path, pack):
    whole = of_depth(shop, 1, ips)
    path = pack(write(tmp_path / "in", {"a.json": whole[:-30], "b.crash": "", "c.ips": whole}))
    result = faultline("symbolicate", "--format", "json", path, status=1)
    cut, empty, warning = result.stderr.splitlines()
    assert str(path) in cut and "/a.json: not valid JSON at line" in cut
    assert "/b.crash: empty" in empty
    assert "/c.ips: no symbols" in warning
    assert len(threads(result)) == 1


@both_ways
@pytest.mark.parametrize("files", [{"notes.txt": "none"}, {".hidden": ""}])
def test_container_with_no_report_is_an_error(faultline, shop, tmp_path, pack, files):
    good = write(tmp_path / "good", {"a.crash": of_depth(shop, 1)})
    path = pack(write(tmp_path / "in", files))
    result = faultline("symbolicate", "-s", shop.image.dsym, good, path, good, status=1)
    assert result.stderr.startswith(f"faultline: {path}: holds no crash report; ")


def test_link_back_to_the_folder_is_not_followed(faultline, shop, tmp_path):
    folder = write(tmp_path / "in", {"a.crash": of_depth(shop, 1)})
    (folder / "again").symlink_to(folder)
    assert len(threads(faultline("symbolicate", "--format", "json", folder))) == 1


def test_cut_or_deeply_nested_zip_is_an_error(faultline, shop, tmp_path):
    path = zipped(write(tmp_path / "in", {"a.crash": of_depth(shop, 1)}))
    (tmp_path / "cut.zip").write_bytes(path.read_bytes()[:100])
    assert "damaged zip" in faultline("symbolicate", tmp_path / "cut.zip", status=1).stderr
    for _ in range(3):
        path = zipped(write(tmp_path / "in", {"inner.zip": path.read_bytes()}))
    assert "limit of 3 deep" in faultline("symbolicate", path, status=1).stderr
