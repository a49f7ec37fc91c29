"""C and C++ patches use the running program's state, on ELF."""

from contextlib import contextmanager

import pytest

from support.builder import FIXTURES
from support.folders import CHECKOUT
from support.reload import Process, Project, Reloading, run_reloading
from support.sdk import emulator, gnu_tool, sdk_library
from support.tools import run_tool


def build_c(folder, compiler, flags=(), link_flags=()):
    """A program with a hidden static library, a shared library, and two files of one name."""
    project = Project(folder, "elf/c")
    hidden = project.compile(compiler, "ledger.c", "spare.c", flags=[*flags, "-fvisibility=hidden"])
    run_tool("ar", "rcs", "libledger.a", *hidden, cwd=project.build_folder)
    plugin = project.compile(compiler, "plugin.c", flags=[*flags, "-fPIC"])
    library = project.link(compiler, "-shared", *plugin, name="libplugin.so")
    objects = project.compile(compiler, "main.c", "other/counter.c", "counter.c", flags=flags)
    return project, project.link(compiler, *objects, "libledger.a", library, *link_flags)


def check_state_survives(app):
    assert app.ask() == "first 1 11 21 31"
    assert app.ask("other") == "501"
    for number, (old, new) in enumerate([("first", "second"), ("second", "third")], 2):
        app.edit("counter.c", old, new)
        assert app.ask() == f"{new} {number} {10 + number} {20 + number} {30 + number}"
    app.edit("other/counter.c", "+= 1", "+= 10")
    assert app.ask("other") == "511"
    app.edit("counter.c", "return 1;", "return 2;")
    assert app.ask("saved") == "2 same"

    assert app.ask("plugin") == "141 1"
    app.edit("plugin.c", "+= 1", "+= 5")
    assert app.ask("plugin") == "242 6"

    app.edit("parts.h", "SCALE = 100", "SCALE = 1000")
    assert (app.ask("plugin"), app.ask("other")) == ("3043 11", "5210")


def check_statics_are_told_apart(app):
    assert app.ask("statics") == "1 100"
    added = "int sevens(void) {\n    static int calls = 7;\n    return calls++;\n}\n\n"
    app.edit("counter.c", "int hundreds(void) {", added + "int hundreds(void) {")
    assert app.ask("statics") == "2 200"
    app.edit("counter.c", "return ++calls;", "int sevens(void);\n    return ++calls * sevens();")
    assert app.ask("statics") == "21 300"
    app.edit("counter.c", "+= 100", "+= 1000")
    assert app.ask("statics") == "32 1300"

    twin = "{\n        static int calls;\n        calls++;\n    }\n    return calls += 1000"
    said = app.edit("counter.c", "return calls += 1000", twin, reloads=False)
    assert "calls" in said
    assert app.ask("statics") == "45 2300"


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_c_keeps_its_state(faultline, tmp_path, compiler):
    project, program = build_c(tmp_path, compiler)
    with run_reloading(faultline, project, program) as app:
        check_state_survives(app)
        check_statics_are_told_apart(app)


def test_an_optimised_program_at_a_fixed_address(faultline, tmp_path):
    project, program = build_c(tmp_path, "gcc", ["-O2", "-fno-pie"], ["-no-pie"])
    with run_reloading(faultline, project, program) as app:
        check_state_survives(app)


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_a_constant_keeps_its_address_until_it_changes(faultline, tmp_path, compiler):
    source = """#include <stdio.h>
static int legs(void) { return 4; }
static const struct kind { const char *name; int (*legs)(void); } cat = {"cat", legs};
static const struct kind *pet = &cat;
static void show(void) { printf("%s %d %d\\n", (&cat)->name, pet->legs(), pet == &cat); }
int main(void) { while (getchar() > 0) { show(); fflush(stdout); } }
"""
    project = Project(tmp_path, files={"main.c": source})
    with run_reloading(faultline, project, project.build(compiler)) as app:
        app.edit("main.c", "return 4", "return 3")
        assert app.ask() == "cat 3 1"
        app.edit("main.c", '"cat"', '"lion"')
        assert app.ask() == "lion 3 0"


def test_what_the_program_never_had(faultline, tmp_path):
    project, program = build_c(tmp_path, "gcc")
    source = """#include <math.h>
#include <stdio.h>
#include "parts.h"
static int fresh = 5;
static _Thread_local int fresh_per_thread = 7;
__attribute__((constructor)) static void begin(void) { fresh *= 10; }
void report(void) {
    printf("one %d %d %d", fresh++, fresh_per_thread++, spare_triple(2));
    printf(" %d %.0f\\n", ledger_add(0), cbrt(fresh));
}
"""
    with run_reloading(faultline, project, program) as app:
        app.save("counter.c", source)
        assert app.ask() == "one 50 7 6 1030 4"
        app.edit("counter.c", "one", "two")
        assert app.ask() == "two 51 8 7 2030 4"

        missing = "extern int absent, lost(void);\nvoid report(void) {\n    absent = lost();"
        said = app.edit("counter.c", "void report(void) {", missing, reloads=False)
        assert "unresolved: absent" in said
        assert "unresolved: lost" in said
        assert app.ask() == "two 52 9 8 3030 4"


def test_a_member_that_the_program_never_linked_has_no_types_to_check(faultline, tmp_path):
    project, program = build_c(tmp_path, "gcc")
    with run_reloading(faultline, project, program) as app:
        said = app.edit("spare.c", "3 *", "4 *")
        assert "no image of the app has symbols" in said
        assert "not checked" not in said


@pytest.mark.parametrize(
    ("flags", "link_flags", "cause"),
    [(["-flto"], [], "-flto"), ([], ["-Wl,-x"], "local symbols"), ([], ["-s"], "unstripped")],
)
def test_a_program_whose_statics_cannot_be_found(faultline, tmp_path, flags, link_flags, cause):
    source = """#include <stdio.h>
static int count;
static int next(void) { return count += 1; }
int main(void) { while (getchar() > 0) { printf("%d\\n", next()); fflush(stdout); } }
"""
    project = Project(tmp_path, files={"main.c": source})
    with run_reloading(faultline, project, project.build("gcc", flags, link_flags)) as app:
        assert cause in app.edit("main.c", "+= 1", "+= 2", reloads=False)
        assert app.ask() == "1"


def check_cxx(app):
    assert app.ask() == "4 1 same"
    assert app.ask("count") == "63 after 7"
    app.edit("shapes.cpp", "return 4;", "return 5;")
    assert app.ask() == "5 1 same"
    assert app.ask("count") == "66 after 7"

    app.edit("shapes.cpp", "// A new global goes here.", "static Noisy added(first.value * 100);")
    app.edit("shapes.cpp", "return ++first.value", "return added.value + ++first.value")
    assert app.ask("count") == "1269 after 8"

    body = "try { throw Refusal{3}; } catch (Refusal &r) { throw Refusal{r.code + 4}; }"
    app.edit("shapes.cpp", "int risk() {", "int risk() {\n" + body)
    assert app.ask("risk") == "caught 7"

    override = "int colour() const override { return 9; }"
    app.edit("shapes.h", "// A new override goes here.", override)
    assert app.ask() == "5 9 same"


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_cxx_keeps_objects_and_types(faultline, tmp_path, compiler):
    project = Project(tmp_path, "elf/cxx")
    with run_reloading(faultline, project, project.build(compiler)) as app:
        check_cxx(app)


@contextmanager
def run_emulated(faultline, project, program):
    with (
        Reloading(faultline, project, "reload", "-p", "build") as command,
        Process([*emulator("arm64"), program], faultline.env, project.folder) as app,
    ):
        command.wait_until_ready()
        command.ask = app.ask
        yield command


def embedded_agent(folder):
    """What links the agent into an arm64 program, and starts it."""
    start = folder / "start.o"
    source = FIXTURES / "reload" / "elf" / "start.c"
    run_tool(gnu_tool("gcc", "arm64"), f"-I{CHECKOUT}/include", "-c", source, "-o", start)
    return [start, sdk_library("reload", "arm64")]


def test_c_on_arm64(faultline, tmp_path):
    compiler = gnu_tool("gcc", "arm64")
    project, program = build_c(tmp_path, compiler, link_flags=embedded_agent(tmp_path))
    with run_emulated(faultline, project, program) as app:
        check_state_survives(app)


def test_cxx_on_arm64(faultline, tmp_path):
    project = Project(tmp_path, "elf/cxx")
    program = project.build(gnu_tool("g++", "arm64"), link_flags=embedded_agent(tmp_path))
    with run_emulated(faultline, project, program) as app:
        check_cxx(app)
