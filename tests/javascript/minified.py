"""A small program, minified token by token, with its source map and the stack that Node prints."""

import json
import re
import shutil
import string
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.tools import missing

SOURCES = {
    "../node_modules/lists/each.js": """\
function eachItem(items, visit) {
  for (const item of items) { visit(item); }
}
""",
    "../src/cart.js": """\
function priceOf(item) {
  throw new RangeError("no price");
}

class Cart {
  constructor(items) {
    eachItem(items, priceOf);
  }
}

function checkOut() {
  return new Cart([1]);
}

try { checkOut(); } catch (error) { console.log(error.stack); }
""",
}
RENAMED = {
    "eachItem": "e",
    "priceOf": "p",
    "Cart": "C",
    "checkOut": "c",
    "items": "i",
    "visit": "v",
}
# Each frame's function, source, line and column, innermost first.
EXPECTED = [
    ("priceOf", "../src/cart.js", 2, 9),
    ("eachItem", "../node_modules/lists/each.js", 2, 31),
    ("new Cart", "../src/cart.js", 7, 5),
    ("checkOut", "../src/cart.js", 12, 10),
]
URL = "https://shop.example/static/app.min.js"
DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"


def vlq(number: int) -> str:
    rest = abs(number) << 1 | (number < 0)
    text = ""
    while rest > 31:
        text += DIGITS[32 | rest & 31]
        rest >>= 5
    return text + DIGITS[rest]


def minify() -> tuple[str, dict[str, object]]:
    code, segments, names, last = "", [], list(RENAMED), [0] * 5
    for source, text in enumerate(SOURCES.values()):
        for line, words in enumerate(text.splitlines()):
            for token in re.finditer(r'"[^"]*"|\w+|\S', words):
                code += " " * (code[-1:].isalnum() and token[0][0].isalnum())
                fields = [len(code), source, line, token.start()]
                fields += [names.index(token[0])] if token[0] in names else []
                segments.append("".join(vlq(value - last[i]) for i, value in enumerate(fields)))
                last[: len(fields)] = fields
                code += RENAMED.get(token[0], token[0])
    contents = {"sources": list(SOURCES), "sourcesContent": list(SOURCES.values()), "names": names}
    return code, {"version": 3, **contents, "mappings": ",".join(segments)}


@dataclass(frozen=True)
class Bundle:
    folder: Path

    @property
    def script(self) -> Path:
        return self.folder / "app.min.js"

    @property
    def map(self) -> Path:
        return self.folder / "app.min.js.map"

    @classmethod
    def make(cls, folder: Path) -> "Bundle":
        code, source_map = minify()
        bundle = cls(folder)
        folder.mkdir(parents=True, exist_ok=True)
        bundle.script.write_text(f"{code}\n//# sourceMappingURL=app.min.js.map\n")
        bundle.map.write_text(json.dumps(source_map))
        return bundle

    def run(self, *options: str) -> str:
        node = shutil.which("node") or missing("node is not installed")
        return subprocess.check_output([node, *options, self.script], text=True)


def calls_in(stack: str) -> list[tuple[str, int, int]]:
    """The function, line and column of the frames that EXPECTED has."""
    found = re.findall(r"at (?:new )?(\S+) \(.*:(\d+):(\d+)\)", stack)
    return [(name, int(line), int(column)) for name, line, column in found[: len(EXPECTED)]]


def sentry_frames(stack: str) -> list[dict[str, object]]:
    return [
        {"function": name, "abs_path": URL, "lineno": line, "colno": column, "in_app": True}
        for name, line, column in reversed(calls_in(stack))
    ]
