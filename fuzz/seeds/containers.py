"""Files that hold other files, or that are read together."""

import gzip
import io
import plistlib
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from dyld_cache_writer import LAYOUTS, CacheWriter, Library
from test_hidden_names import ORIGINAL_ID, hidden_app

from seeds.binaries import STOCK, parts
from support.builder import Builder
from support.macho_writer import MachO
from support.tools import run_tool, tool

# In the order in which the target takes them.
CACHE_SUFFIXES = ("", ".symbols", ".1", ".2", ".01", ".25.dylddata", ".dyldlinkedit")
SYMBOL_MAP = b"BCSymbolMap Version: 2.0\ntotal\nadd\n/src/cart.c\n_pay\n"
PLIST = plistlib.dumps({"DBGOriginalUUID": ORIGINAL_ID})
REPORT = b"Thread 0 Crashed:\n0 Shop 0x401234 0x400000 + 4660\n"
# A frame with one block that is stored as it is.
ZSTD = b"\x28\xb5\x2f\xfd\x20" + bytes([len(REPORT)]) + (len(REPORT) << 3 | 1).to_bytes(3, "little")


def companions(builder: Builder) -> Iterator[bytes]:
    libraries = [Library(f"/usr/lib/lib{name}.dylib", "_pay", ("_total",)) for name in "ab"]
    for layout in LAYOUTS.values():
        with TemporaryDirectory() as folder:
            main = CacheWriter(libraries, layout).write(Path(folder, "cache"))
            files = (Path(f"{main}{suffix}") for suffix in CACHE_SUFFIXES)
            yield parts(*(file.read_bytes() if file.exists() else b"" for file in files))
    app = builder.macho(STOCK, link_flags=["-dylib"])
    yield parts(app.dwarf.read_bytes(), app.binary.read_bytes())
    with TemporaryDirectory() as folder:
        hidden = hidden_app(Path(folder), "__hidden#3_").read_bytes()
        yield parts(hidden, b"", b"", SYMBOL_MAP, PLIST)
        for version, link in ((4, "-m"), (5, "-5m")):
            elf = builder.elf(STOCK, compiler="gcc", flags=[f"-gdwarf-{version}", "-O2"])
            copies = [shutil.copy(elf.binary, Path(folder, name)) for name in ("shop", "twin")]
            supplement = Path(folder, "common")
            run_tool(tool("dwz"), link, supplement, *copies)
            yield parts(Path(copies[0]).read_bytes(), b"", supplement.read_bytes())


def zipped(files: dict[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, contents in files.items():
            writer.writestr(name, contents)
    return archive.getvalue()


def archives(_: Builder) -> Iterator[bytes]:
    with TemporaryDirectory() as folder:
        hidden = hidden_app(Path(folder), "__hidden#3_").read_bytes()
    logs = "Shop.xccrashpoint/Filters/all/Logs"
    folders = (
        {f"{logs}/a.crash": REPORT, f"{logs}/LocallySymbolicated/a.crash": REPORT, ".hidden": b""},
        {"inner.zip": zipped({"a.ips": b"{}", "Shop.sym": b"MODULE Linux x86 00 shop\n"})},
        {
            "App.dSYM/Contents/Resources/DWARF/App": hidden,
            f"App.dSYM/Contents/Resources/{str(MachO.uuid).upper()}.plist": PLIST,
            f"BCSymbolMaps/{ORIGINAL_ID}.bcsymbolmap": SYMBOL_MAP,
        },
        {
            "mapping.txt": b"shop.Cart -> a:\n    1:1:void pay():7:7 -> b\n",
            "shop.js": b"pay()\n//# sourceMappingURL=shop.js.map\n",
            "shop.js.map": b'{"version":3,"sources":["a.js"],"mappings":"AAAA"}',
        },
    )
    for files in folders:
        yield zipped(files)
        yield parts(*(part for name, file in files.items() for part in (name.encode(), file)))
    yield from (gzip.compress(REPORT, mtime=0) * 2, zlib.compress(REPORT), ZSTD + REPORT)


SEEDS = {maker.__name__: maker for maker in (companions, archives)}
