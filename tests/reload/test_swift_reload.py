"""Swift under `faultline run --reload`, with the real compiler and the package manager's build."""

import shutil

import pytest

from support.reload import Project, run_reloading
from support.tools import run_tool, tool

ANIMALS = "Sources/Zoo/Animals.swift"
MAIN = "Sources/Zoo/main.swift"
SHOP = "Sources/Shop/Shop.swift"
TESTS = "Sources/Zoo/ParrotTests.swift"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("swift") / "zoo", "swift")
    project.build_folder = project.folder / ".build"
    run_tool(tool("swift"), "build", "--disable-index-store", cwd=project.folder)
    return project


@pytest.fixture
def start(faultline, built, tmp_path):
    """Starts the package's program. Its sources are put back afterwards."""
    sources = built.folder / "Sources"
    shutil.copytree(sources, tmp_path / "Sources")
    program = built.build_folder / "debug/Zoo"
    yield lambda *options: run_reloading(faultline, built, program, options=options)
    shutil.rmtree(sources)
    shutil.copytree(tmp_path / "Sources", sources)


def edited(app, *changes, name=ANIMALS):
    text = (app.project.folder / name).read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


def renumbered(app, old, new):
    return edited(app, *((f" {old}{end}", f" {new}{end}") for end in ('"', ",", " of", " by")))


def test_every_dispatch_reaches_the_new_code_and_state_and_identity_hold(start):
    with start() as app:
        assert app.ask("state") == "1 2 5"
        assert app.ask("generic") == "cage 1 of String"
        for n in (2, 3, 4):
            said = app.save(ANIMALS, renumbered(app, n - 1, n))
            assert said.startswith("faultline: reloaded"), "it has nothing to list"
            assert app.ask("static") == f"welcome {n}"
            assert app.ask("vtable") == f"bark {n}, noise {n}"
            assert app.ask("witness") == f"bark {n}, noise {n}; hello {n}"
            assert app.ask("generic") == f"cage {n} of String"
            assert app.ask("callback") == f"called {n} by a dog"
            assert app.ask("opaque") == f"hello {n}"
            assert app.ask("state") == f"{n} {n + 1} {n + 4}"
            assert app.ask("casts") == "dog parrot cage ticket dog parrot cage ticket"
            assert app.ask("paths") == "true"


NEWCOMERS = """
var births = 0
let firstBorn: Int = { births += 1; return births }()
struct Lion: Speaker {
    func speak() -> String { "roar 1 \\(firstBorn) \\(births)" }
}
extension Int: Speaker {
    func speak() -> String { "number" }
}
func newcomer() -> Any { Lion() }
"""

# It keeps many values across a call, so its frame is far larger than the app's. If the caller
# allocated the old size, the callee's frame would lie on top of those values.
HUNGRY_FEED = (
    "".join(f'let a{i} = String(repeating: "x", count: {i + 2})\n' for i in range(80))
    + "func nap() async { await Task.yield() }\nawait nap()\n"
    + f"let portions = [{', '.join(f'a{i}' for i in range(80))}].joined().count; return "
)


def test_new_types_constants_closures_and_async_functions(start):
    with start() as app:
        assert app.ask("newcomer") == "silent"
        assert app.ask("closure") == "counted 1"
        changes = (
            ("func newcomer() -> Any { 0 }", NEWCOMERS),
            ("limit = 10", "limit = 20"),
            ("counted", "tallied"),
            ("await Task.yield()\n    return ", HUNGRY_FEED),
        )
        app.save(ANIMALS, edited(app, *changes))
        assert app.ask("newcomer") == "roar 1 1 1"
        assert app.ask("constant") == "20"
        assert app.ask("closure") == "tallied 2"
        assert app.ask("async") == f"fed {sum(range(2, 82))}"

        app.save(ANIMALS, edited(app, ("roar 1", "roar 2"), ("tallied", "summed")))
        assert app.ask("newcomer") == "roar 2 1 1"
        assert app.ask("closure") == "summed 3"

        said = app.save(ANIMALS, edited(app, ("summed", "\\(name)"), ("{ Lion() }", "{ 7 }")))
        assert "closure #1 in makeCounter" in said
        assert app.ask("closure") == "summed 4"
        assert app.ask("newcomer") == "number"

        app.save(
            "Sources/Zoo/Owl.swift", 'struct Owl: Speaker { func speak() -> String { "hoot" } }'
        )
        app.edit(ANIMALS, "{ 7 }", "{ Owl() }")
        assert app.ask("newcomer") == "hoot"

        said = app.edit(ANIMALS, "Lion: Speaker {", "Lion: Speaker { var mane = 1", reloads=False)
        assert "Lion changed: stored property mane was added" in said


def test_what_keeps_its_old_code_or_value_is_listed(start):
    with start() as app:
        changes = (
            ('"left" }\n    signs.append { "right"', '"new" }\n    signs.append { "left"'),
            ("swept", "mopped"),
            ("= 30", "= 40"),
            ("no feeding", "no shouting"),
            ("be kind", "be quiet"),
            ('["first"]', '["early"]'),
            ("price(for age: Int)", "price(for age: Double)"),
        )
        said = app.save(ANIMALS, edited(app, *changes))
        assert app.ask("signs") == "left right"
        assert "closure #1 in makeSigns() has changed places" in said
        assert "closure #1 in makeChore() is async" in said
        assert "motto keeps its old value" in said
        assert "sign keeps its old value" in said
        assert "visitors" not in said and "groupSize" not in said
        assert "price(for:) is gone or has another signature" in said


def test_a_module_sees_what_was_reloaded_in_another(start):
    with start() as app:
        shop = edited(app, ("= 1", "= 2"), name=SHOP) + 'public func wrap() -> String { "!" }'
        app.save(SHOP, shop)
        said = app.edit(MAIN, "sell()", "sell() + wrap()")
        assert app.ask("shop") == "sold 2!"
        assert "top-level" not in said
        assert "top-level code does not run again" in app.edit(MAIN, '"lion"', '"tiger"')


UNSAFE_CHANGES = [
    ("open()\n    func close", "close()\n    func open", "Gate changed: a requirement has moved"),
    ("rounds = 0", "rounds = 0, keys = 1", "Keeper changed: stored property keys was added"),
    ("var words = 2\n", "", "Parrot changed: stored property words was removed"),
    ("var price = 5", "var price = 5.5", "stored property price was Int, and is now Double"),
    ("rounds = 0", "rounds = Cage(Dog())", "stored property rounds has another type"),
    ("struct Pen<Kind>", "struct Pen<Kind: Speaker>", "Pen changed: its generic parameters"),
    ("case seeds", "case seeds, hay", "Meal changed: case hay was added"),
    ("var legs = 4", "var legs = 4; func run() {}", "overridable member Animal.run() was added"),
    ("rest() {}\n    private func wake", "wake() {}\n    private func rest", "took the place of"),
    ("Dog: Animal {", 'Dog: Animal { override var title: String { "" }', "Dog changed: override"),
    ("Speaker { Parrot() }", "Speaker { Dog() }", "opaque result was Parrot, and is now Dog"),
    ("protocol Speaker {", "protocol Speaker { associatedtype T = Int", "Speaker changed"),
    ("var visits = 0", "var visits = 0.5", "it held Swift.Int, and now holds Swift.Double"),
    ("var visits = 0", "var visits = visitors.count", "stored or initialised in another way"),
]


def test_unsafe_changes_are_refused_by_name(start):
    with start() as app:
        safe = renumbered(app, 1, 2)
        for old, new, message in UNSAFE_CHANGES:
            assert old in safe
            assert message in app.save(ANIMALS, safe.replace(old, new), reloads=False)
            assert app.ask("static") == "welcome 1"

        # Its siblings compile against the refused text, so they must wait with it.
        app.save(TESTS, edited(app, ("age, 3", "age, 4"), name=TESTS), reloads=False)
        app.save(ANIMALS, safe)
        assert app.ask("static") == "welcome 2"

        said = app.edit(MAIN, "let cage", "var n = 1; let cage", reloads=False)
        assert "a new variable of main.swift" in said


def test_tables_reload_without_writing_code(start):
    with start("--no-code-writes") as app:
        for n in (2, 3):
            said = app.save(ANIMALS, renumbered(app, n - 1, n))
            assert app.ask("vtable") == f"bark {n}, noise {n}"
            assert app.ask("witness") == f"bark {n}, noise {n}; hello {n}"
            assert app.ask("static") == "welcome 1"
            assert "greeting()" in said


def test_a_reloaded_file_has_its_tests_rerun(start):
    with start("--rerun-tests") as app:
        app.project.replace(TESTS, "age, 3", "age, 4")
        said = app.messages.until("tests rerun|not reloaded")
        assert "ParrotTests.swift:8: ParrotTests.testAge failed: XCTAssertEqual" in said
        assert "tests rerun: 2, failed: 1" in said
        app.project.replace(TESTS, "age, 4) }", "age, 3) }\n    func testNew() throws {}")
        assert "tests rerun: 3, failed: 0" in app.messages.until("tests rerun|not reloaded")
