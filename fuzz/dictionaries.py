"""A target's dictionary is the strings in its parsers' source, so it never goes out of date."""

import re
from pathlib import Path

from support.folders import CHECKOUT

MAX_WORD_SIZE = 48
# Comments, includes and characters are matched only to pass over the quotes in them.
LITERAL = re.compile(r"""/\*.*?\*/|#include[^\n]*|'\\?.'|"((?:[^"\\\n]|\\.)*)\"""", re.DOTALL)
DIAGNOSIS = ("symbolicate/diagnose.c", "symbolicate/evidence.c", "report/fields.c")
JSON_READERS = ("ips", "kscrash", "metrickit*", "sentry*", "symbolicator", "system_logs")
TEXT_READERS = ("apple_*", "java*", "*_lines", "profile_*", "read", "system_logs")

SOURCES: dict[str, tuple[str, ...]] = {
    "archives": ("report/read/report_files.c", "store/scan*.c", "store/symbol_maps.c"),
    "breakpad": ("debuginfo/breakpad/*.c",),
    "build_commands": ("reload/commands/*.c",),
    "bundles": ("store/source_bundle.c", "store/scripts/*.c", "remap/sourcemap/links.c"),
    "envelopes": ("triage/intake/*.c", "triage/grouping/*.c", "report/read/sentry*.c"),
    "forms": ("server/ingest/form_event.c", "server/ingest/multipart.c"),
    "http": ("server/*/browser.c", "server/*/parameters.c", "server/ingest/[de]*.c"),
    "json_reports": (*DIAGNOSIS, *(f"report/read/{name}.c" for name in JSON_READERS)),
    "mappings": ("remap/proguard/*.c", "report/read/java.c", "symbolicate/jvm/frames.c"),
    "requests": ("report/read/request*.c", "symbolicate/j*/*.c", "store/remote/source.c"),
    "settings": ("server/setting*.c", "io/quantity.c", "store/remote/source.c"),
    "small_formats": ("reload/objc/survey.c", "reload/swift/text.c", "store/*/sentry_listing.c"),
    "source_maps": ("remap/sourcemap/*.c", "symbolicate/javascript/spelling.c"),
    "text_reports": (*DIAGNOSIS, *(f"report/read/{name}.c" for name in TEXT_READERS)),
    "unreal": ("report/read/unreal/*.c",),
}


def _words_in(source: Path) -> set[bytes]:
    literals = set(LITERAL.findall(source.read_text()))
    # A path into JSON is also its keys.
    keys = {key for text in literals if " " not in text for key in text.split(".")}
    return {text.encode().decode("unicode_escape").encode("latin-1") for text in literals | keys}


def _quoted(word: bytes) -> str:
    spelled = (chr(c) if 32 <= c < 127 and c not in b'"\\' else f"\\x{c:02x}" for c in word)
    return f'"{"".join(spelled)}"\n'


def write(target: str, file: Path) -> bool:
    """False for a target that has none."""
    sources = [path for glob in SOURCES.get(target, ()) for path in CHECKOUT.glob(f"src/{glob}")]
    words = {word for source in sources for word in _words_in(source)}
    usable = sorted(word for word in words if 0 < len(word) <= MAX_WORD_SIZE and b"%" not in word)
    file.write_text("".join(map(_quoted, usable)))
    return bool(usable)
