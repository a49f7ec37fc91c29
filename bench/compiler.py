"""Compiles the C drivers, each at most once a run."""

import subprocess
from functools import cache
from importlib.resources import files
from pathlib import Path

from workspace import BENCH, BUILD, CACHE, INCLUDE

COMPILE = ["cc", "-std=c17", "-D_DEFAULT_SOURCE", "-O2", "-Wall", "-Wextra", "-Werror"]
WITH_FAULTLINE = [f"-I{INCLUDE}", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lfaultline"]
WITH_SDK = [f"-I{INCLUDE}", f"{BUILD}/libfaultline-sdk.a", "-pthread", "-ldl", "-Wl,--build-id"]
WITH_SYMBOLIC = ["symbolic_abi.c", f"-Wl,-rpath,{files('symbolic')}", "-ldl"]
WITH_INTERNALS = [
    *("-D_GNU_SOURCE", f"-I{INCLUDE}", "-I../../src"),
    *(f"{BUILD}/libfaultline-internal.a", "-lsimdjson", "-lstdc++", "-pthread"),
]
# The benchmark of names on the device shares the tests' stand-in for dyld.
LOADER = BENCH.parent / "tests/fixtures/sdk/names"
WITH_LOADER = [
    *("-D_GNU_SOURCE", f"-I{INCLUDE}", "-I../../src", "-I../../sdk"),
    *(f"{LOADER}/loader.c", f"{BUILD}/libfaultline-sdk-internal.a", "-pthread", "-ldl"),
]

RECIPES = {
    "measure": ["measure.c"],
    "floor": ["floor.c", *WITH_INTERNALS, "-ldeflate", "-lzstd"],
    "symbolic_convert": ["symbolic_convert.c", *WITH_SYMBOLIC],
    "lookup_symbolic": ["lookup_main.c", "lookup_symbolic.c", *WITH_SYMBOLIC],
    "lookup_faultline": ["lookup_main.c", "lookup_faultline.c", *WITH_FAULTLINE],
    "device_names": ["device_names.c", "usual_naming.c", *WITH_LOADER],
    "sdk_budgets": ["sdk_budgets.c", *WITH_SDK],
    "guard_budgets": ["guard_budgets.m", f"{BUILD}/libfaultline-guard.a", *WITH_SDK],
    "mapping": ["mapping.c", *WITH_INTERNALS, *WITH_SYMBOLIC],
    "sourcemap": ["sourcemap.c", *WITH_INTERNALS, *WITH_SYMBOLIC],
    "symbolicate": ["symbolicate.c", *WITH_FAULTLINE],
}


def gnustep_flags() -> list[str]:
    """Its headers count as the system's, so that their warnings are not errors."""
    headers = subprocess.getoutput("gnustep-config --variable=GNUSTEP_SYSTEM_HEADERS")
    libraries = subprocess.getoutput("gnustep-config --base-libs").split()
    return ["-std=gnu17", "-isystem", headers, *libraries]


@cache
def driver(name: str) -> Path:
    program = CACHE / "drivers" / name
    program.parent.mkdir(parents=True, exist_ok=True)
    command = [*COMPILE, "-o", str(program), "support.c", *RECIPES[name]]
    if RECIPES[name][0].endswith(".m"):
        command += gnustep_flags()
    subprocess.run(command, cwd=BENCH / "drivers", check=True)
    return program
