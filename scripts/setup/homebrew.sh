#!/usr/bin/env bash
# Installs missing packages on macOS.
# Usage: homebrew.sh BUILD_DIR build|curl|python|llvm|bench|test|lint
set -euo pipefail

if ! command -v brew >/dev/null; then
    echo "setup: Homebrew is needed to install the libraries that docs/building.md lists" >&2
    exit 1
fi

formulae=(cmake ninja libarchive libdeflate simdjson zstd)
formulae+=(argon2 brotli curl expat libmicrohttpd librdkafka libpq libusbmuxd libyaml openssl zlib)
case $2 in
build | curl) ;;
python) formulae+=(python3) ;;
test) formulae+=(bash cmocka fish node pkgconf) ;;
package | fresh)
    echo "setup: this target needs Debian or Ubuntu; on a Mac, use make install" >&2
    exit 1
    ;;
*)
    echo "setup: this target needs Debian's or Ubuntu's LLVM 19 packages" >&2
    exit 1
    ;;
esac

prefix=$(brew --prefix)
wanted=()
for formula in "${formulae[@]}"; do
    [[ -e $prefix/opt/$formula ]] || wanted+=("$formula")
done
if ((${#wanted[@]})); then
    echo "setup: installing with Homebrew: ${wanted[*]}" >&2
    brew install "${wanted[@]}" >&2
fi

# Homebrew has no libiberty, but the sources of its binutils include it.
mkdir -p "$1/deps"
deps=$(cd "$1/deps" && pwd)
if [[ ! -f $deps/lib/libiberty.a ]]; then
    echo "setup: building libiberty into $deps" >&2
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    brew unpack --destdir="$scratch" binutils >&2
    cd "$scratch"/binutils-*/libiberty
    ./configure --quiet CFLAGS="-O2 -fPIC" >&2
    make --silent -j "$(getconf _NPROCESSORS_ONLN)" >&2
    mkdir -p "$deps/include/libiberty" "$deps/lib"
    cp ../include/{ansidecl,demangle,libiberty}.h "$deps/include/libiberty"
    cp libiberty.a "$deps/lib"
fi
