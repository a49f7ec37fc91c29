"""Microsoft's kind of symbol server, and uploads of Windows files."""

import json

import pytest
from source_requests import LOAD_ADDRESS, OPEN, Outcome, cabinet

from support.minidump import Minidump, Module, Thread, pdb_codeview
from support.sentry_cli import run_sentry_cli
from support.server import TOKEN
from support.windows import build_windows


@pytest.fixture(scope="module")
def program(builder):
    return build_windows(builder, "x86_64")


def ask(server, program, sources=(), age=1):
    module = {
        "type": "pe",
        "debug_id": f"{program.guid}-{age}",
        "code_id": "5ab380779000",
        "code_file": "C:\\Apps\\Ledger.exe",
        "debug_file": "D:\\build\\Ledger.pdb",
        "image_addr": hex(LOAD_ADDRESS),
        "image_size": 0x9000,
    }
    frames = [{"instruction_addr": hex(LOAD_ADDRESS + program.code.start)}]
    request = {"modules": [module], "stacktraces": [{"frames": frames}], "sources": [*sources]}
    return Outcome(server.post("/symbolicate", json_body=request).json)


def test_each_layout_finds_a_pdb(serve, site, program):
    server, data, guid = serve(config=OPEN), program.pdb.read_bytes(), program.guid.hex
    places = [
        ("symstore", f"/Ledger.pdb/{guid.upper()}1/Ledger.pdb", data),
        ("symstore", f"/Ledger.pdb/{guid.upper()}1/Ledger.pd_", cabinet(data)),
        ("symstore_index2", f"/Le/Ledger.pdb/{guid.upper()}1/Ledger.pdb", data),
        ("ssqp", f"/ledger.pdb/{guid}1/ledger.pdb", data),
        ("unified", f"/{guid[:2]}/{guid[2:]}1/debuginfo", data),
    ]
    for layout, path, content in places:
        url = site({path: content}).url
        outcome = ask(
            server, program, [{"id": "s", "type": "http", "url": url, "layout": {"type": layout}}]
        )
        assert (outcome.frame.get("function"), outcome.status) == ("audit", "found"), path
        assert outcome.frame["lineno"] > 0


def test_a_dump_is_walked_with_a_compressed_program(faultline, site, program, tmp_path):
    files = {
        "/Ledger.exe/5AB380779000/Ledger.ex_": cabinet(program.exe.read_bytes()),
        f"/Ledger.pdb/{program.guid.hex.upper()}1/Ledger.pdb": program.pdb.read_bytes(),
    }
    codeview = pdb_codeview(program.guid, 1, "D:\\build\\Ledger.pdb")
    module = Module("C:\\Apps\\Ledger.exe", LOAD_ADDRESS, 0x9000, codeview, 0x5AB38077)
    start = LOAD_ADDRESS + program.code.start
    thread = Thread(1, {"rip": start, "rsp": 0x8000}, 0x8000, (start + 2).to_bytes(64, "little"))
    (tmp_path / "a.dmp").write_bytes(Minidump("x86_64", "windows", [thread], [module]).to_bytes())
    source = f"symstore+{site(files).url}"
    result = faultline("symbolicate", "--format=json", "--source", source, tmp_path / "a.dmp")
    frames = json.loads(result.stdout)["stacktraces"][0]["frames"]
    assert [(f["function"], f["trust"]) for f in frames] == [("audit", "context"), ("audit", "cfi")]


def test_sentry_cli_uploads_a_program_and_its_pdb(serve, faultline, program):
    server = serve(config=OPEN)
    arguments = ("debug-files", "upload", "--wait", "--include-sources", program.exe, program.pdb)
    assert f"{program.guid}-1" in run_sentry_cli(server, faultline.home, *arguments)
    assert ask(server, program).frame["function"] == "audit"
    assert ask(server, program, age=2).status == "missing"
    held = server.post(
        "/api/v1/symbols/query", json_body={"debug_ids": [f"{program.guid}-1"]}, token=TOKEN
    ).json
    assert set(held["symbols"][0]["files"]) == {"executable", "debuginfo", "sourcebundle"}
