"""`make install`, and programs built against what it installs."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.builder import FIXTURES
from support.command import Faultline
from support.folders import BUILD, CHECKOUT
from support.sdk import Program, gnustep_flags, records_in
from support.server import Server
from support.tools import missing, run_tool, tool

EXAMPLES = CHECKOUT / "examples"
DSYM = EXAMPLES / "Shop.app.dSYM"
SDK_CLIENT = FIXTURES / "sdk/run/embeds.c"
GUARD_CLIENT = FIXTURES / "guard/slip.m"
CRASH_OFFSET = 16416

elf_only = pytest.mark.skipif(sys.platform == "darwin", reason="inspects ELF files")


def make_install(*variables: str) -> None:
    if not (BUILD / "faultline").is_file():
        missing(f"nothing is built in {BUILD}: run `make`")
    # --old-file: parallel workers must not rebuild in one folder.
    run_tool(tool("make"), "--old-file=all", "install", f"BUILD={BUILD}", *variables, cwd=CHECKOUT)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """An installation that has been moved, which nothing in it should mind."""
    folder = tmp_path_factory.mktemp("install")
    make_install(f"PREFIX={folder / 'first'}")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def libdir(prefix: Path) -> Path:
    (archive,) = prefix.rglob("libfaultline.a")
    return archive.parent


def pkg_config(libdir: Path, *arguments: str) -> list[str]:
    search = f"PKG_CONFIG_PATH={libdir / 'pkgconfig'}"
    return shlex.split(run_tool("env", search, tool("pkg-config"), *arguments))


def compile_client(output: Path, *flags: object) -> Path:
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    run_tool(tool("cc"), *strict, EXAMPLES / "lookup.c", *flags, "-o", output)
    return output


def check_client(client: Path, *, shared: bool) -> None:
    assert run_tool(client, DSYM, CRASH_OFFSET).splitlines() == [
        "subtotal (/Users/dev/Shop/Cart.m:4)",
        "-[Cart total] (/Users/dev/Shop/Cart.m:15)",
    ]
    assert bool(re.search(rb"libfaultline\.(so\.0|0\.dylib)\0", client.read_bytes())) == shared


def check_sdk_client(client: Path, prefix: Path, folder: Path) -> None:
    Program(client)(folder, status=-signal.SIGSEGV)
    (record,) = records_in(folder)
    faultline = Faultline(prefix / "bin/faultline", folder)
    assert "(embeds.c:" in faultline("symbolicate", "-s", client, record).stdout


def symbols(*nm_arguments: object) -> set[str]:
    lines = run_tool(tool("nm"), "--portability", *nm_arguments).splitlines()
    return {line.split()[0].partition("@")[0] for line in lines if not line.endswith(":")}


def test_destdir_stages_the_whole_installation(tmp_path: Path):
    make_install(f"DESTDIR={tmp_path / 'stage'}", f"PREFIX={tmp_path / 'final'}")
    staged = Path(f"{tmp_path / 'stage'}{tmp_path / 'final'}")
    for name in (
        "bin/faultline",
        "include/faultline/faultline.h",
        "libexec/faultline/atos",
        "share/bash-completion/completions/faultline",
        "share/faultline/faultline.service",
        "share/fish/vendor_completions.d/faultline.fish",
        "share/man/man1/faultline.1",
        "share/zsh/site-functions/_faultline",
    ):
        assert (staged / name).is_file()
    assert not (tmp_path / "final").exists()


def test_only_the_command_is_on_the_path(prefix: Path, libdir: Path):
    assert os.listdir(prefix / "bin") == ["faultline"]
    (version,) = pkg_config(libdir, "--modversion", "faultline")
    assert version in run_tool(prefix / "bin/faultline", "--version").split()


def test_the_installed_command_finds_the_server_even_through_a_link(prefix: Path, tmp_path: Path):
    (tmp_path / "link").symlink_to(prefix / "bin/faultline")
    with Server(Faultline(tmp_path / "link", tmp_path), tmp_path / "data") as server:
        dwarf = (DSYM / "Contents/Resources/DWARF/Shop").read_bytes()
        assert server.post("/api/v1/symbols", dwarf, token=server.token).json["symbols"]


def test_the_atos_link_is_atos(prefix: Path, tmp_path: Path):
    atos = Faultline(prefix / "libexec/faultline/atos", tmp_path)
    result = atos("-o", DSYM, "-l", "0x102f04000", "0x102f08124")
    assert result.stdout == "-[Checkout payTapped:] (in Shop) (Checkout.m:17)\n"


def test_the_symbolicatecrash_link_is_symbolicatecrash(prefix: Path, tmp_path: Path):
    symbolicatecrash = Faultline(prefix / "libexec/faultline/symbolicatecrash", tmp_path)
    assert "(Cart.m:15)" in symbolicatecrash(EXAMPLES / "Shop.crash", DSYM).stdout


def test_pkg_config_links_the_shared_library(libdir: Path, tmp_path: Path):
    flags = pkg_config(libdir, "--cflags", "--libs", "faultline")
    check_client(compile_client(tmp_path / "lookup", *flags, f"-Wl,-rpath,{libdir}"), shared=True)


def test_pkg_config_links_the_static_library(libdir: Path, tmp_path: Path):
    flags = pkg_config(libdir, "--cflags", "--libs", "faultline-static")
    check_client(compile_client(tmp_path / "lookup", *flags), shared=False)


def test_pkg_config_lists_the_static_dependencies(libdir: Path, tmp_path: Path):
    flags = pkg_config(libdir, "--static", "--cflags", "--libs", "faultline")
    flags[flags.index("-lfaultline")] = str(libdir / "libfaultline.a")
    check_client(compile_client(tmp_path / "lookup", *flags), shared=False)


def test_a_client_may_define_our_internal_names(libdir: Path, tmp_path: Path):
    names = ("fl_error_set", "cplus_demangle_v3_callback", "rust_demangle_callback", "xmalloc")
    (tmp_path / "clash.c").write_text("".join(f"int {name} = 1;\n" for name in names))
    flags = pkg_config(libdir, "--cflags", "--libs", "faultline-static")
    check_client(compile_client(tmp_path / "lookup", tmp_path / "clash.c", *flags), shared=False)


def test_find_package_gives_every_library(prefix: Path, tmp_path: Path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(client C)
        find_package(faultline 0.1 REQUIRED)
        foreach(library faultline faultline_static)
          add_executable(with_${{library}} "{EXAMPLES / "lookup.c"}")
          target_link_libraries(with_${{library}} faultline::${{library}})
        endforeach()
        foreach(library sdk sdk_static)
          add_executable(with_${{library}} "{SDK_CLIENT}")
          target_compile_options(with_${{library}} PRIVATE -g)
          target_link_libraries(with_${{library}} faultline::${{library}})
        endforeach()
    """)
    build = tmp_path / "build"
    run_tool(tool("cmake"), "-S", tmp_path, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run_tool(tool("cmake"), "--build", build)
    check_client(build / "with_faultline", shared=True)
    check_client(build / "with_faultline_static", shared=False)
    for library in ("sdk", "sdk_static"):
        check_sdk_client(build / f"with_{library}", prefix, tmp_path / library)


@elf_only
@pytest.mark.parametrize("module", ["faultline-sdk", "faultline-sdk-static"])
def test_pkg_config_links_the_sdk(prefix: Path, libdir: Path, tmp_path: Path, module: str):
    flags = [*pkg_config(libdir, "--cflags", "--libs", module), f"-Wl,-rpath,{libdir}"]
    run_tool(tool("cc"), "-g", SDK_CLIENT, *flags, "-o", tmp_path / "app")
    check_sdk_client(tmp_path / "app", prefix, tmp_path / "sdk")


def check_guarded(client: Path, folder: Path) -> None:
    result = Program(client)(status=0, env={"XDG_STATE_HOME": folder})
    assert result.stdout == "survived\n"
    assert "faultline: guard: " in result.stderr


@elf_only
@pytest.mark.parametrize("module", ["faultline-guard", "faultline-guard-static"])
def test_pkg_config_guards_an_unchanged_app(libdir: Path, tmp_path: Path, module: str):
    flags = [*pkg_config(libdir, "--libs", module), f"-Wl,-rpath,{libdir}"]
    objc = (*gnustep_flags("objc-flags"), *gnustep_flags("base-libs"))
    run_tool(tool("gcc"), "-Wl,--as-needed", GUARD_CLIENT, *flags, *objc, "-o", tmp_path / "app")
    check_guarded(tmp_path / "app", tmp_path)


@elf_only
def test_find_package_guards_an_unchanged_app(prefix: Path, tmp_path: Path):
    run_tool(tool("gcc"), "-c", *gnustep_flags("objc-flags"), GUARD_CLIENT, cwd=tmp_path)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.22)
        project(client C)
        find_package(faultline 0.1 REQUIRED)
        add_link_options(LINKER:--as-needed)
        foreach(library guard guard_static)
          add_executable(${library} slip.o)
          set_target_properties(${library} PROPERTIES LINKER_LANGUAGE C)
          target_link_libraries(${library} faultline::${library} gnustep-base objc)
        endforeach()
    """)
    build = tmp_path / "build"
    run_tool(tool("cmake"), "-S", tmp_path, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run_tool(tool("cmake"), "--build", build)
    for library in ("guard", "guard_static"):
        check_guarded(build / library, tmp_path)


@elf_only
def test_the_sdk_shows_no_internal_name_and_needs_only_the_c_library(libdir: Path):
    shared = libdir / "libfaultline-sdk.so"
    for names in (
        symbols("--dynamic", "--defined-only", shared),
        symbols("--extern-only", "--defined-only", libdir / "libfaultline-sdk.a"),
    ):
        assert "faultline_sdk_start" in names
        assert [name for name in names if name.startswith("fl_")] == []
    needed = re.findall(r"Shared library: \[([a-z]+)", run_tool(tool("readelf"), "-d", shared))
    assert {"libc"} <= set(needed) <= {"libc", "libdl", "libpthread", "ld"}


@elf_only
def test_the_installed_command_finds_the_injected_library(prefix: Path):
    script = "sh -c 'kill -ABRT $$'; true"
    command = [prefix / "bin/faultline", "run", "sh", "-c", script]
    assert b"Diagnosis:" in subprocess.run(command, capture_output=True, check=True).stderr


@elf_only
@pytest.mark.parametrize("is_shared", [True, False])
def test_an_app_links_the_reload_agent(libdir: Path, tmp_path: Path, is_shared: bool):
    source, app = tmp_path / "app.c", tmp_path / "app"
    source.write_text(
        "#include <faultline/reload.h>\nint main(void) { return !faultline_reload_start(0, 0); }\n"
    )
    flags = [*pkg_config(libdir, "--cflags", "--libs", "faultline-reload"), f"-Wl,-rpath,{libdir}"]
    if not is_shared:
        flags[flags.index("-lfaultline-reload")] = str(libdir / "libfaultline-reload.a")
    run_tool(tool("cc"), source, *flags, "-o", app)
    assert (b"libfaultline-reload.so.0\0" in app.read_bytes()) == is_shared
    run_tool("env", f"FAULTLINE_RELOAD_FOLDER={tmp_path / 'pairing'}", app)
    assert list(tmp_path.glob("pairing/*.app"))


@elf_only
def test_the_installed_command_finds_the_reload_agent(prefix: Path, tmp_path: Path):
    entry = f'[{{"directory": "{tmp_path}", "command": "cc -c a.c"}}]'
    (tmp_path / "compile_commands.json").write_text(entry)
    script = 'ls "$FAULTLINE_RELOAD_FOLDER"/$$.app'
    faultline = Faultline(prefix / "bin/faultline", tmp_path)
    assert ".app" in faultline("run", "--reload", "-p", tmp_path, "sh", "-c", script).stdout


@elf_only
def test_the_libraries_export_exactly_the_api(prefix: Path, libdir: Path):
    header = (prefix / "include/faultline/faultline.h").read_text()
    declared = set(re.findall(r"^FAULTLINE_API [^(]*?(\w+)\(", header, re.MULTILINE))
    assert "faultline_symbolicate" in declared
    assert symbols("--dynamic", "--defined-only", libdir / "libfaultline.so") == declared
    assert symbols("--extern-only", "--defined-only", libdir / "libfaultline.a") == declared


@elf_only
def test_the_library_cannot_print_or_exit(libdir: Path):
    forbidden = re.compile(
        r"(__)?v?[fd]?printf(_chk)?|f?puts|putchar|perror|v?(err|warn)x?|error|syslog"
        r"|stdout|stderr|_ZSt4c(out|err|log)"
        r"|_?exit|_Exit|quick_exit|abort|__assert_fail"
    )
    imported = symbols("--dynamic", "--undefined-only", libdir / "libfaultline.so")
    assert "malloc" in imported
    assert sorted(filter(forbidden.fullmatch, imported)) == []
