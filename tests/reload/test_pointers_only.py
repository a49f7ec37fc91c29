"""C and C++ in the mode that writes no code."""

import re

import pytest

from support.reload import Project, run_reloading
from support.tools import llvm_tool, tool


@pytest.mark.parametrize(
    ("compiler", "flags", "link_flags"),
    [("g++", ["-fPIE"], ["-pie", "-Wl,-z,now"]), ("clang++", ["-fno-pie"], ["-no-pie"])],
)
def test_import_slots_and_vtables_reload_and_the_rest_is_listed(
    faultline, tmp_path, compiler, flags, link_flags
):
    compiler = tool(compiler) if compiler == "g++" else llvm_tool(compiler)
    project = Project(tmp_path, "pointers")
    objects = project.compile(compiler, "library.cpp", flags=["-fPIC"])
    library = project.link(compiler, "-shared", *objects, name="libprice.so")
    objects = project.compile(compiler, "main.cpp", "animal.cpp", flags=flags)
    program = project.link(compiler, *objects, library, *link_flags)

    with run_reloading(faultline, project, program, options=["--no-code-writes"]) as app:
        assert app.ask() == "10 4 20 20 100"
        for old, new in (("10", "11"), ("11", "12")):
            assert "did not reload" not in app.edit("library.cpp", old, new)
            assert app.ask() == f"{new} 4 20 20 100"
        assert "did not reload" not in app.edit("animal.cpp", "2 * pairs()", "pairs() * 2")
        for old, new in ((2, 3), (3, 4)):
            text = (tmp_path / "animal.cpp").read_text().replace("100", "101")
            said = app.save("animal.cpp", re.sub(rf"return {old}(0?);", rf"return {new}\1;", text))
            assert app.ask() == f"12 {2 * new} {new}0 20 100"
            assert sorted(re.findall(r"did not reload.*", said)) == [
                "did not reload for direct calls: Animal::eyes()",
                "did not reload: direct()",
            ]
