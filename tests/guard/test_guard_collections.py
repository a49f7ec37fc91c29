"""The guards of collections and strings."""

import json
import re
import signal
from collections import Counter

import pytest

from support.builder import FIXTURES
from support.folders import CHECKOUT
from support.guard import EXAMPLES, place
from support.sdk import gnu_tool, gnustep_flags
from support.tools import run_tool, tool

CALLS = ("guard/collection_calls.m", "guard/collection_driver.m")
USERS = "guard/collection_users.m"
LITERALS = "guard/collection_literals.m"
INDEX, RANGE, NIL = "Index out of range", "Range out of bounds", "Nil argument"

COLLECTION_MISTAKES = {
    "index_past_end": (INDEX, "objectAtIndex:]: index 3 is outside an array of 3 elements"),
    "subscript_of_empty_array": (INDEX, "Subscript:]: index -1 is outside an array of 0 elements"),
    "remove_what_was_not_found": (INDEX, "index NSNotFound is outside an array of 3 elements"),
    "page_past_end": (RANGE, "range {2, 20} does not fit an array of 3 elements"),
    "add_nil_to_array": (NIL, "addObject:]: argument 1 is nil"),
    "nil_in_array_literal": (NIL, "arrayWithObjects:count:]: the object at index 1 of 3 is nil"),
    "nil_in_dictionary_literal": (NIL, 'forKeys:count:]: the object for key "email" is nil'),
    "nil_value": (NIL, 'setObject:forKey:]: the object for key "token" is nil'),
    "nil_key": ("Nil key", "setObject:forKeyedSubscript:]: the key is nil"),
    "add_nil_to_set": (NIL, "addObject:]: argument 1 is nil"),
    "ordered_set_index": (INDEX, "index 5 is outside an ordered set of 3 elements"),
}
STRING_MISTAKES = {
    "initial_of_empty_name": (INDEX, "index 0 is outside a string of 0 characters"),
    "shorten_short_text": (INDEX, "index 20 is outside a string of 5 characters"),
    "delete_what_was_not_found": (RANGE, "{NSNotFound, 0} does not fit a string of 5 characters"),
    "search_for_nil": (NIL, "rangeOfString:]: argument 1 is nil"),
    "string_from_null": (NIL, "+[NSString stringWithUTF8String:]: argument 1 is NULL"),
    "style_past_end": (RANGE, "range {3, 9} does not fit a string of 5 characters"),
}
MISTAKES = COLLECTION_MISTAKES | STRING_MISTAKES

# GNUstep goes on with nonsense: it takes nil for index 0 or for "(null)", or a sum wraps.
SURVIVED_BY_ACCIDENT = {
    ("insertObjects", "indexes 1"),
    ("stringByAppendingPathExtension", "nil 0"),
    ("attributesAtIndex", "range 2"),
    ("attribute", "range 2"),
    ("removeAttribute", "nil 0"),
    ("rangeOfComposedCharacterSequencesForRange", "range 2"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_that_aborts_becomes_a_report_at_its_line(guards, name):
    plain = guards.run(guards.mistakes(guarded=False), name, status=-signal.SIGABRT)
    assert "Uncaught exception" in plain.stderr

    run = guards.run(guards.mistakes(), name)
    kind, words = MISTAKES[name]
    (line,) = run.logged
    assert line.startswith(f"{kind}: ")
    assert words in line
    source = "Strings.m" if name in STRING_MISTAKES else "Collections.m"
    assert run.places == [place(EXAMPLES / source, name)]


@pytest.mark.parametrize(
    ("switch", "caught", "missed"),
    [("collections", "nil_key", "search_for_nil"), ("strings", "search_for_nil", "nil_key")],
)
def test_each_has_its_own_switch(guards, switch, caught, missed):
    assert guards.run(guards.mistakes(), caught, FAULTLINE_GUARDS=switch).logged
    run = guards.run(guards.mistakes(), missed, status=-signal.SIGABRT, FAULTLINE_GUARDS=switch)
    assert not run.logged


@pytest.mark.parametrize(("seed", "threads"), [(1, 1), (2, 1), (3, 4)])
def test_valid_calls_give_the_same_results(guards, seed, threads):
    plain = guards.run(guards.program(*CALLS, guarded=False), "valid", seed, 1)
    run = guards.run(guards.program(*CALLS, sanitized=True), "valid", seed, threads)
    assert len(plain.stdout.splitlines()) > 2000
    assert Counter(run.stdout.splitlines()) == Counter(plain.stdout.splitlines() * threads)
    assert not run.logged


def results(output):
    """Each result, by the receiver's class, the call and the flaw."""
    return [line.split(" | ") for line in output.splitlines()]


@pytest.fixture
def flawed(guards, builder):
    """The results and the reports of every flawed call, from one run that all workers share."""

    def run_once(folder):
        run = guards.run(guards.program(*CALLS, sanitized=True), "flawed")
        (folder / "run.json").write_text(json.dumps([results(run.stdout), run.logged]))

    return json.loads((builder.cached("flawed calls", run_once) / "run.json").read_text())


def test_every_flaw_is_survived_and_every_rule_reports(flawed):
    rows, logged = flawed
    rules = "".join(
        (CHECKOUT / "sdk/guard/collections" / name).read_text()
        for name in ("collections.c", "strings.c")
    )
    selectors = set(re.findall(r'\{"\+?([\w:]+)", "\S+", FL_GIVE', rules))
    reported = {re.search(r" ([\w:]+)\]", line)[1] for line in logged}
    needs_blocks = {name for name in selectors if name.endswith("usingBlock:")}
    everyday_slips = {"removeLastObject", "initWithDictionary:", "addEntriesFromDictionary:"}
    assert selectors - reported == needs_blocks | everyday_slips

    outcomes = {(call, flaw): result for _, call, flaw, result in rows}
    for call, flaw, start in [
        ("[it objectAtIndex:Index()]", "index 0", "(null);"),
        ("[it characterAtIndex:Index()]", "index 2", "0;"),
        ("[it subarrayWithRange:Range()]", "range 2", "(null);"),
        ("[it rangeOfString:Item()]", "nil 0", f"{{location={2**63 - 1}, length=0}}"),
        ("[NSArray arrayWithObjects:Vector(objects) count:3]", "nil 0", "(0, 2);"),
        ("[NSMutableArray arrayWithObject:Item()]", "nil 0", "();"),
        ("[it arrayByAddingObject:Item()]", "nil 0", "(0, 1, 2);"),
        ("[it removeObjectsAtIndexes:Indexes(0)]", "indexes 0", "(null); then (0, 1, 2);"),
        (
            "[NSDictionary dictionaryWithObjects:Vector(objects) forKeys:Vector(keys) count:3]",
            "nil 0",
            "{0 = 0; 2 = 2; }",
        ),
    ]:
        assert outcomes[call, flaw].startswith(start), call


def test_a_flaw_that_gnustep_accepts_keeps_its_result(guards, flawed):
    plain = results(guards.run(guards.program(*CALLS, guarded=False), "flawed", "isolated").stdout)
    guarded = flawed[0][: len(plain)]
    assert [row[:3] for row in plain] == [row[:3] for row in guarded]
    survivors = [pair for pair in zip(plain, guarded, strict=True) if pair[0][3] != "dies"]
    assert 40 < len(survivors) < len(plain) / 4
    changed = {
        (re.search(r"\w+(?=:)", before[1])[0], before[2])
        for before, after in survivors
        if before != after
    }
    assert changed == SURVIVED_BY_ACCIDENT


@pytest.mark.parametrize("case", ["catchException", "catchId", "catchAll", "catchFurtherOut"])
def test_an_exception_that_is_waited_for_is_reported_and_raised(guards, case):
    run = guards.run(guards.program(USERS), case)
    assert run.stdout == "caught\n"
    assert run.places == [place(USERS, "past_end")]


def test_clangs_literals_and_handlers(guards, tmp_path):
    runtime_headers = run_tool(gnu_tool("gcc"), "-print-file-name=include").strip()
    flags = ("-fobjc-runtime=gcc", "-idirafter", runtime_headers, *gnustep_flags("objc-flags"))
    compiled = tmp_path / "literals.o"
    run_tool(tool("clang-19"), *flags, "-c", FIXTURES / LITERALS, "-o", compiled)
    libraries = (compiled, *gnustep_flags("base-libs"))
    run = guards.run(guards.program(name="literals", link_flags=libraries))
    assert run.stdout == "2 1\ncaught\n"
    marks = ("array", "dictionary", "expected")
    assert sorted(run.places) == [place(LITERALS, mark) for mark in marks]


@pytest.mark.parametrize("case", ["catchOther", "afterTry", "onlyCleanUp", "inTimer"])
def test_other_handlers_do_not_hold_the_guard_back(guards, case):
    run = guards.run(guards.program(USERS, sanitized=True), case)
    assert run.stdout == "went on\n"
    assert len(run.logged) == 1


@pytest.mark.parametrize(
    ("case", "ending"),
    [
        ("subclass", "b\na\n"),
        ("deallocating", "ending\nfound\n"),
        ("otherTypes", "0.5\n"),
        ("proxy", "3\n"),
        ("foundationAtWork", ")\n"),
    ],
)
def test_a_correct_program_is_left_as_it_is(guards, case, ending):
    plain = guards.run(guards.program(USERS, guarded=False), case)
    run = guards.run(guards.program(USERS, sanitized=True), case)
    assert plain.stdout.endswith(ending)
    assert (run.stdout, run.logged) == (plain.stdout, [])
