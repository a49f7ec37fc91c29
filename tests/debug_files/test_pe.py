"""Windows programs: their ids, exports, COFF symbols and DWARF, and builds that differ in age."""

import json
import re
import struct

import pytest

from support.builder import FIXTURES
from support.lookup import as_lines, atos
from support.tools import llvm_tool, run_tool
from support.windows import TARGETS, WindowsProgram, build_windows

BASE = 0x1000_0000


def link(folder, arch, environment, *options):
    target = f"--target={TARGETS[arch]}-pc-windows-{environment}"
    flags = ("-gdwarf-4", "-O1", "-mno-stack-arg-probe", "-c")
    run_tool(llvm_tool("clang"), target, *flags, FIXTURES / "windows/frames.c", cwd=folder)
    common = ("/dll", "/noentry", "/nodefaultlib", "/force:unresolved", f"/base:{BASE:#x}")
    run_tool(llvm_tool("lld-link"), *common, *options, "frames.o", cwd=folder)
    library = WindowsProgram(folder / "frames.dll", folder / "frames.pdb")
    return library.exe, [BASE + offset for offset in library.code]


def functions_of(library):
    rows = (line.split() for line in run_tool(llvm_tool("llvm-nm"), library).splitlines())
    return {name: int(address, 16) for address, kind, name in rows if kind == "T"}


@pytest.mark.parametrize("arch", TARGETS)
def test_mingw_lines_are_those_of_llvm_symbolizer(faultline, tmp_path, arch):
    library, code = link(tmp_path, arch, "gnu", "/lldmingw", "/debug:dwarf")
    arguments = ("--output-style=JSON", "--obj", library)
    answers = run_tool(llvm_tool("llvm-symbolizer"), *arguments, stdin=as_lines(code))
    levels = [json.loads(line)["Symbol"][0] for line in answers.splitlines()]
    expected = {
        at: (s["FunctionName"], s["Line"])
        for at, s in zip(code, levels, strict=True)
        if s["StartLine"] and s["Line"]
    }
    found = [(chain[0].name, chain[0].line) for chain in atos(faultline, library, expected)]
    assert len(expected) > 300
    assert found == list(expected.values())


@pytest.mark.parametrize("arch", TARGETS)
def test_coff_symbols_name_functions(faultline, tmp_path, arch):
    library, _ = link(tmp_path, arch, "gnu", "/lldmingw", "/debug:symtab")
    functions = functions_of(library)
    found = atos(faultline, library, [address + 1 for address in functions.values()])
    assert {"leaf", "variadic", "many_registers"} <= {chain[0].name for chain in found}
    assert [c[0].name for c in found] == [n.removeprefix("_" * (arch == "x86")) for n in functions]


@pytest.mark.parametrize("arch", ["x86_64", "arm64"])
def test_an_export_does_not_lend_its_name_to_the_next_function(faultline, tmp_path, arch):
    exports = ("/export:?sum@@YAHH@Z=many_registers", "/export:away=other.away")
    functions = functions_of(link(tmp_path, arch, "msvc", "/debug:symtab", *exports)[0])
    library, _ = link(tmp_path, arch, "msvc", *exports)
    found = atos(
        faultline, library, [functions[name] + 8 for name in ("many_registers", "floating")]
    )
    assert [chain[0].name for chain in found] == ["sum(int)", ""]


def test_a_program_has_the_id_of_its_pdb(faultline, builder, tmp_path):
    program = build_windows(builder, "x86_64")
    listing = faultline(
        "symbols", "check", "--format=json", program.exe, program.pdb, status=None
    ).stdout
    assert [json.loads(row)["debug_id"] for row in listing.splitlines()] == [
        f"{program.guid}-1"
    ] * 2
    faultline("symbols", "sort", "-o", tmp_path, program.exe, program.pdb)
    folder = tmp_path / program.guid.hex[:2] / f"{program.guid.hex[2:]}1"
    formats = {p.stem: json.loads(p.read_text())["file_format"] for p in folder.glob("*.meta")}
    assert formats == {"executable": "pe", "debuginfo": "pdb"}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:100], "truncated"),
        (lambda data: data[:200], "truncated"),
        (lambda data: data[:1100], "truncated"),
        (lambda data: data.replace(b"PE\0\0", b"NE\0\0"), "no PE header"),
        (lambda data: re.sub(b"(PE\0\0..)..", b"\\1\xff\xff", data), "more than 256 sections"),
    ],
)
def test_a_damaged_program_is_refused_with_the_cause(faultline, builder, tmp_path, damage, cause):
    (tmp_path / "bad.exe").write_bytes(damage(build_windows(builder, "x86_64").exe.read_bytes()))
    complaint = faultline("symbols", "add", tmp_path / "bad.exe", status=1).stderr
    assert re.search(f"bad.exe: .*{cause}", complaint)


class TestAges:
    """Linking in place keeps the GUID."""

    @pytest.fixture(autouse=True)
    def builds(self, faultline, tmp_path):
        library, code = link(tmp_path, "x86_64", "msvc", "/debug", "/export:leaf")
        data = library.read_bytes()
        self.guid = WindowsProgram(library, tmp_path / "frames.pdb").guid
        self.address = code[0] + 16
        self.files = {age: tmp_path / f"{age}.dll" for age in (1, 0x1A)}
        for age, path in self.files.items():
            old, new = (self.guid.bytes_le + struct.pack("<I", each) for each in (1, age))
            path.write_bytes(data.replace(old, new).replace(b"leaf\0", b"ag%02x\0" % age))

    def symbolicate(self, faultline, age, *options):
        image = {"type": "pe", "debug_id": f"{self.guid}-{age:x}", "code_file": "D:\\frames.dll"}
        event = {
            "platform": "native",
            "stacktrace": {"frames": [{"instruction_addr": hex(self.address)}]},
            "debug_meta": {"images": [image | {"image_addr": hex(BASE), "image_size": 1 << 20}]},
        }
        return faultline("symbolicate", "-", *options, stdin=json.dumps(event), status=None)

    def test_the_file_of_the_right_age_is_used(self, faultline):
        both = [word for path in self.files.values() for word in ("-s", path)]
        assert "ag01" in self.symbolicate(faultline, 1, *both).stdout
        assert "ag1a" in self.symbolicate(faultline, 0x1A, *both).stdout
        wrong = self.symbolicate(faultline, 2, "-s", self.files[1])
        assert "ag01" not in wrong.stdout
        assert "1.dll has that GUID but the age 1" in wrong.stderr

    def test_the_store_keeps_the_latest(self, faultline):
        faultline("symbols", "add", self.files[1])
        faultline("symbols", "add", self.files[0x1A])
        assert "a later build" in faultline("symbols", "add", self.files[1], status=1).stderr
        assert f"{str(self.guid).upper()}-1a" in faultline("symbols", "list").stdout
        assert "ag1a" in self.symbolicate(faultline, 0x1A).stdout
        assert "ag1a" not in self.symbolicate(faultline, 1).stdout
