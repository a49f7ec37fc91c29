"""Hot reload in a generated program: from a save to the new code's first answer.

A missed target is only reported. A wrong answer ends the run.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from budgets import Row, print_rows, row
from results import duration
from workspace import CACHE, FAULTLINE, note

FILES = 2000
FUNCTIONS = 10
RELOADS = 200
RELAUNCHES = 5
EDITED = FILES // 2
SLACK_SECONDS = 0.05
SLACK_SHARE = 0.1
COMPILE = ("gcc", "-g", "-O0")

MAIN = """#include <stdio.h>
long part{edited}(void);
long total(void);
int main(void) {{
    for (char line[8]; fgets(line, sizeof line, stdin); fflush(stdout))
        printf("%ld\\n", line[0] == 't' ? total() : part{edited}());
}}
"""

CXX_RELOADS = 20
CXX_COMPILE = ("g++", "-g", "-O0", "-c", "stock.cpp")
STOCK = """#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>
struct Item { std::string name; long count; };
static std::map<std::string, std::shared_ptr<Item>> items;
static std::unordered_map<long, std::vector<std::string>> history;
static long take(const std::string &name) {
    auto &item = items[name];
    if (!item) item = std::make_shared<Item>(Item{name, 0});
    std::ostringstream text;
    text << name << ++item->count;
    auto &names = history[item->count % 4];
    names.push_back(text.str());
    std::sort(names.begin(), names.end(), [](auto &a, auto &b) { return a > b; });
    std::set<std::string> distinct(names.begin(), names.end());
    std::function<long()> count = [&] { return distinct.empty() ? 0 : item->count; };
    return VERSION * 1000000L + count();
}
int main() {
    for (std::string line; std::getline(std::cin, line);) std::cout << take(line) << std::endl;
}
"""


def part(index: int, version: int = 0) -> str:
    """Its entry answers with its version, and how often it has been called."""
    steps = "".join(
        f"static long step{n}(struct state{index} *s) {{ return s->sums[{n}] += s->calls; }}\n"
        for n in range(FUNCTIONS)
    )
    calls = "".join(f"    step{n}(&state);\n" for n in range(FUNCTIONS))
    return (
        f"struct state{index} {{ long calls, sums[{FUNCTIONS}]; }};\n"
        f"static struct state{index} state;\n{steps}"
        f"long part{index}(void) {{\n{calls}    return {version} * 1000000L + ++state.calls;\n}}\n"
    )


def write_changed(folder: Path, files: dict[str, str]) -> None:
    """Leaves the others untouched, so that the build stays incremental."""
    for name, text in files.items():
        if not (folder / name).exists() or (folder / name).read_text() != text:
            (folder / name).write_text(text)


def generate(folder: Path) -> None:
    parts = range(FILES)
    sources = {f"part{n}": part(n) for n in parts}
    sources["main"] = MAIN.format(edited=EDITED)
    sources["total"] = (
        "".join(f"long part{n}(void);\n" for n in parts)
        + f"long total(void) {{ return {' + '.join(f'part{n}()' for n in parts)}; }}\n"
    )
    files = {f"src/{name}.c": text for name, text in sources.items()}
    files["build.ninja"] = (
        f"rule cc\n  command = {' '.join(COMPILE)} -MD -MF $out.d -c $in -o $out\n"
        "  depfile = $out.d\n"
        f"rule link\n  command = {COMPILE[0]} -Wl,--build-id $in -o $out\n"
        + "".join(f"build out/{name}.o: cc src/{name}.c\n" for name in sources)
        + f"build out/app: link {' '.join(f'out/{name}.o' for name in sources)}\n"
    )
    (folder / "src").mkdir(parents=True, exist_ok=True)
    write_changed(folder, files)
    build(folder)
    commands = subprocess.check_output(["ninja", "-t", "compdb", "cc"], cwd=folder)
    (folder / "compile_commands.json").write_bytes(commands)


def build(folder: Path) -> None:
    subprocess.run(["ninja"], cwd=folder, stdout=subprocess.DEVNULL, check=True)


def save(folder: Path, version: int) -> None:
    (folder / f"src/part{EDITED}.c").write_text(part(EDITED, version))


def expect(answer: str, wanted: int) -> None:
    if answer.strip() != str(wanted):
        sys.exit(f"the program answered {answer!r}, not {wanted}")


def seconds(work: Callable[..., None], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def bare_compile(folder: Path) -> None:
    command = [
        *COMPILE,
        "-MD",
        "-MF",
        "out/bare.d",
        "-c",
        f"src/part{EDITED}.c",
        "-o",
        "out/bare.o",
    ]
    subprocess.run(command, cwd=folder, check=True)


def relaunch(folder: Path, version: int) -> None:
    save(folder, version)
    build(folder)
    answer = subprocess.check_output([folder / "out/app"], input="\n", text=True)
    expect(answer, version * 1_000_000 + 1)


def wait_for(app: subprocess.Popen[str], start: str) -> None:
    assert app.stderr
    for line in app.stderr:
        if line.startswith(f"faultline: {start}"):
            return
        if line.startswith("faultline: not reloaded"):
            sys.exit(line)
    sys.exit("the program ended")


def ask(app: subprocess.Popen[str], question: str) -> str:
    assert app.stdin and app.stdout
    print(question, file=app.stdin, flush=True)
    return app.stdout.readline()


def reload(app: subprocess.Popen[str], folder: Path, version: int) -> None:
    save(folder, version)
    wait_for(app, "reloaded")
    expect(ask(app, ""), version * 1_000_000 + version)


def launch(folder: Path) -> subprocess.Popen[str]:
    command = [str(FAULTLINE.absolute()), "run", "--reload", "-p", ".", "--", "out/app"]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe, text=True)


def reloads_and_compiles(folder: Path) -> list[tuple[float, float]]:
    with launch(folder) as app:
        wait_for(app, "ready")
        times = [
            (seconds(reload, app, folder, version), seconds(bare_compile, folder))
            for version in range(1, RELOADS + 1)
        ]
        expect(ask(app, "total"), RELOADS * 1_000_000 + RELOADS + FILES)
    return times


def cxx_reloads_and_compiles(folder: Path) -> list[tuple[float, float]]:
    def save_stock(version: int) -> None:
        (folder / "stock.cpp").write_text(STOCK.replace("VERSION", str(version)))

    def compile_to(output: str) -> None:
        subprocess.run([*CXX_COMPILE, "-o", output], cwd=folder, check=True)

    def reload_stock(app: subprocess.Popen[str], version: int) -> None:
        save_stock(version)
        wait_for(app, "reloaded")
        expect(ask(app, "tea"), version * 1_000_000 + version)

    (folder / "out").mkdir(parents=True, exist_ok=True)
    save_stock(0)
    compile_to("out/stock.o")
    subprocess.run([CXX_COMPILE[0], "out/stock.o", "-o", "out/app"], cwd=folder, check=True)
    arguments = [*CXX_COMPILE, "-o", "out/stock.o"]
    entry = {"directory": str(folder.absolute()), "file": "stock.cpp", "arguments": arguments}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    with launch(folder) as app:
        wait_for(app, "ready")
        return [
            (seconds(reload_stock, app, version), seconds(compile_to, "out/bare.o"))
            for version in range(1, CXX_RELOADS + 1)
        ]


def beside_compile(work: str, times: Sequence[tuple[float, float]]) -> Row:
    ours, bare = (median(column) for column in zip(*times, strict=True))
    limit = bare + max(SLACK_SECONDS, bare * SLACK_SHARE)
    target = f"{duration(limit)}: the bare compile takes {duration(bare)}"
    return row(work, duration(ours), target, ours <= limit)


def main() -> int:
    folder = CACHE / "reload"
    note(f"building {folder}; later runs reuse it")
    generate(folder)
    times = reloads_and_compiles(folder)
    ours = median(reloading for reloading, _ in times)
    usual = median(seconds(relaunch, folder, n + 1) for n in range(RELAUNCHES))
    beside = f"{usual / ours:.1f}x faster than {duration(usual)}"
    rows = [
        beside_compile("From a save to the new code", times),
        beside_compile(f"The first tenth of {RELOADS} reloads", times[: RELOADS // 10]),
        beside_compile("The last tenth", times[-RELOADS // 10 :]),
        row("Beside an incremental build and relaunch", beside, "Faster", ours < usual),
        beside_compile("A C++ file full of containers", cxx_reloads_and_compiles(CACHE / "stock")),
    ]
    print_rows(f"**reload**: a C program of {FILES:,} files; every answer was right", rows)
    return 0


if __name__ == "__main__":
    sys.exit(main())
