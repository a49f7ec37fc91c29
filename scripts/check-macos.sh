#!/usr/bin/env bash
# Compiles the command and the server for macOS and links them, on Linux. They cannot run:
# third-party libraries are left undefined. Then does the same for the SDK, which has none.
# Usage: check-macos.sh BUILD_DIR
set -euo pipefail

out=$1/macos
zig=$(scripts/zig-folder.sh "$1")
export ZIG_GLOBAL_CACHE_DIR=$out/cache ZIG_LOCAL_CACHE_DIR=$out/cache

# What may stay undefined. Anything else is a function of ours, or one that macOS lacks.
compressors='libdeflate_|ZSTD_|Brotli'
demanglers='cplus_demangle|rust_demangle'
cxx='_ZN?K?(8simdjson|St)|_ZT[ISV]|_Z(nw|na|dl|da)|__cxa_|__gxx_'
third_party="^_($compressors|$demanglers|iconv|MHD_|rd_kafka_|yaml_|sqlite3_|argon2|PQ|$cxx)"

# These headers are portable, but the rest of their folder is Linux's.
mkdir -p "$out/include"
ln -sf /usr/include/{archive.h,archive_entry.h,expat*.h,libdeflate.h,libiberty,simdjson*,zstd*.h} \
    "$out/include"
multiarch=/usr/include/$(cc -print-multiarch)
mkdir -p "$out/include/openssl"
ln -sf "$multiarch/curl" /usr/include/{microhttpd.h,usbmuxd.h,yaml.h,zconf.h,zlib.h} "$out/include"
ln -sf /usr/include/{argon2.h,brotli,librdkafka,sqlite3.h} "$out/include"
ln -sf /usr/include/postgresql/{libpq-fe,postgres_ext,pg_config_ext}.h "$out/include"
ln -sf {/usr/include,"$multiarch"}/openssl/*.h "$out/include/openssl"
embed() { od -An -v -tu1 "$1" | sed 's/[0-9]\+/&,/g' >"$out/include/$2"; }
embed docs/openapi.yaml openapi.inc
for shell in bash zsh fish; do
    embed "src/cli/shells/completion.$shell" "completion_$shell.inc"
done
cmake -DFOLDER=src/server/web -DNAMES=index.html -DOUTPUT="$out/include/web_files.inc" \
    -P cmake/EmbedWeb.cmake

flags=(-c -O1 -g0 -Wall -Wextra -Werror -Isrc -Iinclude -isystem "$out/include" -D_GNU_SOURCE
    '-DFL_VERSION="0"' '-DFL_LIBEXEC_FROM_COMMAND="."'
    -DFL_{EXPAT,LIBARCHIVE,LIBCRYPTO,LIBCURL,LIBUSBMUXD,ZLIB}_NAME='"library.dylib"')

# Usage: compile ZIG_TARGET OBJECT_FOLDER EXTENSION DRIVER STANDARD
compile() {
    find src -name "*.$3" ! -name '*_linux.c' -print0 |
        xargs -0 -P "$(nproc)" -I {} \
            "$zig/zig" "$4" -target "$1" -std="$5" "${flags[@]}" {} -o "$2/{}.o"
}

# Usage: link ARCH OBJECT_FOLDER PROGRAM PATTERN_OF_FOLDERS_TO_LEAVE_OUT
link() {
    find "$2" -name '*.o' | grep -Ev "/src/($4)/" >"$2/list"
    ld64.lld-19 -arch "$1" -platform_version macos 13.0 15.0 -undefined dynamic_lookup \
        -filelist "$2/list" "$zig/lib/libc/darwin/libSystem.tbd" -o "$3"

    llvm-nm-19 --undefined-only --format=darwin "$3" |
        sed -n 's/.* \([^ ]*\) (dynamically looked up)$/\1/p' >"$2/undefined"
    if grep -Ev "$third_party" "$2/undefined" >&2; then
        echo "check-macos: $3: the symbols above are not defined" >&2
        exit 1
    fi
    echo "check-macos: linked $3"
}

for arch in arm64 x86_64; do
    target=${arch/arm64/aarch64}-macos.13.0
    objects=$out/$arch
    rm -rf "$objects"
    find src -type d -exec mkdir -p "$objects/{}" ';'
    compile "$target" "$objects" c cc c17
    compile "$target" "$objects" cpp c++ c++17
    link "$arch" "$objects" "$out/faultline-$arch" 'server|triage'
    link "$arch" "$objects" "$out/faultline-server-$arch" 'cli|reload'
done

scripts/darwin/check-sdk.sh "$1"
scripts/darwin/check-simulator.sh "$1"
scripts/darwin/check-swift.sh "$1"
