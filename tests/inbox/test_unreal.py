"""Unreal Engine's crash archives, in the command and in the inbox."""

import json
import re
import struct
import zlib
from random import Random
from xml.sax.saxutils import escape

import pytest

from support.minidump import Fault, Minidump, Module, Thread
from support.mutation import mutated

LOG = (
    "\ufeffLog file open, 10/29/18 17:56:37\r\n"
    "[2018.10.29-16.56.38:383][  0]LogWorld: Bringing up level\r\n"
    "[2018.10.29-16.56.39:005][ 12]LogShop: Warning: The cart is empty\r\n"
)


def dump() -> bytes:
    registers = {"rip": 0x401234, "rsp": 0x7000}
    return Minidump(
        os="windows",
        threads=[Thread(7, registers)],
        modules=[Module("C:\\Shop\\Shop.exe", 0x400000, 0x10000)],
        fault=Fault(7, 0xC0000005, registers=registers),
    ).to_bytes()


def context(game_data=None, **properties) -> str:
    def section(name, values):
        inside = "".join(f"<{key}>{escape(text)}</{key}>" for key, text in values.items())
        return f"<{name}>{inside}</{name}>"

    runtime = {"GameName": "Shop", "ErrorMessage": "Assertion failed: a < b", **properties}
    sections = section("RuntimeProperties", runtime) + section("GameData", game_data or {})
    return f'<?xml version="1.0" encoding="UTF-8"?><Context>{sections}</Context>'


def unpacked(files: dict[str, bytes], is_new=True) -> bytes:
    def counted(contents):
        return struct.pack("<I", len(contents)) + contents

    def header(count):
        return counted(b"Crash\0\0") + counted(b"Crash.uecrash\0") + struct.pack("<II", 0, count)

    body = b"".join(
        struct.pack("<I", number) + counted(name.encode().ljust(260, b"\0")) + counted(contents)
        for number, (name, contents) in enumerate(files.items())
    )
    return b"CR1" + header(len(files)) + body if is_new else header(0) + body + header(len(files))


def usual_files(xml=None, encoding="utf-8") -> dict[str, bytes]:
    return {
        "CrashContext.runtime-xml": (xml or context()).encode(encoding),
        "Shop.log": LOG.encode(),
        "UEMinidump.dmp": dump(),
    }


def archive(files, is_new=True) -> bytes:
    return zlib.compress(unpacked(files, is_new))


def read(faultline, contents):
    return json.loads(faultline("symbolicate", "--format", "json", "-", stdin=contents).stdout)


@pytest.mark.parametrize(("is_new", "encoding"), [(False, "utf-8"), (True, "utf-16")])
def test_dump_context_and_log_make_one_report(faultline, is_new, encoding):
    report = read(faultline, archive(usual_files(encoding=encoding), is_new))
    assert report["stacktraces"][0]["frames"][0]["instruction_addr"] == "0x401234"
    assert report["annotations"]["ErrorMessage"] == "Assertion failed: a < b"
    assert report["breadcrumbs"][1:] == [
        {
            "timestamp_ms": 1540832199005,
            "level": "warning",
            "category": "LogShop",
            "message": "The cart is empty",
        }
    ]


def test_without_a_dump_the_stack_is_the_contexts(faultline):
    xml = context(PCallStack="My Shop 0x0000000000400000 + 1a2b\nntdll 0x0000000077000000 + 10")
    report = read(faultline, archive({"CrashContext.runtime-xml": xml.encode()}))
    frames = report["stacktraces"][0]["frames"]
    assert [frame["instruction_addr"] for frame in frames] == ["0x401a2b", "0x77000010"]


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (context()[:-20], "not valid XML at line 1"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a/>', "a document type is not allowed"),
        ("<a>" * 300, "nested too deeply"),
    ],
    ids=["cut", "doctype", "deep"],
)
def test_a_damaged_context_does_not_cost_the_crash(faultline, xml, cause):
    report = read(faultline, archive(usual_files(xml)))
    assert report["stacktraces"][0]["frames"]
    assert cause in report["annotations"]["Damaged context"]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (archive(usual_files())[:-9], "truncated or damaged"),
        (zlib.compress(b"something else"), "not an Unreal crash archive"),
        (archive({"Shop.log": b"text"}), "holds no minidump"),
        (archive({str(number): b"" for number in range(257)}), "the limit of 256"),
    ],
    ids=["cut", "foreign", "no crash", "many files"],
)
def test_a_refusal_names_the_file_and_the_cause(faultline, tmp_path, contents, cause):
    path = tmp_path / "Shop.uecrash"
    path.write_bytes(contents)
    assert re.search(f"Shop.uecrash: .*{cause}", faultline("symbolicate", path, status=1).stderr)


def test_damaged_archives_are_survived(faultline, tmp_path):
    data = unpacked(usual_files(context({"__sentry": "{}"}, PCallStack="Shop 0x1000 + 10")))
    targets = [range(60), range(len(data) - len(dump()))]
    random = Random(1)
    for number in range(200):
        (tmp_path / f"{number}.uecrash").write_bytes(zlib.compress(mutated(data, targets, random)))
    assert "Shop" in faultline("symbolicate", tmp_path, status=1).stdout


def test_the_public_windows_archive_has_its_expected_context(faultline, corpus):
    report = read(faultline, (corpus / "unreal/windows.ue4crash").read_bytes())
    snapshot = (corpus / "unreal/windows.expected-context.snap").read_text()
    expected = dict(re.findall(r"^ *([\w.]+): (.*)$", snapshot, re.MULTILINE))
    names = {
        "CrashGUID": "crash_guid",
        "EngineVersion": "engine_version",
        "ErrorMessage": "error_message",
        "CallStack": "legacy_call_stack",
        "Misc.CPUBrand": "misc_cpu_brand",
        "PlatformFullName": "PlatformFullName",
    }
    for name, key in names.items():
        text = expected[key]
        assert report["annotations"][name] == (json.loads(text) if text[0] == '"' else text)
    assert len(report["breadcrumbs"]) == 40
    assert any(module["code_file"].endswith("MyProject.exe") for module in report["modules"])


def test_the_public_apple_archive_keeps_its_text(faultline, corpus):
    text = faultline("symbolicate", corpus / "unreal/apple.ue4crash").stdout
    assert text.startswith("Incident Identifier: 5C32DF84")
    assert "UserDescription: asdsadasd" in text


def upload(inbox, contents, key=None, status=200):
    path = f"/api/{inbox.project}/unreal/{key or inbox.key}/?AppID=CrashReporter"
    return inbox.server.post(path, contents, status=status)


def test_the_inbox_takes_an_archive_once(inbox):
    sent = {"release": "shop-7", "tags": {"level": "mall"}}
    xml = context({"__sentry": json.dumps(sent), "Map": "Mall"}, LoginId="ada")
    for _ in range(2):
        upload(inbox, archive(usual_files(xml)))
    inbox.settle()
    (listed,) = inbox.events()
    event = inbox.event(listed["id"])
    assert (event["release"], event["user"]) == ("shop-7", "ada")
    assert {tag["key"]: tag["value"] for tag in event["tags"]} == {"level": "mall", "Map": "Mall"}
    assert event["detail"]["breadcrumbs"][-1]["message"] == "The cart is empty"
    assert [each["name"] for each in event["attachments"]] == list(usual_files())[:2]
    assert inbox.request("GET", f"events/{listed['id']}/attachments/1").body == LOG.encode()


def test_an_ensure_is_no_crash(inbox):
    upload(inbox, archive(usual_files(context(IsEnsure="true"))))
    inbox.send_report(archive(usual_files()))
    assert sorted(event["kind"] for event in inbox.events()) == ["crash", "error"]


def test_an_issue_is_named_after_the_caller_of_the_engines_checks(inbox):
    functions = ("FMacErrorOutputDevice::Serialize()", "FDebug::AssertFailed()", "ACart::Pay()")
    frames = "".join(
        f"{number}   Shop   0x00000001000010{number}0 {name} + 4\n"
        for number, name in enumerate(functions)
    )
    apple = (
        "Incident Identifier: 1\nProcess: Shop [1]\nPath: /Games/Shop.app/Shop\n"
        f"Exception Type: SIGSEGV\n\nThread 0 Crashed:\n{frames}"
    )
    files = usual_files(context(CrashType="Assert")) | {"UEMinidump.dmp": apple.encode()}
    inbox.send_report(archive(files))
    assert inbox.counts() == [("ACart::Pay()", 1)]


def test_the_inbox_refuses_a_wrong_key_and_other_files(inbox):
    upload(inbox, archive(usual_files()), key="0" * 32, status=403)
    assert "not an Unreal crash archive" in upload(inbox, dump(), status=400).json["detail"]
