"""Edits and programs for which the obvious patch would be the wrong one, on ELF."""

import pytest

from support.reload import Project, run_reloading
from support.tools import run_tool

MAIN = """#include <stdio.h>
void show(void);
int main(void) { while (getchar() > 0) { show(); puts(""); fflush(stdout); } }
"""


def test_images_that_share_hidden_names(faultline, tmp_path):
    files = {
        "main.c": MAIN + "int next(void), theirs(void);\n"
        'void show(void) { printf("%d %d", next(), theirs()); }\n',
        "util.c": "static int count;\nint next(void) { return count += 1; }\n",
        "plugin/util.c": "static int count = 100;\nint next(void) { return count += 1; }\n",
        "plugin/api.c": 'int next(void);\n__attribute__((visibility("default")))\n'
        "int theirs(void) { return next(); }\n",
        "both.c": "int both(void) { return 1; }\n",
    }
    project = Project(tmp_path, files=files)
    hidden = ["-fPIC", "-fvisibility=hidden"]
    both, *theirs = project.compile("gcc", "both.c", "plugin/util.c", "plugin/api.c", flags=hidden)
    library = project.link("gcc", "-shared", both, *theirs, name="libplugin.so")
    program = project.link("gcc", *project.compile("gcc", "main.c", "util.c"), both, library)
    with run_reloading(faultline, project, program) as app:
        assert "second copy" not in app.edit("plugin/util.c", "+= 1", "+= 10")
        assert app.ask() == "1 110"
        app.edit("util.c", "+= 1", "+= 2")
        assert app.ask() == "3 120"
        assert f"both.c, in {library}" in app.edit("both.c", "1", "2")


def test_edited_initial_values_and_a_large_new_variable(faultline, tmp_path):
    source = """static int speed = 1, spare;
static const char *names[] = {"one", "two"};
void show(void) { printf("%d %s", speed++ + spare, names[1]); }
"""
    project = Project(tmp_path, files={"main.c": MAIN + source})
    with run_reloading(faultline, project, project.build("gcc")) as app:
        assert app.ask() == "1 two"
        room = "static char room[4 << 20];\nvoid show(void) { spare = room[9] += 10;"
        assert "keeps its value" not in app.edit("main.c", "void show(void) {", room)
        assert app.ask() == "12 two"
        said = app.edit("main.c", "speed = 1, spare;", "speed = 5, spare = 1;")
        assert "speed keeps its value" in said
        assert "spare keeps its value" in said
        assert "names keeps its value" in app.edit("main.c", '"two"', '"deux"')
        assert app.ask() == "23 two"


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_a_new_thread_local_is_never_used_unconstructed(faultline, tmp_path, compiler):
    source = """static int start(int value) { return value; }
static thread_local int old = start(5);
void show(void) { printf("%d", old++); }
"""
    project = Project(tmp_path, files={"main.cpp": MAIN + source})
    with run_reloading(faultline, project, project.build(compiler)) as app:
        assert app.ask() == "5"
        added = "static thread_local int added = start(10);\nvoid show(void) { old += added;"
        assert "thread-local added" in app.edit(
            "main.cpp", "void show(void) {", added, reloads=False
        )
        app.edit("main.cpp", "start(10)", "10")
        assert app.ask() == "16"


def test_a_weak_default_does_not_replace_its_override(faultline, tmp_path):
    defaults = """__attribute__((weak)) int hook(void) { return 1; }
__attribute__((weak)) int spare(void) { return 20; }
__attribute__((weak)) const int bonus = 100;
int sum(void) { return hook() + spare() + bonus; }
"""
    main = (
        'int sum(void);\nint hook(void) { return 5; }\nvoid show(void) { printf("%d", sum()); }\n'
    )
    project = Project(
        tmp_path, files={"defaults.c": defaults, "main.c": MAIN + main + "const int bonus = 0;\n"}
    )
    with run_reloading(faultline, project, project.build("clang-19")) as app:
        app.edit("defaults.c", "20", "30")
        assert app.ask() == "35"
        app.edit("main.c", "return 5", "return 6")
        app.edit("defaults.c", "30", "40")
        assert app.ask() == "46"


@pytest.mark.parametrize(("compiler", "suffix"), [("gcc", "gch"), ("clang-19", "pch")])
def test_a_precompiled_header(faultline, tmp_path, compiler, suffix):
    source = MAIN + 'void show(void) { printf("%d", BASE + 1); }\n'
    project = Project(tmp_path, files={"main.c": source, "all.h": "enum { BASE = 10 };\n"})
    header = project.folder / "all.h"
    run_tool(compiler, "-g", "-x", "c-header", header, "-o", f"{header}.{suffix}")
    program = project.build(compiler, ["-Werror", "-Winvalid-pch", "-include", header])
    with run_reloading(faultline, project, program) as app:
        app.edit("main.c", "+ 1", "+ 2")
        assert app.ask() == "12"


def test_a_function_with_no_file_in_older_dwarf(faultline, tmp_path):
    """GCC's function that runs a file's constructors has file 0, which version 4 leaves unnamed."""
    source = """static int start = ferror(stdin) + 4;
void show(void) { printf("%d", start += 1); }
"""
    project = Project(tmp_path, files={"main.cpp": MAIN + source})
    with run_reloading(faultline, project, project.build("g++", flags=["-O1", "-gdwarf-4"])) as app:
        assert app.ask() == "5"
        app.edit("main.cpp", "+= 1", "+= 10")
        assert app.ask() == "15"
