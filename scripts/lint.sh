#!/usr/bin/env bash
# Runs every static check, even after one has failed. Usage: lint.sh BUILD_DIR
set -uo pipefail

build=$1
tools=$build/venv/bin
failed=()

check() {
    echo "lint: $1" >&2
    "${@:2}" || failed+=("$1")
}

c_format() {
    scripts/list-c-files.sh | xargs clang-format-19 --dry-run --Werror
}

# Lints the files named on stdin. Those that CMake does not build borrow a neighbour's flags.
tidy() {
    xargs -r -n 1 -P "$(nproc)" clang-tidy-19 --quiet -p "$build/lint" \
        --extra-arg={-fno-caret-diagnostics,-UNDEBUG,"-I$PWD/sdk","-I$PWD/fuzz"} "$@"
}

# Fixtures are programs to be symbolicated: they crash on purpose.
tidy_host() {
    scripts/list-c-files.sh | grep -Ev '\.[hm]$|_darwin\.c$|^tests/fixtures/' | tidy
}

tidy_darwin() {
    scripts/list-c-files.sh | grep '_darwin\.c$' | tidy \
        --extra-arg={--target=arm64-apple-macos13,-nostdlibinc} \
        --extra-arg="-isystem$(scripts/zig-folder.sh "$build")/lib/libc/include/any-macos-any" \
        --extra-arg="-isystem$PWD/scripts/darwin/include"
}

# The seeds call the tests' own writers, which have no annotations.
mypy_fuzz() {
    MYPYPATH=$(printf '%s:' tests/*/)tests:fuzz \
        "$tools/mypy" --follow-imports=silent --allow-untyped-calls fuzz
}

check "clang-format" c_format
check "layers" "$tools/python" scripts/check_layers.py .
check "ruff check" "$tools/ruff" check --quiet
check "ruff format" "$tools/ruff" format --quiet --check
check "mypy" "$tools/mypy"
check "mypy for the fuzzers" mypy_fuzz
check "tsc" tsc --project tsconfig.json
check "shellcheck" shellcheck .ci/run scripts/*.sh scripts/*/*.sh examples/*/*.sh src/cli/shells/*.bash
check "compiler warnings" cmake --build "$build/lint" \
    --target faultline_command faultline_server unit_tests -- -k 0
# clang-tidy refuses the flags that only GCC knows.
sed -Ei 's/ -(mstringop-strategy=libcall|fno-gnu-unique)//g' "$build/lint/compile_commands.json"
check "clang-tidy" tidy_host
check "clang-tidy for macOS" tidy_darwin

if ((${#failed[@]})); then
    printf 'lint: failed: %s\n' "${failed[@]}" >&2
    exit 1
fi
