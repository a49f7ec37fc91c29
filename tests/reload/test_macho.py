"""Patches for cross-built Apple apps: linked, inspected, and run by a loader of the tests' own."""

import json
import platform
import re
import shutil
import struct
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.builder import FIXTURES
from support.darwin_agent import DarwinAgent
from support.macho_loader import Loader, symbols_of
from support.reload import Project, Reloading
from support.reload_peer import APPLY, DESCRIBE, read_secret
from support.tools import llvm_tool, run_tool, tool

APP_ADDRESS, PATCH_ADDRESS = 0x20_1234_4000, 0x30_0000_0000  # too far apart for any one instruction
TARGETS = {"arm64": "arm64-apple-ios13", "x86_64": "x86_64-apple-ios13-simulator"}
LIBSYSTEM = """--- !tapi-tbd
tbd-version: 4
targets: [ arm64-ios, x86_64-ios-simulator, arm64-macos ]
install-name: '/usr/lib/libSystem.B.dylib'
exports:
  - targets: [ arm64-ios, x86_64-ios-simulator, arm64-macos ]
    symbols: [ dyld_stub_binder, _puts, __tlv_bootstrap, __objc_empty_cache, _objc_msgSend ]
...
"""


class App(Project):
    """Shop.app, with tax.c and discount.c in a static library whose symbols are hidden."""

    def __init__(self, folder: Path, faultline, arch="arm64", files=None, flags=(), split=False):
        super().__init__(folder, "apple", {"sdk/usr/lib/libSystem.tbd": LIBSYSTEM, **(files or {})})
        self.faultline = faultline
        self.bundle = self.build_folder / "Shop.app"
        self.bundle.mkdir()
        self.executable = self.code = self.bundle / "Shop"
        clang = llvm_tool("clang")
        target = ("-target", TARGETS.get(arch, arch), "-isysroot", folder / "sdk")
        flags = (*target, "-fno-stack-protector", *flags)
        members = self.compile(clang, "tax.c", "discount.c", flags=(*flags, "-fvisibility=hidden"))
        library = self.build_folder / "libtax.a"
        run_tool(llvm_tool("llvm-ar"), "--format=darwin", "rcs", library, *members)
        inputs = [*self.compile(clang, "main.c", "cart.c", *(files or {}), flags=flags), library]
        link = (clang, *target, "-fuse-ld=lld", "-nostdlib", "-lSystem", "-Wl,-adhoc_codesign")
        if split:
            self.code = self.bundle / "Shop.debug.dylib"
            name = "-Wl,-install_name,@rpath/Shop.debug.dylib"
            run_tool(*link, "-shared", name, *inputs, "-o", self.code)
            self.write("launcher.c", "int report(void); int main(void) { return report(); }")
            inputs = [*self.compile(clang, "launcher.c", flags=flags), self.code]
        run_tool(*link, *inputs, "-o", self.executable)
        self.library = folder / "patch.dylib"

    def patch(self, *sources: str, status: int = 0, build: Path | None = None):
        paths = [self.folder / source for source in sources]
        options = ("-p", build or self.build_folder, "-o", self.library)
        return self.faultline("patch", *options, self.bundle, *paths, status=status)

    def dump(self, *options: str) -> str:
        return run_tool(llvm_tool("llvm-objdump"), "--macho", *options, self.library)


@pytest.fixture(scope="session")
def runners(builder):
    def runner(arch: str) -> list[object]:
        linux_arch = arch.replace("arm64", "aarch64")
        compiler = tool(f"{linux_arch}-linux-gnu-gcc")
        command = (compiler, "-static", FIXTURES / "reload/macho_runner.c", "-o", "runner")
        program = builder.cached(command, lambda folder: run_tool(*command, cwd=folder)) / "runner"
        return (
            [program] if platform.machine() == linux_arch else [tool(f"qemu-{linux_arch}"), program]
        )

    return runner


@pytest.mark.parametrize("split", [False, True], ids=["executable", "debug dylib"])
def test_arm64_code_shares_the_apps_state_from_any_distance(faultline, tmp_path, runners, split):
    app = App(tmp_path, faultline, split=split)
    app.replace(
        "cart.c", "total += 10;", "total += 20; next_order(); orders += tax_of(0) + tax_calls;"
    )
    app.replace("cart.c", "static int total", "static int fresh = 5;\nstatic int total")
    app.replace("cart.c", "basket.count++;", "basket.count += 1 + (fresh++ == 6);")
    app.patch("cart.c")

    loader = Loader(runners("arm64"))
    old = loader.load(app.code, APP_ADDRESS)
    new = loader.load(app.library, PATCH_ADDRESS)
    calls = (old["_tax_of"], old["_checkout"], new["_checkout"], new["_checkout"], old["_checkout"])
    assert loader.run(*calls, old["_report"]) == [1, 1110403, 2130506, 3150712, 4160824, 527000]
    first, second = loader.run(old["_cart_key"], new["_cart_key"])
    assert first == second
    assert "LC_CODE_SIGNATURE" in app.dump("--private-headers")
    assert not symbols_of(app.library, "-g")


@pytest.mark.parametrize("arch", TARGETS)
def test_a_library_member_that_the_app_lacks_uses_those_it_has(faultline, tmp_path, runners, arch):
    app = App(tmp_path, faultline, arch)
    app.write(
        "offer.c",
        "int discount(void); extern int tax_calls;\n"
        "int offer(void) { int sum = discount(); return sum * 10 + tax_calls; }",
    )
    app.patch("offer.c")

    loader = Loader(runners(arch))
    old = loader.load(app.code, APP_ADDRESS)
    new = loader.load(app.library, PATCH_ADDRESS)
    assert "_tax_of" not in new
    assert loader.run(old["_tax_of"], new["_offer"], old["_tax_of"]) == [1, 5022, 3]


def test_x86_64_says_when_the_library_needs_the_agent(faultline, tmp_path):
    app = App(tmp_path, faultline, "x86_64")
    assert re.search(r"\d+ references hold distances to the app", app.patch("cart.c").stderr)


def test_unresolved_names_are_listed_and_the_systems_are_imported(faultline, tmp_path):
    app = App(tmp_path, faultline)
    app.replace(
        "cart.c", "int next_order(void);", "int puts(const char *), lost(void), gone(void);"
    )
    app.replace("cart.c", "(void)price;", 'puts("a"); lost(); gone();')
    said = app.patch("cart.c", status=1).stderr
    assert "lost" in said and "gone" in said and "puts" not in said
    assert not app.library.exists()
    app.replace("cart.c", "lost(); gone();", "")
    app.patch("cart.c")
    assert re.search(r"libSystem +_puts", app.dump("--lazy-bind"))


def test_variables_are_never_bound_by_guess(faultline, tmp_path):
    app = App(tmp_path, faultline)
    app.replace(
        "cart.c", "    static int calls;", "{ static int calls; calls++; } static int calls;"
    )
    assert "shares its name with another static" in app.patch("cart.c", status=1).stderr
    shutil.copy(FIXTURES / "reload/apple/cart.c", tmp_path)
    run_tool(llvm_tool("llvm-strip"), "-x", app.executable)
    assert "do not strip it" in app.patch("cart.c", status=1).stderr


OBJC = """
__attribute__((objc_root_class)) @interface Base { Class isa; } + (id)make; @end
@implementation Base + (id)make { return 0; } @end
@interface Cart : Base { int count; } @end
@implementation Cart + (void)load {} - (int)count { return count + ([Cart make] != 0); } @end
"""
CXX = """
struct Shape { virtual int sides(); };
int Shape::sides() { return 3; }
int seed() { return 4; }
int first = seed();
thread_local int depth;
int enter() { Shape shape; return ++depth + shape.sides(); }
"""


def test_a_new_ivar_must_be_left_to_synthesized_accessors(faultline, tmp_path):
    app = App(tmp_path, faultline, "arm64", {"Cart.m": OBJC})

    def patch(members: str, methods: str = "", status: int = 0) -> str:
        source = OBJC.replace("int count; }", f"int count; {members}")
        source = source.replace("+ (void)load {}", f"+ (void)load {{}} {methods}")
        app.write(
            "Cart.m", source + "@implementation Base (B) - (int)b:(int)_tip { return _tip; } @end"
        )
        return app.patch("Cart.m", status=status).stderr

    tip = "} @property(nonatomic, getter=gift) int tip __attribute__((deprecated));"
    patch(tip + "@property(nonatomic) void (*_Nullable done)(void (*then)(int));")
    assert "new ivar tip; make it a property" in patch("int tip; }", status=1)
    for use in (
        "- (int)twice { return 2 * _tip; }",
        "static int tip_of(Cart *cart) { return cart->_tip; }",
        "- (int)gift __attribute__((cold)); { return 1; }",
    ):
        assert "new ivar _tip; reach it only through" in patch(tip, use, status=1)


def test_an_ivar_may_move_unless_its_offset_is_in_the_code(faultline, tmp_path):
    bases = (
        "__attribute__((objc_root_class)) @interface NSObject { Class isa; } @end\n"
        "@interface View : NSObject @end\n"
    )
    shape = "@interface {0} : {1} @property long total; /**/ @end @implementation {0} @end"
    files = {
        "Bases.m": bases + "@implementation NSObject @end @implementation View @end",
        "Model.m": bases + shape.format("Model", "NSObject"),
        "Screen.m": bases + shape.format("Screen", "View"),
    }
    app = App(tmp_path, faultline, "arm64", files)
    for name in ("Model.m", "Screen.m"):
        app.replace(name, "/**/", "@property char flag;")
    app.patch("Screen.m")
    assert "class Model: ivar _total has moved" in app.patch("Model.m", status=1).stderr
    app.replace("Model.m", "char flag", "long flag")
    app.patch("Model.m")


@pytest.mark.parametrize("arch", TARGETS)
def test_classes_and_constructors_are_not_loaded_twice(faultline, tmp_path, arch):
    flags = ("-fno-rtti", "-fno-exceptions")
    app = App(tmp_path, faultline, arch, {"Cart.m": OBJC, "shape.cpp": CXX}, flags)
    app.patch("Cart.m", "shape.cpp")

    sections = app.dump("--section-headers")
    assert "__fl_classlist" in sections
    assert not re.search("__objc_(nl)?cl(as)?slist|__mod_init_func|__init_offsets", sections)
    old = symbols_of(app.executable)
    names = {at - old["__mh_execute_header"]: name for name, at in old.items()}
    binds = re.findall(r"(__\w+) +0x\w+ +pointer +(\d+) .* __mh_execute_header", app.dump("--bind"))
    bound = {(section, names.get(int(addend))) for section, addend in binds}
    assert ("__objc_classrefs", "_OBJC_CLASS_$_Cart") in bound
    assert ("__objc_data", "_OBJC_CLASS_$_Base") in bound
    assert ("__fl_slots", "_depth") in bound
    assert ("__fl_classlist", "_OBJC_CLASS_$_Cart") not in bound
    assert ("__objc_data", "_OBJC_METACLASS_$_Cart") not in bound


SWIFT = """
public struct Word { var value: Builtin.Int64 }
protocol Priced { func price() -> Word }
struct Item: Priced { var word: Word; func price() -> Word { return word } }
"""


def test_swift_registers_only_new_types_and_refuses_new_layouts(faultline, tmp_path):
    app = App(tmp_path, faultline)
    app.write("shop.swift", SWIFT)
    tool("swiftc")
    command = f"swiftc -frontend -c -g -target {TARGETS['arm64']} -parse-stdlib -parse-as-library"
    words = [*command.split(), "-module-name", "Shop", "-primary-file", "shop.swift", "-o", "s.o"]
    run_tool(*words, cwd=tmp_path)
    entry = {"directory": str(tmp_path), "file": "shop.swift", "arguments": words}
    app.write("build/compile_commands.json", json.dumps([entry]))
    # Swift's own lld refuses to link for iOS.
    linker = Path(llvm_tool("ld64.lld")).resolve().with_name("ld64.lld")
    faultline.env["PATH"] = f"{linker.parent}:{faultline.env['PATH']}"
    options = "-arch arm64 -platform_version ios 13 13 -undefined dynamic_lookup -dylib"
    run_tool(linker, *options.split(), "s.o", "-o", app.executable, cwd=tmp_path)

    app.write("shop.swift", SWIFT + SWIFT.splitlines()[-1].replace("Item", "Gift"))
    app.patch("shop.swift")
    sizes = dict(re.findall(r"(__swift5_\w+) +(\w+)", app.dump("--section-headers")))
    assert [int(sizes[f"__swift5_{name}"], 16) for name in ("types", "proto", "protos")] == [
        4,
        4,
        0,
    ]
    app.replace("shop.swift", "var word: Word;", "var word: Word; var tax: Word;")
    assert "stored property tax was added" in app.patch("shop.swift", status=1).stderr


@contextmanager
def running(app, runners, arch, can_write_code=True):
    """Gives the stand-in agent, and a function that edits a file and waits for its reload."""
    agent = DarwinAgent(Loader(runners(arch)), app.code, arch, APP_ADDRESS, can_write_code)
    arguments = ("reload", "-p", app.build_folder, "--port", agent.port, app.bundle)
    env = {"FAULTLINE_RELOAD_FOLDER": app.folder / "pairing"}
    with Reloading(app.faultline, app, *arguments, env=env) as session:
        session.messages.until("watching the sources")
        agent.accept(read_secret(app.folder / "pairing"))
        session.wait_until_ready()

        def edit(name, old, new, is_sent=True):
            app.replace(name, old, new)
            agent.serve_until(APPLY if is_sent else DESCRIBE)
            return session.outcome(reloads=is_sent)

        with agent:
            yield agent, edit


SHAPES = """
struct Shape { virtual int sides(); };
int Shape::sides() { return 3; }
Shape shape, *some = &shape;
extern "C" int next_order();
int first = next_order();
extern "C" int count_sides() { return some->sides(); }
"""


@pytest.mark.parametrize("arch", TARGETS)
def test_a_running_app_keeps_its_state_over_reloads(faultline, tmp_path, runners, arch):
    app = App(tmp_path, faultline, arch, {"shape.cpp": SHAPES}, ["-fno-rtti"])
    with running(app, runners, arch) as (agent, edit):
        assert agent.call("checkout") == [1110403]
        edit("cart.c", "total += 10;", "static int fresh = 20; total += fresh++;")
        assert agent.call("checkout") == [2130506]
        edit("cart.c", "basket.count++;", "basket.count += 2;")
        assert agent.call("checkout") == [3151712]
        address = hex(symbols_of(agent.library)["_checkout"])
        assert "(cart.c:" in faultline("atos", "-o", agent.library, address).stdout

        added = "int second = next_order();\nint Shape::sides() { return second; }"
        edit(
            "shape.cpp", "int Shape::sides() { return 3; }", f'extern "C" int next_order();{added}'
        )
        edit("shape.cpp", "return second;", "return second + 100;")
        assert agent.call("count_sides", "report") == [141, 417000]


def test_a_device_reloads_virtual_calls_and_is_told_of_the_rest(faultline, tmp_path, runners):
    app = App(tmp_path, faultline, "arm64", {"shape.cpp": SHAPES}, ["-fno-rtti"])
    with running(app, runners, "arm64", can_write_code=False) as (agent, edit):
        for old, new in ((3, 4), (4, 5)):
            said = edit("shape.cpp", f"return {old};", f"return {new};")
            assert agent.call("count_sides") == [new]
        assert "still run the old count_sides" in said and "Shape::sides" not in said


CLOSURES = """
void *_NSConcreteGlobalBlock[4], *_NSConcreteStackBlock[4];
static int (^only)(void), (^first)(void), (^second)(void);
static int (*lambda)();
static void keep_only() { only = ^{ return 1; }; }
static void keep_pair() { first = ^{ return +*"a"; }; second = ^{ return +*(const char *)"x"; }; }
static void keep_lambda() { lambda = [] { return 5; }; }
extern "C" {
int keep() { keep_only(); keep_pair(); keep_lambda(); return 0; }
int call_only() { return only(); }
int call_second() { return second(); }
int call_lambda() { return lambda(); }
void _Block_object_assign() {}
void _Block_object_dispose() {}
void share(int (^a)(void)) { (void)^{ return a(); }; (void)^{ return a() + 11; }; }
int capture(int a, long b) { return ^{ return a + 0; }(); }
}
"""


@pytest.mark.parametrize("arch", TARGETS)
def test_stored_closures_get_new_code_or_are_listed(faultline, tmp_path, runners, arch):
    app = App(tmp_path, faultline, arch, {"kept.cpp": CLOSURES}, ["-fblocks", "-fno-exceptions"])
    with running(app, runners, arch) as (agent, edit):
        agent.call("keep")
        assert "still run" not in edit("kept.cpp", "return 1;", 'return *(const char *)"2" - 48;')
        assert agent.call("call_only") == [2]

        said = edit("kept.cpp", '"x"', '"y"')
        assert said.count("still run the old") == 1 and "keep_pair" in said
        assert agent.call("call_second", "keep", "call_second") == [ord("x"), 0, ord("y")]

        assert "keep_only" in edit("kept.cpp", "{ only =", "{ first = ^{ return 7; }; only =")
        assert agent.call("call_only") == [2]

        assert "still run" not in edit("kept.cpp", "return 5;", "return 6;")
        assert agent.call("call_lambda") == [6]

        # The new string changes the number that ends the second block's name.
        old = "a(); }; (void)^{ return a() + 11;"
        new = '*(const char *)"z" + a(); }; (void)^{ return a() + 12;'
        assert "__share_block_invoke." in edit("kept.cpp", old, new)

        assert "`b` was added" in edit("kept.cpp", "a + 0", "(int)b", is_sent=False)


def test_a_device_is_told_of_edited_closures(faultline, tmp_path, runners):
    app = App(tmp_path, faultline, "arm64", {"kept.cpp": CLOSURES}, ["-fblocks", "-fno-exceptions"])
    with running(app, runners, "arm64", can_write_code=False) as (_, edit):
        for old, owner in (("return 1;", "keep_only"), ("return 5;", "keep_lambda")):
            (listed,) = re.findall("closures that exist.*", edit("kept.cpp", old, "return 9;"))
            assert owner in listed


def test_optimised_code_reloads_unless_it_has_static_variables(faultline, tmp_path, runners):
    files = {
        "sum.c": "int sum; static int step(void) { return 1; } int add() { return sum += step(); }"
    }
    app = App(tmp_path, faultline, "arm64", files, ["-O2"])
    assert "is optimised, so the app may store" in app.patch("cart.c", status=1).stderr
    with running(app, runners, "arm64") as (agent, edit):
        assert agent.call("add") == [1]
        edit("sum.c", "return 1;", "return 10;")
        assert agent.call("add") == [11]


def test_what_cannot_be_patched_is_refused_with_the_cause(faultline, tmp_path):
    app = App(tmp_path, faultline, split=True)
    assert "cannot change both" in app.patch("cart.c", "launcher.c", status=1).stderr
    (entry,) = (entry for entry in app.commands if entry["file"].endswith("cart.c"))
    for flags, cause in ((["-target", "arm64e-apple-ios14"], "arm64e"), (["-flto"], "-flto")):
        changed = entry | {"arguments": entry["arguments"] + flags}
        app.write("build/compile_commands.json", json.dumps([changed]))
        assert cause in app.patch("cart.c", status=1).stderr


CODESIGN = """#!/usr/bin/env python3
import sys
from pathlib import Path
Path(sys.argv[0]).with_name("arguments").write_text(" ".join(sys.argv[1:-1]))
identity = sys.argv[sys.argv.index("--sign") + 1]
signed = Path(sys.argv[0]).with_name(identity)
if not signed.exists():
    sys.exit(f"{identity}: no identity found")
library = Path(sys.argv[-1])
data = library.read_bytes()
at = data.rindex(bytes.fromhex("fade0cc0"))
library.write_bytes(data[:at] + signed.read_bytes().ljust(len(data) - at, b"\\0"))
"""


def signature(team: str, entitlements: str = "", flags: int = 0) -> bytes:
    """An embedded signature with no hashes: a code directory with a team, and entitlements."""
    name = team.encode() + b"\0"
    directory = struct.pack(">4I32xI", 0xFADE0C02, 52 + len(name), 0x20200, flags, 52) + name
    plist = struct.pack(">2I", 0xFADE7171, 8 + len(entitlements)) + entitlements.encode()
    size = 28 + len(directory) + len(plist)
    return (
        struct.pack(">7I", 0xFADE0CC0, size, 2, 0, 28, 5, 28 + len(directory)) + directory + plist
    )


def test_a_patch_is_signed_as_the_app_was_and_faults_are_explained(faultline, tmp_path):
    app = App(tmp_path, faultline)
    unsigned = app.code.read_bytes()
    at = unsigned.rindex(bytes.fromhex("fade0cc0"))
    app.write("keys/codesign", CODESIGN)
    codesign = tmp_path / "keys/codesign"
    codesign.chmod(0o755)
    (tmp_path / "keys/OURS").write_bytes(signature("TEAM1"))
    (tmp_path / "keys/THEIRS").write_bytes(signature("TEAM2"))

    def attempt(identity: str, status: int, debuggable: str = "true") -> str:
        own = signature("TEAM1", f"<key>get-task-allow</key>\n\t<{debuggable}/>")
        app.code.write_bytes(unsigned[:at] + own.ljust(len(unsigned) - at, b"\0"))
        (entry,) = (entry for entry in app.commands if entry["file"].endswith("cart.c"))
        log = tmp_path / f"{identity}.log"
        log.write_text(
            f"CompileC cart.o {entry['file']} normal arm64 c\n    cd {tmp_path}\n"
            f"    {' '.join(entry['arguments'])}\n\nCodeSign {app.bundle}\n    cd {tmp_path}\n"
            f"    {codesign} --force --sign {identity} --entitlements Shop.xcent {app.bundle}\n"
        )
        return app.patch("cart.c", status=status, build=log).stderr

    attempt("OURS", 0)
    assert b"TEAM1" in app.library.read_bytes()
    assert (tmp_path / "keys/arguments").read_text() == "--force --timestamp=none --sign OURS"
    assert "signed by team TEAM1, but the build's identity is of team TEAM2" in attempt("THEIRS", 1)
    assert "LOST: no identity found" in attempt("LOST", 1)
    assert "names no signing identity" in attempt("-", 1)
    assert "signed for distribution" in attempt("OURS", 1, debuggable="false")


@pytest.mark.parametrize("count", range(3))
def test_the_hardened_runtime_needs_two_entitlements(faultline, tmp_path, runners, count):
    needed = ["disable-executable-page-protection", "disable-library-validation"]
    app = App(tmp_path, faultline, "arm64-apple-macos11")
    unsigned = app.code.read_bytes()
    at = unsigned.rindex(bytes.fromhex("fade0cc0"))
    granted = "".join(f"<key>com.apple.security.cs.{name}</key><true/>" for name in needed[:count])
    hardened = signature("", granted, flags=0x10000)
    app.code.write_bytes(unsigned[:at] + hardened.ljust(len(unsigned) - at, b"\0"))
    with running(app, runners, "arm64") as (_, edit):
        said = edit("cart.c", "total += 10;", "total += 20;", is_sent=count == 2)
    assert [*needed, "faultline: reloaded"][count] in said
