"""Windows programs and their PDBs, some with records that only Microsoft's tools write."""

import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import test_pdb_edited as edits

from support.builder import Builder
from support.pdb_editor import (
    DBI,
    FIRST_MODULE,
    FPO,
    OMAP_FROM_SOURCE,
    ORIGINAL_SECTIONS,
    SECTIONS,
    Pdb,
    record,
    words,
)
from support.windows import TARGETS, build_windows

SMALLEST_BLOCK = 512


def move_code(pdb: Pdb) -> None:
    pdb.set_extra(ORIGINAL_SECTIONS, pdb.extra(SECTIONS))
    pdb.set_extra(OMAP_FROM_SOURCE, words(0x1000, 0x1010, 0x1008, 0x1000, 0x1018, 0))
    pdb.set_extra(FPO, words(0x1000, 8, 1, 0x1100_0002))


def separate_and_import_code(pdb: Pdb) -> None:
    symbols, tables = pdb.first_module()
    inlinee, imported = edits.first_inlinee(symbols), 0x8000_0000
    sites = (edits.site(each, [2, 1, 12, 2, 4]) + edits.END_SITE for each in (inlinee, imported))
    pdb.set_first_module(
        words(4)
        + edits.procedure(b"hot", 0, 8)
        + b"".join(sites)
        + record(edits.S_SEPCODE, words(0, 0, 8, 0, 32, 0, 0x10001)),
        edits.checksums_of(tables)
        + edits.table(edits.INLINEE_LINES, words(0, inlinee, 0, 70, imported, 0, 80))
        + edits.table(edits.IMPORTS, words(1, 1, 7))
        + edits.table(edits.EXPORTS, words(7, inlinee))
        + edits.sequence(0, 8, (0, 10))
        + edits.sequence(32, 8, (0, 20)),
    )


def contest_what_is_not_code(pdb: Pdb) -> None:
    """The second module gets a shard, in a plan that has no regions."""
    move_code(pdb)
    struct.pack_into("<I", pdb.extra(SECTIONS), 36, 0)
    dbi = pdb.streams[DBI]
    first = FIRST_MODULE + struct.unpack_from("<I", dbi, 24)[0] + 4
    dbi[first : first + 56] = b"".join(words(1, 0, 8, 0, module, 0, 0) for module in (0, 1))


def rewritten(path: Path, *changes: Callable[[Pdb], None]) -> bytes:
    pdb = Pdb(path)
    for change in changes:
        change(pdb)
    with TemporaryDirectory() as folder:
        return bytes(pdb.write(Path(folder, "pdb"), SMALLEST_BLOCK).read_bytes())


def windows(builder: Builder) -> Iterator[bytes]:
    for arch in TARGETS:
        program = build_windows(builder, arch)
        yield from (program.exe.read_bytes(), rewritten(program.pdb))
        if arch != "x86":
            yield build_windows(builder, arch, sources=("frames.c",)).exe.read_bytes()
    for change in (move_code, separate_and_import_code, contest_what_is_not_code):
        yield rewritten(build_windows(builder, "x86").pdb, change)


SEEDS = {"windows": windows}
