"""The loop from a save to new code, and the commands around it."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from support.folders import CHECKOUT
from support.reload import Project, Reloading, run_reloading
from support.sdk import gnu_tool
from support.tools import run_tool, tool


@pytest.fixture
def shop(tmp_path: Path) -> Project:
    project = Project(tmp_path / "my shöp", "session")
    project.build(gnu_tool("gcc"))
    return project


@pytest.fixture
def app(faultline, shop):
    with run_reloading(faultline, shop, shop.build_folder / "app") as running:
        yield running


def test_a_save_changes_the_program_and_keeps_its_state(app):
    assert app.ask() == "1 10 2"
    assert re.search(r"reloaded price\.c in \d+ ms", app.edit("price.c", "10", "11"))
    assert app.ask() == "2 11 2"
    app.edit("price.c", "11", "10")
    assert app.ask() == "3 10 2"


def test_a_compile_error_leaves_the_program_as_it_was(app):
    said = app.edit("price.c", "10", "ten", reloads=False)
    assert re.search(r"price\.c:4:\d+: error: .*ten", said)
    assert app.ask() == "1 10 2"
    app.edit("price.c", "ten", "12")
    assert app.ask() == "2 12 2"


def test_the_files_of_a_header_reload_together_or_not_at_all(app):
    assert "reloaded price.c and tax.c" in app.edit("shop.h", "RATE 1", "RATE 2")
    assert app.ask() == "1 20 4"
    app.edit("tax.c", "int tax", "_Static_assert(RATE < 3);\nint tax")
    app.edit("shop.h", "RATE 2", "RATE 3", reloads=False)
    assert app.ask() == "2 20 4"
    app.edit("tax.c", "RATE < 3", "RATE < 4")
    assert app.ask() == "3 30 6"


def test_a_broken_file_does_not_hold_up_another(app):
    app.edit("price.c", "10", "ten", reloads=False)
    app.edit("tax.c", "2", "3")
    assert app.ask() == "1 10 3"


def test_a_call_waits_for_the_file_that_defines_its_function(app):
    text = "int discount(void);\nint price(void) { return 10 - discount(); }\n"
    assert "discount" in app.save("price.c", text, reloads=False)
    app.save("discount.c", "int discount(void) { return 4; }\n")
    assert "reloaded price.c" in app.outcome()
    assert app.ask() == "1 6 2"


def test_the_last_of_quick_saves_runs(app):
    for value in range(100, 131):
        app.project.write("price.c", f"int price(void) {{ return {value}; }}\n")
    prices = [100]
    while prices[-1] != 130:
        app.outcome()
        prices.append(int(app.ask().split()[1]))
    assert prices == sorted(prices)
    app.edit("tax.c", "2", "3")
    assert app.ask().split()[1:] == ["130", "3"]


def test_a_crash_in_reloaded_code_names_the_new_line_then_and_later(faultline, shop):
    program, kept = shop.build_folder / "app", shop.folder.parent / "kept"
    with run_reloading(faultline, shop, program, options=("--keep", kept)) as app:
        app.save("price.c", "\n" * 40 + "int price(void) { return *(volatile int *)0; }\n")
        app.tell("")
        said = app.messages.until(r"main \+ \d+ \(main\.c")
        assert re.search(r"price \+ \d+ \(price\.c:41\)", said)
        assert app.process.wait() == -signal.SIGSEGV
    assert "(price.c:41)" in faultline("symbolicate", "-s", program, "-s", kept, kept).stdout


def test_a_compile_that_is_overtaken_is_stopped(app, tmp_path):
    os.mkfifo(endless := tmp_path / "endless.h")
    app.project.write("price.c", f'#include "{endless}"\n')
    with endless.open("wb", buffering=0) as header:  # returns once the compiler reads it
        app.save("price.c", "int price(void) { return 12; }\n")
        assert app.ask() == "1 12 2"
        with pytest.raises(BrokenPipeError):
            header.write(b"\n")


def test_the_run_ends_as_the_program_did_and_leaves_nothing(faultline, shop, tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    program = shop.build_folder / "app"
    with run_reloading(faultline, shop, program, env={"TMPDIR": temporary}) as app:
        app.edit("price.c", "10", "11")
        app.input.close()
        assert app.process.wait() == 0
    assert not list(temporary.iterdir())


def test_no_program_runs_without_a_build(faultline, tmp_path):
    result = faultline("run", "--reload", "-p", tmp_path, "--", "echo", "ran", status=1)
    assert str(tmp_path) in result.stderr
    assert not result.stdout


def test_a_static_program_is_said_not_to_reload(faultline, shop):
    program = shop.link(gnu_tool("gcc"), "-static", *shop.build_folder.glob("*.o"))
    assert "no save will be reloaded" in faultline("run", "--reload", program).stderr


def test_the_build_option_needs_reload(faultline):
    assert "--reload" in faultline("run", "-p", ".", "--", "true", status=2).stderr


def test_the_example(faultline, tmp_path):
    shutil.copytree(CHECKOUT / "examples/reload", tmp_path / "till")
    project = Project(tmp_path / "till")
    run_tool(tool("cmake"), "-S", project.folder, "-B", project.build_folder, "-G", "Ninja")
    run_tool(tool("cmake"), "--build", project.build_folder)
    with run_reloading(faultline, project, project.build_folder / "till") as app:
        app.output.until("Press Return")
        assert app.ask() == "coffee for 3, takings 3"
        app.edit("till.c", "return 3", "return 4")
        assert app.ask() == "coffee for 4, takings 7"


def test_a_script_may_start_the_program(faultline, shop):
    arguments = ("run", "--reload", "-p", "build", "--", "sh", "-c", "build/app; true")
    with Reloading(faultline, shop, *arguments) as app:
        app.messages.until("ready to reload app")
        app.edit("price.c", "10", "11")
        assert app.ask() == "1 11 2"
        app.input.close()
        assert app.process.wait() == 0


def test_the_build_is_found_beside_the_program(faultline, shop):
    with Reloading(faultline, shop, "run", "--reload", "--", "build/app") as app:
        assert app.ask() == "1 10 2"
        app.edit("price.c", "10", "11")
        assert app.ask() == "2 11 2"


def test_files_of_one_patch_share_a_virtual_table_and_a_constant(faultline, tmp_path):
    files = {
        "shape.h": "#define SCALE 1\nextern const int sides;\nint total();\n"
        "struct Shape { virtual int area(); };\n",
        "shape.cpp": '#include "shape.h"\nconst int sides = 4;\n'
        "int Shape::area() { return 10 * SCALE; }\n",
        "main.cpp": '#include "shape.h"\n#include <cstdio>\n'
        "int total() { Shape s, *p = &s; return p->area() + sides; }\n"
        'int main() { while (getchar() > 0) printf("%d\\n", total()), fflush(stdout); }\n',
    }
    project = Project(tmp_path, files=files)
    with run_reloading(faultline, project, project.build(gnu_tool("g++"))) as app:
        app.edit("shape.h", "SCALE 1", "SCALE 2")
        assert app.ask() == "24"


def test_a_refused_change_to_two_images_leaves_nothing_in_either(faultline, tmp_path):
    files = {
        "shop.h": "#define RATE 1\nint price();\n",
        "price.cpp": '#include "shop.h"\n#include <cstdio>\n'
        '#if RATE > 1\nint opened = printf("opened at %d, ", RATE);\n#endif\n'
        "int price() { return 10 * RATE; }\n",
        "main.cpp": '#include "shop.h"\n#include <cstdio>\nint absent();\n'
        "int total() { return RATE == 2 ? absent() : price() + RATE; }\n"
        'int main() { while (getchar() > 0) printf("%d\\n", total()), fflush(stdout); }\n',
    }
    project, compiler = Project(tmp_path, files=files), gnu_tool("g++")
    price, main = project.compile(compiler, "price.cpp", "main.cpp", flags=["-fPIC"])
    program = project.link(compiler, main, project.link(compiler, "-shared", price, name="p.so"))
    with run_reloading(faultline, project, program) as app:
        assert "absent" in app.edit("shop.h", "RATE 1", "RATE 2", reloads=False)
        assert app.ask() == "11"
        app.edit("shop.h", "RATE 2", "RATE 3")
        assert app.ask() == "opened at 3, 33"
