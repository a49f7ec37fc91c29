"""Source maps, ProGuard mappings, and the bundles that hold maps and sources."""

import json
import zipfile
from collections.abc import Iterator
from uuid import UUID

import minified
import shop as android
import test_java_stacks
from bundles import source_bundle

from support.builder import Builder

ID = UUID(int=0x1AAD9D9E << 96)
PLAIN = {"version": 3, "sources": ["webpack:///./a.js"], "names": ["pay"], "mappings": "AAAAA"}
METRO = PLAIN | {
    "sourceRoot": "src",
    "sourcesContent": ["a\nb"],
    "ignoreList": [0],
    "mappings": "CAAA;AACA,EACA",
    "x_facebook_sources": [[{"names": ["<global>", "pay"], "mappings": "AAA;ACC;ADC"}]],
}
SECTIONS = [
    {"offset": {"line": 0, "column": 0}, "map": PLAIN},
    {"offset": {"line": 2, "column": 4}, "map": METRO},
]
MAPS = (
    {"version": 3, "debugId": str(ID), "x_facebook_offsets": [None, 2], "sections": SECTIONS},
    PLAIN | {"rangeMappings": "B", "scopes": "BAAA,BFBAA,DA,BABA,CBA,CCA,CBA,EAA,EGAA,FBA,FCA"},
)
SCRIPTS = (
    "var a={get b(){},'c d':{async*[e](){}},f:g=>h?.5:()=>1};a.b['c']||=function(){}",
    "class A extends B{x=1\n#b(){if(x)/}[/}]/.test(y)}static{}constructor(){}}",
    "function a(){`}${{x:`}`}}`;'\\'}';/*}*/switch(x){case 1:{}}}//}\n"
    f"//# debugId={ID}\n//# sourceMappingURL=data:application/json;base64,e30=",
)


def _joined(*parts: str) -> bytes:
    return "\0".join(parts).encode()


def source_maps(_: Builder) -> Iterator[bytes]:
    code, source_map = minified.minify()
    yield _joined(json.dumps(source_map), code)
    yield from (json.dumps(each).encode() for each in MAPS)
    yield from (_joined(json.dumps(PLAIN | {"rangeMappings": "B"}), each) for each in SCRIPTS)


def mappings(_: Builder) -> Iterator[bytes]:
    yield _joined(android.STACK, android.MAPPING)
    yield from (_joined(stack, android.MAPPING) for stack, _ in test_java_stacks.CASES.values())


def bundles(_: Builder) -> Iterator[bytes]:
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        yield source_bundle(ID, {"/src/Cart.m": "int total;\n"}, method)
    headers = {"debug-id": str(ID), "sourcemap": "../static/a b.js.map"}
    script = {"type": "minified_source", "url": "~/static/a b.js", "path": "/src/./Cart.m"}
    source_map = {"type": "source_map", "url": "~/static/a b.js.map"}
    for each in (script, script | {"headers": headers}):
        manifest = {"release": "1", "dist": "2", "files": {"script": each, "map": source_map}}
        yield _joined(json.dumps(manifest), SCRIPTS[-1], json.dumps(PLAIN))


SEEDS = {maker.__name__: maker for maker in (source_maps, mappings, bundles)}
