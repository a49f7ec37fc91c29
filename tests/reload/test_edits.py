"""What a save changed: lambdas, linkage, and code that an optimiser copied."""

import pytest

from support.reload import Project, run_reloading

MAIN = """#include <stdio.h>
int stranger = 70;
void show(void), start(void);
int main(void) { for (start(); getchar() > 0; fflush(stdout)) show(); }
"""

LAMBDAS = """#include <stdio.h>
static int (*first)(), (*second)(), (*spare)();
namespace shop {
static int sold;
}
int bought;
void start() {
    first = [] {
        return 1;
    };
    second = [] {
        return 2; // }
    };
    // Last.
}
void show() { printf("%d %d %d %d\\n", first(), second(), ++shop::sold, bought += 10); }
"""


def check_lambdas(app):
    added = "    spare = [] {\n        return 3;\n    };\n"
    swapped = LAMBDAS.replace("return 1", "return 0").replace("return 2", "return 1")
    for text in (
        LAMBDAS.replace("    second = [", added + "    second = ["),
        LAMBDAS.replace("    first = [] {\n        return 1;\n    };\n", ""),
        swapped.replace("second = [", "first = [").replace("first = [", "second = [", 1),
    ):
        assert "in `start` may have taken" in app.save("part.cpp", text, reloads=False)
    assert app.ask() == "1 2 1 10"
    app.save("part.cpp", LAMBDAS.replace("    // Last.\n", added).replace("return 1", "return 4"))
    assert app.ask() == "4 2 2 20"


def check_linkage(app):
    text = LAMBDAS.replace("static int sold", "int sold").replace("int bought", "static int bought")
    app.save("part.cpp", text)
    assert app.ask() == "1 2 3 30"
    app.save("part.cpp", text.replace("bought", "stranger"))
    assert app.ask() == "1 2 4 10"
    app.save("part.cpp", LAMBDAS)
    assert app.ask() == "1 2 5 40"


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_lambdas_and_variables_keep_their_identity(faultline, tmp_path, compiler):
    project = Project(tmp_path, files={"main.cpp": MAIN, "part.cpp": LAMBDAS})
    with run_reloading(faultline, project, project.build(compiler)) as app:
        if "clang" in compiler:
            unnamed = (
                "void start() {\n    struct { int get() { return 0; } } tally;\n    tally.get();"
            )
            assert "may have taken" in app.edit(
                "part.cpp", "void start() {", unnamed, reloads=False
            )
        check_lambdas(app)
        check_linkage(app)


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_only_edited_functions_that_were_inlined_are_listed(faultline, tmp_path, compiler):
    source = """#include <stdio.h>
static int price(int count) { return count * 3; }
int tax(int net);
int main(void) { for (int c; (c = getchar()) > 0; fflush(stdout)) printf("%d\\n", tax(price(c))); }
"""
    files = {"main.c": source, "tax.c": "int tax(int net) { return net / 7 + 1; }\n"}
    project = Project(tmp_path, files=files)
    with run_reloading(faultline, project, project.build(compiler, ["-O2"])) as app:
        assert len(app.edit("tax.c", "+ 1", "+ 2").splitlines()) == 1
        assert "price was inlined into main" in app.edit("main.c", "* 3", "* 4")
        assert app.ask() == "6"
        assert len(app.edit("main.c", "> 0", ">= 0").splitlines()) == 1


def test_a_file_that_needs_no_types_is_checked(faultline, tmp_path):
    files = {"main.c": MAIN, "part.c": "void start(void) {}\nvoid show(void) {}\n"}
    project = Project(tmp_path, files=files)
    with run_reloading(faultline, project, project.build("gcc")) as app:
        assert "`show`" in app.edit("part.c", "show(void)", "show(int times)", reloads=False)
        assert "not checked" not in app.edit("part.c", "show(int times) {", "show(void) { start();")
