"""PDB files give the answers of llvm-symbolizer, of symbolic and of their Breakpad twins."""

import re
from collections import Counter

import pytest
from symbolic.debuginfo import Archive

from support.lookup import as_lines, atos, look_up
from support.tools import llvm_tool, run_tool
from support.windows import build_windows

STEPPING_MARKS = (0xFEEFEE, 0xF00F00)
TWINS = {
    "pdb/crash.pdb": "minidump/sentry-windows/crash.sym",
    "pdb/CrashWithException.pdb": "pdb/CrashWithException.pdb.sym",
}


def without_parameters(name):
    return name.partition("(")[0]


def llvm_answers(program, addresses):
    options = (f"--obj={program.exe}", "--relative-address", "--no-demangle")
    output = run_tool(llvm_tool("llvm-symbolizer"), *options, stdin=as_lines(addresses))
    for answer in output.split("\n\n")[:-1]:
        lines = answer.split("\n")
        places = (place.rsplit(":", 2) for place in lines[1::2])
        yield [(n, p, int(line)) for n, (p, line, _) in zip(lines[::2], places, strict=True)]


def addresses_with_several_lines(program):
    listing = run_tool(llvm_tool("llvm-pdbutil"), "dump", "-l", program.pdb)
    counts = Counter(re.findall(r"\d ([0-9A-F]{8})\b", listing))
    return {0x1000 + int(offset, 16) for offset, count in counts.items() if count > 1}


def symbolic_answers(path, addresses):
    [debug_object] = Archive.open(str(path)).iter_objects()
    cache = debug_object.make_symcache()
    return [[(at.symbol, at.full_path or "", at.line) for at in cache.lookup(a)] for a in addresses]


def is_like_symbolic(ours, theirs):
    """Functions with C's linkage have no parameters here."""
    return len(ours) == len(theirs) and all(
        our[1:] == their[1:] and our.name in (their[0], without_parameters(their[0]))
        for our, their in zip(ours, theirs, strict=True)
    )


@pytest.mark.parametrize(
    ("arch", "flag"), [("x86", "-O2"), ("x86_64", "-O2"), ("arm64", "-Os"), ("x86_64", "-O0")]
)
def test_every_address_agrees_with_llvm_and_symbolic(faultline, builder, arch, flag):
    program = build_windows(builder, arch, flag)
    code, shared = program.code, addresses_with_several_lines(program)
    answers = look_up(faultline, program.pdb, code)
    peers = zip(llvm_answers(program, code), symbolic_answers(program.pdb, code), strict=True)
    for address, ours, (llvm, symbolic) in zip(code, answers, peers, strict=True):
        if not ours[0].name:
            assert not llvm[0][2], hex(address)
            continue
        assert is_like_symbolic(ours, symbolic), hex(address)
        # Where lines share an address, LLVM gives the first of them, which has no code.
        if address not in shared:
            assert [level[1:] for level in ours] == [level[1:] for level in llvm], hex(address)
        for our, their in zip(ours, llvm, strict=True):
            assert without_parameters(our.name).split("::")[-1] in their[0], hex(address)
    assert max(map(len, answers)) == 4


def test_names_have_their_scopes_and_parameters(faultline, builder):
    program = build_windows(builder, "x86_64", "-O2")
    names = {level.name for chain in atos(faultline, program.pdb, program.code) for level in chain}
    assert names >= {
        "main",
        "settle",
        "count_up",
        "record_twice",
        "round_off(wchar_t const*, const double)",
        "bank::Account<int>::peek(bank::Currency) const",
        "bank::Account<int>::pay(bank::Account<int> const&, int&&)",
        "bank::visit(int (*)(bank::Cell const*, bool), bank::Cell[2][3]&, long[4]*)",
        "bank::call(bank::Account<int>* const, int (bank::Account<int>::*)(bank::Currency))",
    }


@pytest.mark.parametrize("arch", ["x86", "x86_64"])
def test_public_symbols_name_code_that_has_no_debug_information(faultline, builder, arch):
    program = build_windows(builder, arch, "-g0")
    answers = look_up(faultline, program.pdb, program.code)
    assert {chain[0].name for chain in answers} >= {"main", "audit", "hurry", "spread", "settle"}
    assert not any(chain[0].line for chain in answers)


def read_twin(path):
    """The name of each function by its start, and the place of each address."""
    files, names, places = {}, {}, {}
    for line in path.read_text().splitlines():
        kind, *fields = line.split(" ", 4)
        if kind == "FILE":
            files[fields[0]] = line.split(" ", 2)[2]
        elif kind in ("FUNC", "PUBLIC") and fields[0] != "m":  # folded code has many names
            names[int(fields[0], 16)] = fields[-1]
        elif re.fullmatch("[0-9a-f]+", kind) and int(fields[1]) not in STEPPING_MARKS:
            start, size = int(kind, 16), int(fields[0], 16)
            place = (files[fields[2]].lower(), int(fields[1]))
            places |= dict.fromkeys(range(start, start + size), place)
    return names, places


@pytest.mark.parametrize("sample", TWINS)
def test_msvc_s_files_agree_with_their_breakpad_twins(faultline, corpus, sample):
    names, places = read_twin(corpus / TWINS[sample])
    assert len(names) > 50
    assert len(places) > 2000
    for address, chain in zip(places, look_up(faultline, corpus / sample, places), strict=True):
        assert (chain[-1].path.lower(), chain[-1].line) == places[address], hex(address)
    for address, chain in zip(names, atos(faultline, corpus / sample, names), strict=True):
        ours, theirs = (without_parameters(n).lstrip("_") for n in (chain[-1].name, names[address]))
        assert ours
        assert theirs.endswith(ours), hex(address)


def test_msvc_s_inlined_calls_agree_with_symbolic(faultline, corpus):
    path, code = corpus / "pdb/crash.pdb", range(0x1000, 0x3200)
    depths = Counter()
    answers = zip(code, atos(faultline, path, code), symbolic_answers(path, code), strict=True)
    for address, ours, theirs in answers:
        # symbolic leaves out the calls in a function that has no lines of its own.
        if theirs and theirs[0][2]:
            assert is_like_symbolic(ours, theirs), hex(address)
            depths[len(ours)] += 1
    assert min(depths[depth] for depth in range(1, 6)) > 50


def test_the_store_takes_a_pdb_under_its_guid(faultline, builder):
    program = build_windows(builder, "x86", "-O2")
    summary = run_tool(llvm_tool("llvm-pdbutil"), "dump", "-summary", program.pdb)
    [guid] = re.findall(r"GUID: \{(.*)\}", summary)
    faultline("symbols", "add", program.pdb.parent)
    listed = faultline("symbols", "list").stdout
    assert guid.lower() in listed.lower()
    assert "ledger.pdb" in listed
