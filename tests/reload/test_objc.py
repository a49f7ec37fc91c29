"""Objective-C on GCC's runtime, with both compilers, and with and without writing to code."""

import platform
import re
from pathlib import Path

import pytest

from support.folders import CHECKOUT
from support.reload import Project, run_reloading
from support.sdk import ARCHS, Sdk, gnustep_flags
from support.tools import llvm_tool, run_tool, tool

NEW_METHODS = """
- (NSString *)kind { return [@"account of " stringByAppendingString:[super kind]]; }
+ (NSString *)family { return [[super family] uppercaseString]; }
- (NSString *)add_on { return @"added"; }
"""

NEW_CLASS = """
@protocol Audited
@end
static int loans;
@interface Loan : Account
@end
@implementation Loan
+ (void)load { loans++; }
- (NSString *)hooked { return [NSString stringWithFormat:@"loan %d %@", loans, [super loads]]; }
@end
@interface Account (Loans) <Audited>
@end
@implementation Account (Loans)
- (NSString *)loan {
    return [self conformsToProtocol:@protocol(Audited)] ? [[Loan new] hooked] : @"unaudited";
}
@end
"""

PROPERTY_USERS = """
@synthesize nick, frame = _frame, rate = _rate, owner = _owner;
- (NSString *)fill {
    NSMutableString *text = [NSMutableString stringWithString:@"Ada"];
    self.nick = text;
    [text appendString:@" was not copied"];
    self.frame = (Frame){1, 2, 3, 4};
    [self putRate:0.5];
    return @"filled";
}
- (NSString *)show {
    return [NSString stringWithFormat:@"%@ %g %g", [self nick], self.frame.height, self.rate];
}
- (NSString *)showAnother { return [[[Account new] autorelease] show]; }
- (NSString *)retainCounts {
    id held = [NSObject new];
    Account *brief = [Account new];
    brief.owner = held;
    int during = [held retainCount];
    [brief release];
    return [NSString stringWithFormat:@"%d %d", during, (int)[held retainCount]];
}
"""

PROPERTIES = """
@property(copy) NSString *nick;
@property Frame frame;
@property(nonatomic, setter=putRate:) double rate;
@property(retain) id owner;
"""

LEDGER = """
#import <Foundation/NSString.h>
struct Tally {
    Tally() : sum(100) {}
    virtual int add(int amount) { return sum += amount; }
    int sum;
};
@interface Ledger : NSObject {
    Tally *tally;
    // ivars
}
// properties
@end
@implementation Ledger
// synthesized
- (int)add { return (tally = tally ? tally : new Tally)->add([] { return 1; }()); }
@end
static Ledger *ledger;
@implementation NSObject (Ledger)
- (NSString *)tally {
    ledger = ledger ? ledger : [Ledger new];
    return [NSString stringWithFormat:@"%d", [ledger add]];
}
@end
"""


def compiler_flags(compiler):
    if compiler == "gcc":
        return ["-std=gnu11"]
    headers = run_tool("gcc", "-print-file-name=include").strip()
    return ["-fobjc-runtime=gcc", "-idirafter", headers]


def start(faultline, folder, compiler, options, files=None, link_flags=()):
    project = Project(folder, "objc", files)
    flags = [*gnustep_flags("objc-flags"), *compiler_flags(compiler), "-w"]
    objects = project.compile(tool(compiler), flags=flags)
    program = project.link("g++", *objects, *gnustep_flags("base-libs"), *link_flags)
    return run_reloading(faultline, project, program, options=options)


def check_changed_methods_and_hooks(app):
    assert app.ask("greeting") == "hello 1"
    assert app.ask("installHooks") == "installed"
    assert "did not reload" not in app.edit("Account.m", '@"hello', '@"welcome')
    assert app.ask("greeting") == "welcome 2"
    assert "did not reload" not in app.edit("Account.m", '@"original"', '@"edited"')
    assert app.ask("hooked") == "second first edited"
    app.edit("Hooks.m", '@"first "', '@"inner "')
    assert app.ask("hooked") == "second inner edited"
    app.edit("Hooks.m", '@"second "', '@"outer "')
    assert app.ask("hooked") == "outer inner edited"


def check_added_and_removed_methods(app):
    questions = ("kind", "+family", "add_on", "loan")
    source = (app.project.folder / "Account.m").read_text()
    extended = source.replace("// methods", NEW_METHODS).replace("// classes", NEW_CLASS)
    for _ in range(2):
        app.save("Account.m", extended)
        answers = [app.ask(question) for question in questions]
        assert answers == ["account of named", "NAMES", "added", "loan 1 1"]
        app.save("Account.m", source)
        answers = [app.ask(question) for question in questions]
        assert answers == ["named", "names", "unrecognized", "unrecognized"]
        extended = extended.replace("+ (void)load { loans++; }", "")


def check_new_file_with_a_category(app):
    category = '#import "Account.h"\n@implementation Account (Extra)\n{}\n@end\n'
    app.save("Extra.m", category.format('- (NSString *)loads { return @"overridden"; }'))
    assert app.ask("loads") == "overridden"
    app.save("Extra.m", category.format(""))
    assert app.ask("loads") == "1"


def check_original_kept_on_the_heap(app, writes_code):
    assert app.ask("hideGreeting") == "hidden"
    said = app.edit("Account.m", '@"welcome', '@"hail')
    assert ("did not reload behind its hook: -[Account greeting]" in said) != writes_code
    assert said.count("did not reload") <= 1
    assert app.ask("greeting") == ("hail 3" if writes_code else "welcome 3")


def check_busy_threads(app):
    """Each version needs a method, and a class, that come with it."""
    source = (app.project.folder / "Threads.m").read_text()
    assert app.ask("startWork") == "working"
    methods = classes = ""
    for n in (1, 2):
        methods += f"- (int)step{n} {{ return [Step{n} number]; }}\n"
        classes += f"@interface Step{n} : NSObject\n@end\n"
        classes += f"@implementation Step{n}\n+ (int)number {{ return {n}; }}\n@end\n"
        step = f"return [self step{n}]; }}\n{methods}- (void)rest {{"
        edited = source.replace("return 0; // step", step)
        app.save("Threads.m", edited.replace("@implementation", f"{classes}@implementation"))
    assert app.ask("stopWork") == "step 2, 0 faults"


def check_a_failed_switch_adds_no_method(app):
    source = (app.project.folder / "Threads.m").read_text()
    source = source.replace("// methods", '- (NSString *)late { return @"late"; }')
    late = "@interface Late : NSObject\n@end\n@implementation Late\n{}\n@end\n"
    assert app.ask("trap") == "trapped"
    assert "a thread stays" in app.save("Threads.m", source + late.format(""), reloads=False)
    assert (app.ask("late"), app.ask("untrap")) == ("unrecognized", "without Late")

    trapping = late.format("+ (void)load { set_trap(); }")
    app.save("Threads.m", source + trapping, reloads=False)
    assert (app.ask("late"), app.ask("untrap")) == ("unrecognized", "with Late")
    app.save("Threads.m", source + late.format(""))
    assert app.ask("late") == "late"


def check_objective_cxx(app):
    assert app.ask("tally") == "101"
    app.edit("Ledger.mm", "sum += amount", "sum += 10 * amount")
    assert app.ask("tally") == "111"
    source = (app.project.folder / "Ledger.mm").read_text().replace("return 1;", "return 2;")
    source = source.replace("// properties", "@property Value spare;")
    source = source.replace("// ivars", "Value _spare;")
    source = source.replace("// synthesized", "@synthesize spare = _spare;")
    said = app.save("Ledger.mm", source.replace("Value", "Tally"), reloads=False)
    assert "ivar _spare is new, and may need a C++ constructor" in said
    app.save("Ledger.mm", source.replace("Value", "Tally *"))
    assert app.ask("tally") == "131"


def loaded_patches(app):
    maps = Path(f"/proc/{app.ask('pid')}/maps").read_text()
    return {word for word in maps.split() if "patch" in word}


@pytest.mark.parametrize(
    ("compiler", "options"), [("gcc", []), ("clang-19", []), ("gcc", ["--no-code-writes"])]
)
def test_methods_categories_and_classes(faultline, tmp_path, compiler, options):
    with start(faultline, tmp_path, compiler, options) as app:
        check_changed_methods_and_hooks(app)
        check_added_and_removed_methods(app)
        check_new_file_with_a_category(app)
        check_original_kept_on_the_heap(app, writes_code=not options)
        if compiler == "gcc" and not options and platform.machine() == "x86_64":
            check_a_failed_switch_adds_no_method(app)
        else:
            check_busy_threads(app)


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_new_properties_live_beside_the_object(faultline, tmp_path, compiler):
    files = {"Ledger.mm": LEDGER} if compiler != "gcc" else {}
    lld = Path(llvm_tool("ld.lld")).resolve().parent  # it leaves pointers out of the file
    with start(faultline, tmp_path, compiler, [], files, ["-fuse-ld=lld", f"-B{lld}"]) as app:
        if files:
            check_objective_cxx(app)
        patches = loaded_patches(app)
        originals = {name: (tmp_path / name).read_text() for name in ("Account.m", "Account.h")}
        ivars = "NSString *nick; Frame _frame; double _rate; id _owner;"
        said = app.edit("Account.h", "// ivars", ivars, reloads=False)
        assert re.search("class Account: .* new ivar (nick|_frame); make it a property", said)
        assert loaded_patches(app) == patches
        app.edit("Account.h", "// properties", PROPERTIES, reloads=False)
        app.edit("Account.m", "// synthesized", PROPERTY_USERS)
        assert app.ask("show") == "(null) 0 0"
        assert app.ask("fill") == "filled"
        app.edit("Account.m", '"%@ %g %g"', '"%@, %g, %g"')
        assert app.ask("show") == "Ada, 4, 0.5"
        assert app.ask("showAnother") == "(null), 0, 0"
        assert app.ask("retainCounts") == "2 1"

        assert loaded_patches(app) != patches

        category = '#import "Account.h"\n@implementation Account (Extra)\n{}\n@end\n'
        pasted = "#define OWN(name) _##name\n- (double)twice { return 2 * OWN(rate); }"
        said = app.save("Extra.m", category.format(pasted), reloads=False)
        assert "class Account" in said and "ivar _rate" in said
        app.save("Extra.m", category.format("#if 0\n_rate\n#endif"))
        said = app.edit("Account.m", "self.rate]", "_rate + 1]", reloads=False)
        assert "class Account" in said and "ivar _rate" in said
        assert app.ask("show") == "Ada, 4, 0.5"

        app.save("Account.m", originals["Account.m"], reloads=False)
        app.save("Account.h", originals["Account.h"])
        assert (app.ask("nick"), app.ask("greeting")) == ("unrecognized", "hello 1")


@pytest.mark.parametrize("arch", ARCHS)
def test_accessor_trampolines_keep_every_argument_but_self(builder, arch):
    sources = ("reload/objc_trampolines.c", CHECKOUT / "sdk/reload/objc/trampolines.c")
    program = Sdk(builder).program(*sources, arch=arch, link=None)
    assert program().stdout == "100 1 2 3 4\n101 5 6\n1123 7 8\n"
