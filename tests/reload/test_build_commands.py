"""Finding compile commands in databases, packages and records, and rewriting them."""

import json
import shlex
import subprocess

import pytest

from support.compile_commands import commands, names, write_files
from support.tools import llvm_tool, run_tool, tool

SOURCES = {
    "src/main.c": '#include "a b.h"\nint main(void) { return VALUE; }\n',
    "src/other.c": "#include <deep.h>\nint other(void) { return DEEP; }\n",
    "src/alone.c": "int alone(void) { return 0; }\n",
    "src/a b.h": "#include <deep.h>\n#define VALUE DEEP\n",
    "include/deep.h": "#define DEEP 0\n",
}
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.22)
project(app C)
add_executable(app src/main.c src/other.c src/alone.c)
target_include_directories(app PRIVATE include)
"""


@pytest.fixture
def project(tmp_path):
    return write_files(tmp_path / "my prøject", SOURCES)


def write_database(project, *entries, encoding="utf-8"):
    text = json.dumps([{"directory": str(project), **entry} for entry in entries], indent=1)
    (project / "compile_commands.json").write_text(text, encoding=encoding, newline="\r\n")


def build_with_cmake(project, generator, extra=""):
    # Hides the include from a reader of the text, so that only the build's own records tell.
    hidden = "#define NAME <deep.h>\n#include NAME\nint other(void) { return DEEP; }\n"
    write_files(project, {"CMakeLists.txt": CMAKE_LISTS + extra, "src/other.c": hidden})
    options = ("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_C_COMPILER_WORKS=ON")
    run_tool(tool("cmake"), "-G", generator, "-B", "build", *options, cwd=project)
    run_tool(tool("cmake"), "--build", "build", cwd=project)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_header_affects_just_the_files_that_include_it(faultline, project, generator):
    build_with_cmake(project, generator)
    assert names(commands(faultline, project, "include/deep.h")) == ["main.c", "other.c"]
    assert names(commands(faultline, project, "src/a b.h", "src/main.c")) == ["main.c"]


def test_a_precompiled_header_is_kept_and_a_change_to_it_refused(faultline, project):
    build_with_cmake(project, "Ninja", "target_precompile_headers(app PRIVATE include/deep.h)")
    write_files(project, {"src/alone.c": "int alone(void) { return DEEP; }\n"})
    [alone] = commands(faultline, project, "--into", project, "src/alone.c")
    run_tool(*alone["arguments"], cwd=alone["directory"])
    result = faultline("compile-commands", "include/deep.h", cwd=project, status=1)
    assert "precompiled header" in result.stderr


def test_a_folder_too_long_to_exist_is_refused(faultline, project):
    write_database(project, {"directory": "/a" * 3000, "command": "cc -c a.c"})
    assert "longer than" in faultline("compile-commands", cwd=project, status=1).stderr


def test_includes_are_followed_when_the_build_keeps_no_record_of_them(faultline, project):
    files = ("main.c", "other.c", "alone.c")
    write_files(project, {"other.c.d": ""})
    lines = (f"cc -I include -MD -MF {name}.d -c src/{name}" for name in files)
    write_database(project, *({"command": line} for line in lines))
    assert names(commands(faultline, project, "include/deep.h")) == ["main.c", "other.c"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_command_is_split_as_a_shell_would(faultline, project, encoding):
    command = r"""cc -DA=\"x\ y\" '-DB="\n"' "-DC=\"$\\\q\"" "" -c src/alone.c"""
    write_database(project, {"file": "src/alone.c", "command": command}, encoding=encoding)
    assert commands(faultline, project)[0]["arguments"] == shlex.split(command)


def test_a_rewritten_command_compiles_one_file_and_writes_nothing_else(
    faultline, project, tmp_path
):
    write_files(project, {"outer.rsp": "@inner.rsp -flto\r\n", "inner.rsp": '"-Iinclude"'})
    outputs = "-MD -MF a.d -MT a --serialize-diagnostics a.dia -gsplit-dwarf -save-temps -o app"
    line = f"-Werror -g @outer.rsp {outputs} src/main.c src/other.c lib.a -lm -Wl,-x"
    write_database(project, {"arguments": ["ccache", llvm_tool("clang"), *line.split()]})
    before = sorted(project.rglob("*"))
    [command] = commands(faultline, project, "--into", tmp_path, "src/other.c")
    run_tool(*command["arguments"], cwd=command["directory"])
    assert sorted(project.rglob("*")) == before
    assert "src/other.c" in command["arguments"]
    assert (tmp_path / "other.c.o").read_bytes()[:2] != b"BC"
    assert "other" in run_tool(llvm_tool("llvm-nm"), tmp_path / "other.c.o")


def test_a_new_file_borrows_its_nearest_neighbours_command(faultline, project):
    write_files(project, {"lib/old.c": "", "lib/sub/new.c": "", "lib/new.cpp": ""})
    write_database(
        project, {"command": "cc -DSRC -c src/main.c"}, {"command": "cc -DLIB -c lib/old.c"}
    )
    [new] = commands(faultline, project, "--into", "/out", "lib/sub/new.c")
    assert new["arguments"] == [
        "cc",
        "-DLIB",
        f"{project}/lib/sub/new.c",
        "-c",
        "-o",
        "/out/new.c.o",
    ]
    result = faultline("compile-commands", "lib/new.cpp", cwd=project, status=1)
    assert "compiles no file of this kind" in result.stderr


def test_a_file_is_known_through_a_link(faultline, project):
    (project / "link").symlink_to("src")
    write_database(
        project, {"command": "cc -DONE -c link/main.c"}, {"command": "cc -c src/alone.c"}
    )
    assert "-DONE" in commands(faultline, project, "src/main.c")[0]["arguments"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "faultline record"),
        ({"CMakeCache.txt": ""}, "CMAKE_EXPORT_COMPILE_COMMANDS"),
        ({"Package.swift": ""}, "swift build"),
        ({"compile_commands.json": "[{"}, "compile_commands.json: not valid JSON"),
        ({"compile_commands.json": "{}"}, "not a list"),
        ({"compile_commands.json": "[]"}, "holds no compile commands"),
        ({"compile_commands.json": '[{"file": "a.c"}]'}, 'neither "arguments" nor'),
        ({"compile_commands.json": '[{"command": "cc @gone -c a.c"}]'}, "gone: No such file"),
        ({"compile_commands.json": '[{"command": "cc @r -c a.c"}]', "r": "@r @r"}, "16 deep"),
    ],
)
def test_the_error_names_the_cause(faultline, tmp_path, files, cause):
    write_files(tmp_path, files)
    assert cause in faultline("compile-commands", "-p", tmp_path, "--into", ".", status=1).stderr


def test_the_wrapper_records_what_make_compiles(faultline, project):
    makefile = "all: main.o other.o\n%.o: %.c\n\t$(CC) -I../include -c $< -o $@\n"
    write_files(project, {"src/Makefile": makefile})
    compiler = f"CC={shlex.quote(str(faultline.path))} record cc"
    subprocess.run(
        [tool("make"), "-sj2", "-C", project / "src", compiler], env=faultline.env, check=True
    )
    faultline("record", "cc", "-DNEW", "-I../include", "-c", "main.c", cwd=project / "src")
    assert names(commands(faultline, project, "include/deep.h")) == ["main.c", "other.c"]
    assert "-DNEW" in commands(faultline, project, "src/main.c")[0]["arguments"]
    assert "gone.c" in faultline("record", "cc", "-c", "gone.c", status=1).stderr


def test_a_swift_file_of_a_package_becomes_one_frontend_job(faultline, tmp_path):
    sources = {
        "App/ä b.swift": "func one() -> Int { two() }",
        "App/c.swift": "func two() -> Int { 2 }",
    }
    package = write_files(tmp_path / "a package", sources)
    arguments = [
        tool("swiftc"),
        "-module-name",
        "App",
        "-c",
        "@.build/sources",
    ]
    arguments += ["-emit-module", "-emit-module-path", "App.swiftmodule", "-incremental", "-j2"]
    arguments += ["-output-file-map", "map.json", "-enable-batch-mode", "-plugin-path", "/macros"]
    arguments += ["-Xfrontend", "-disable-implicit-concurrency-module-import"]
    manifest = f'commands:\n  "C.App":\n    tool: shell\n    args: {json.dumps(arguments)}\n'
    listed = "".join(f"'{package / name}'\n" for name in sources)
    write_files(package, {".build/debug.yaml": manifest, ".build/sources": listed})
    write_files(package, {"App/new.swift": "func three() -> Int { one() + two() }"})
    [job] = commands(faultline, package, "--into", tmp_path, "App/new.swift")
    assert "/macros" in job["arguments"]
    before = sorted(package.rglob("*"))
    run_tool(*job["arguments"], cwd=job["directory"])
    assert sorted(package.rglob("*")) == before
    defined = run_tool(llvm_tool("llvm-nm"), "--defined-only", tmp_path / "new.swift.o")
    assert "three" in defined
    assert "3one" not in defined
