"""Stacks by unwind tables, against the return addresses that running programs noted."""

import shutil
from random import Random
from uuid import UUID

import pytest
from walked_programs import (
    BUILD_ID,
    FUNCTIONS,
    assert_walked,
    elf_program,
    frames_of,
    macho_program,
    symbolicated,
)

from support.minidump import Minidump, Module, Thread, pdb_codeview
from support.mutation import mutated
from support.tools import llvm_tool, run_tool

NO_FP = "-fomit-frame-pointer"
EH_FRAME = (NO_FP, "-fasynchronous-unwind-tables")
DEBUG_FRAME = (NO_FP, "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
EXIDX = (NO_FP, "-funwind-tables", "-g0")
ELF_BUILDS = {
    "x86 eh_frame": ("x86", *EH_FRAME),
    "x86 debug_frame": ("x86", *DEBUG_FRAME),
    "x86_64 eh_frame": ("x86_64", *EH_FRAME),
    "x86_64 packed debug_frame": ("x86_64", *DEBUG_FRAME, "-gz"),
    "x86_64 debug_frame in 64-bit DWARF": ("x86_64", *DEBUG_FRAME, "-gdwarf64"),
    "arm debug_frame": ("arm", *DEBUG_FRAME),
    "thumb debug_frame": ("arm", *DEBUG_FRAME, "-mthumb", "-gdwarf-2"),
    "arm exidx": ("arm", *EXIDX),
    "thumb exidx": ("arm", *EXIDX, "-mthumb"),
    "arm64 eh_frame": ("arm64", *EH_FRAME),
    "arm64 signed": ("arm64", *EH_FRAME, "-mbranch-protection=pac-ret"),
}


@pytest.fixture
def program(builder):
    return elf_program(builder, *ELF_BUILDS["x86_64 eh_frame"])


@pytest.mark.parametrize("build", ELF_BUILDS)
def test_elf_tables(faultline, builder, build):
    program = elf_program(builder, *ELF_BUILDS[build])
    answer = symbolicated(faultline, program.dump, "-s", program.image.binary)
    assert_walked(answer, program)
    assert [frame["function"] for frame in frames_of(answer)[:7]] == [*FUNCTIONS, "_start"]
    assert answer["modules"][0]["unwind_status"] == "found"


@pytest.mark.parametrize("arch", ["x86_64", "arm64"])
@pytest.mark.parametrize("flag", [NO_FP, "-fno-omit-frame-pointer"])
def test_compact_unwind(faultline, builder, arch, flag):
    program = macho_program(builder, arch, flag)
    answer = symbolicated(faultline, program.dump, "-s", program.image.binary)
    assert_walked(answer, program)
    assert [frame["function"] for frame in frames_of(answer)[:6]] == FUNCTIONS


@pytest.mark.parametrize("arch", ["x86", "arm64"])
def test_frame_pointers_need_no_file(faultline, builder, arch):
    program = elf_program(builder, arch, "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer")
    answer = symbolicated(faultline, program.dump)
    assert_walked(answer, program, "fp")
    assert answer["modules"][0]["unwind_status"] == "missing"


@pytest.fixture
def split(program, tmp_path):
    """The tables are in one file and the names in the other."""
    run_tool(llvm_tool("llvm-strip"), program.image.binary, "-o", tmp_path / "stripped")
    run_tool(
        llvm_tool("llvm-objcopy"), "--only-keep-debug", program.image.binary, tmp_path / "debug"
    )
    return tmp_path / "stripped", tmp_path / "debug"


def assert_walked_and_named(answer, program):
    assert_walked(answer, program)
    assert frames_of(answer)[2]["function"] == "large"


def test_every_file_of_an_image_counts(faultline, program, split):
    answer = symbolicated(faultline, program.dump, "-s", split[0], "-s", split[1])
    assert_walked_and_named(answer, program)


@pytest.mark.parametrize("batches", [[[0], [1]], [[1], [0]], [[0, 1]]])
def test_the_store_keeps_tables_in_any_order(faultline, program, split, batches):
    for batch in batches:
        faultline("symbols", "add", *(split[number] for number in batch))
    assert_walked_and_named(symbolicated(faultline, program.dump), program)
    assert len(faultline("symbols", "check").stdout.splitlines()) == 1


def test_the_store_joins_a_dsym_and_its_binary(faultline, builder):
    program = macho_program(builder, "x86_64", NO_FP)
    faultline("symbols", "add", program.image.binary)
    faultline("symbols", "add", program.image.dsym)
    assert_walked_and_named(symbolicated(faultline, program.dump), program)


@pytest.fixture
def xcode_dsym(corpus):
    return corpus / "matched/measure-xcode16-no-answer/DemoApp.app.dSYM"


def test_a_dsym_from_xcode_has_eh_frame(faultline, xcode_dsym):
    codeview = pdb_codeview(UUID("84de6e9c-8154-368f-b856-ae23058607be"), 0, "DemoApp")
    at_entry = {"pc": 0x105B58, "lr": 0x105C80, "sp": 0x8000}
    threads = [Thread(1, at_entry, 0x8000, bytes(16))]
    dump = Minidump("arm64", "ios", threads, [Module("DemoApp", 0x100000, 0x2C000, codeview)])
    caller = frames_of(symbolicated(faultline, dump.to_bytes(), "-s", xcode_dsym))[-1]
    assert (caller["instruction_addr"], caller["trust"]) == ("0x105c7c", "cfi")


def test_an_arm64_dsym_costs_no_further_file(faultline, xcode_dsym):
    faultline("symbols", "add", xcode_dsym)
    assert not list(faultline.store.glob("*/*/unwind"))
    faultline("symbols", "add", "--keep-originals", xcode_dsym)
    assert list(faultline.store.glob("*/*/unwind"))


def test_adding_again_mends_a_damaged_unwind_file(faultline, program):
    faultline("symbols", "add", program.image.binary)
    (unwind,) = faultline.store.glob("*/*/unwind")
    unwind.write_bytes(unwind.read_bytes()[:40])
    assert frames_of(symbolicated(faultline, program.dump))[1]["trust"] != "cfi"
    faultline("symbols", "add", program.image.binary)
    assert_walked(symbolicated(faultline, program.dump), program)


def test_a_store_gains_tables_from_its_own_originals(faultline, program, split):
    faultline("symbols", "add", "--keep-originals", *split)
    listed = faultline("symbols", "list").stdout
    (unwind,) = faultline.store.glob("*/*/unwind")
    contents = unwind.read_bytes()
    unwind.unlink()
    faultline("symbols", "add", faultline.store)
    assert unwind.read_bytes() == contents
    assert faultline("symbols", "list").stdout == listed


@pytest.fixture
def source(split, tmp_path):
    folder = tmp_path / "source" / BUILD_ID.hex()[:2]
    folder.mkdir(parents=True)
    shutil.copy(split[0], folder / BUILD_ID.hex()[2:])
    shutil.copy(split[1], folder / f"{BUILD_ID.hex()[2:]}.debug")
    return {"id": "ours", "type": "filesystem", "path": str(folder.parent)}


def post(server, dump):
    return server.post("/minidump", parts=[("upload_file_minidump", "crash.dmp", dump)]).json


def test_the_server_takes_tables_from_a_source(serve, program, source):
    server = serve(config={"sources": [source]})
    answer = post(server, program.dump)
    assert_walked_and_named(answer, program)


def test_a_dsyms_tables_do_not_keep_the_binary_away(faultline, builder, serve, tmp_path):
    program = macho_program(builder, "x86_64", NO_FP)
    name = program.image.uuid.hex
    binary = tmp_path / "source" / name[:2] / name[2:] / "executable"
    binary.parent.mkdir(parents=True)
    shutil.copy(program.image.binary, binary)
    source = {"id": "ours", "type": "filesystem", "path": str(tmp_path / "source")}
    server = serve(config={"sources": [source | {"layout": {"type": "unified"}}]})
    partial = program.image.binary.read_bytes().replace(b"__unwind_info", b"__unused_info")
    server.post("/api/v1/symbols", partial, token=server.token)
    assert_walked(post(server, program.dump), program)


def test_the_server_takes_tables_from_uploads(faultline, serve, program, split):
    server = serve()
    faultline("symbols", "upload", "--server", server.url, "--token", server.token, *split)
    answer = post(server, program.dump)
    assert_walked_and_named(answer, program)


@pytest.mark.parametrize("build", ["x86 debug_frame", "thumb exidx", "arm64 eh_frame", "compact"])
def test_damaged_tables_do_no_harm(faultline, builder, build):
    program = (
        macho_program(builder, "x86_64", NO_FP)
        if build == "compact"
        else elf_program(builder, *ELF_BUILDS[build])
    )
    faultline("symbols", "add", program.image.binary)
    (unwind,) = faultline.store.glob("*/*/unwind")
    sound = unwind.read_bytes()
    random = Random(build)
    for _ in range(15):
        unwind.write_bytes(mutated(sound, [range(16, len(sound))], random))
        assert frames_of(symbolicated(faultline, program.dump))[0]["function"] == "leaf"
