"""A change of layout is refused before loading, by name, and a harmless change is not."""

import pytest
from layout_edits import C_EDITS, CXX_EDITS, Edit

from support.builder import FIXTURES
from support.reload import Project, run_reloading
from support.tools import llvm_tool, run_tool, tool


def try_edits(app, name, edits):
    """Each edit is made to the first text, so the harmless ones are undone by the next."""
    text = (FIXTURES / "reload" / "layout" / name).read_text()
    for edit in edits:
        assert edit.old in text
        said = app.save(name, text.replace(edit.old, edit.new), reloads=not edit.refusal)
        assert edit.refusal in said
        assert "not checked" not in said


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, "layout")


def start(faultline, project, compiler, *others, flags=()):
    objects = project.compile(compiler, "main.c", "shop.c", *others, flags=flags)
    return run_reloading(faultline, project, project.link(compiler, *objects, "-lstdc++"))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_edits(faultline, project, compiler):
    compiler = tool(compiler) if compiler == "gcc" else llvm_tool(compiler)
    with start(faultline, project, compiler, "shapes.cpp") as app:
        assert app.ask() == "108"
        try_edits(app, "shop.c", [edit for edit in C_EDITS if edit.refusal])
        assert app.ask() == "112"
        try_edits(app, "shop.c", [edit for edit in C_EDITS if not edit.refusal])
        try_edits(app, "shapes.cpp", CXX_EDITS)


@pytest.mark.parametrize("flags", [["-gdwarf-2"], ["-gdwarf-4", "-gz"]])
def test_older_and_compressed_dwarf(faultline, project, flags):
    with start(faultline, project, tool("gcc"), flags=flags) as app:
        try_edits(app, "shop.c", [edit for edit in C_EDITS if "moved" in edit.refusal])


def test_a_patch_sets_the_layout_of_what_it_introduces(faultline, project):
    with start(faultline, project, tool("gcc")) as app:
        coupon = "struct coupon { int value; } coupon;"
        app.edit("shop.c", "label tag;", f"label tag; {coupon}")
        said = app.edit("shop.c", "int value;", "float value;", reloads=False)
        assert "struct `coupon` changed: field `value`" in said


def test_a_refused_patch_sets_nothing(faultline, project):
    with start(faultline, project, tool("gcc")) as app:
        text = (project.folder / "shop.c").read_text()
        broken = (
            "struct coupon { int value; } coupon; int absent(void); int f() { return absent(); }"
        )
        app.save("shop.c", text + broken, reloads=False)
        app.save("shop.c", text + "struct coupon { float value; } coupon;")


def test_a_type_that_is_new_to_a_file_is_compared_with_the_rest_of_the_app(faultline, project):
    objects = project.compile(tool("gcc"), "main.c", "shop.c")
    program = project.link(tool("gcc"), *objects)
    project.replace("shop.h", "long total;", "long total, tax;")
    with run_reloading(faultline, project, program) as app:
        uses = '#include "shop.h"\nstruct order mine;\nint checkout'
        said = app.edit("main.c", "int checkout", uses, reloads=False)
        assert "struct `order` changed: field `tax` was added" in said


@pytest.mark.parametrize("flag", ["-g0", "-g1", "-gsplit-dwarf", "-fdebug-types-section"])
def test_an_app_without_readable_types_reloads_with_a_warning(faultline, project, flag):
    with start(faultline, project, tool("gcc"), flags=[flag]) as app:
        assert "were not checked" in app.edit("shop.c", "net / 5", "net / 4")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_class_that_a_file_only_declares_in_its_dwarf(faultline, tmp_path, compiler):
    compiler = tool(compiler) if compiler == "g++" else llvm_tool(compiler)
    files = {
        "door.h": "struct Door { virtual void open(); int width; };",
        "door.cpp": '#include "door.h"\nvoid Door::open() {}\nDoor door;',
        "user.cpp": '#include "door.h"\nint width(Door *door) { return door->width; }',
        "main.cpp": "#include <cstdio>\nint main() { return getchar(); }",
    }
    project = Project(tmp_path, files=files)
    with run_reloading(faultline, project, project.build(compiler)) as app:
        app.edit("door.h", "int width", "int height, width", reloads=False)
        said = app.edit("user.cpp", "door->width", "door->width + 1", reloads=False)
        assert "field `height` was added" in said


def test_a_type_that_nests_past_the_limit_is_refused(faultline, project):
    with start(faultline, project, tool("gcc")) as app:
        app.edit("shop.c", "label tag;", f"label tag; int {'*' * 100}deep;")
        said = app.edit("shop.c", "deep;", f"deep, {'*' * 200}deeper;", reloads=False)
        assert "nest more than 128 deep" in said


@pytest.mark.parametrize("kept_in", ["debug map", "dSYM"])
def test_an_ios_app(faultline, project, kept_in):
    clang = llvm_tool("clang")
    flags = ["-target", "arm64-apple-ios13"]
    objects = project.compile(clang, "shop.c", "shapes.cpp", "account.m", flags=flags)
    app = project.build_folder / "app"
    platform = ("-arch", "arm64", "-platform_version", "ios", "13", "13")
    unlinked = ("-e", "_checkout", "-undefined", "dynamic_lookup")
    run_tool(llvm_tool("ld64.lld"), *platform, *unlinked, *objects, "-o", app)
    if kept_in == "dSYM":
        run_tool(llvm_tool("dsymutil"), app)
        for path in objects:
            path.unlink()
    ivar = Edit("int limit;", "long limit;", "instance variable `limit` was `int`")
    for name, edit in (("shop.c", C_EDITS[0]), ("shapes.cpp", CXX_EDITS[0]), ("account.m", ivar)):
        project.replace(name, edit.old, edit.new)
        patch = project.folder / "patch.dylib"
        result = faultline(
            "patch", "-p", project.build_folder, "-o", patch, app, project.folder / name, status=1
        )
        assert edit.refusal in result.stderr
        assert not patch.exists()
