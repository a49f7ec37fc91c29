#!/usr/bin/env bash
# Compiles the SDK, the guards and the reload agent for Apple's systems and links them against
# libSystem alone, with nothing left undefined. Usage: check-sdk.sh BUILD_DIR [TARGET]...
set -euo pipefail

build=$1
targets=("${@:2}")
if ((${#targets[@]} == 0)); then
    targets=(arm64-apple-ios13 arm64e-apple-ios14 arm64-apple-ios14-simulator
        arm64-apple-macos11 x86_64-apple-macos11)
fi
system=$(scripts/zig-folder.sh "$build")/lib/libc/darwin/libSystem.tbd

# Like Xcode, this compiles the files of every processor for each.
sources() {
    find sdk src/{base,cfi,index,metadata,object,wire} -name '*.c' ! -name '*_linux*'
}

# Usage: compile TARGET FOLDER
compile() {
    sources | xargs dirname | sort -u | sed "s|^|$2/|" | xargs mkdir -p
    sources | xargs -P "$(nproc)" -I {} scripts/darwin/cc.sh "$build" "$1" -Os -c {} -o "$2/{}.o"
}

# Usage: link TARGET FOLDER LIBRARY OBJECT...
link() {
    clang-19 -target "$1" -fuse-ld=lld -shared -nostdlib -Wl,-dead_strip \
        "${@:4}" "$2/libSystem.tbd" -o "$2/$3"
    echo "check-macos: linked $2/$3"
}

for target in "${targets[@]}"; do
    out=$build/macos/$target
    rm -rf "$out"
    compile "$target" "$out"
    if [[ $target == arm64e-* ]]; then
        echo "check-macos: compiled for $target, which lld cannot link"
        continue
    fi

    # Zig has only macOS's list of symbols. The headers refuse what iOS lacks.
    platform=$(sed -E 's/.*-apple-([a-z]+)[0-9]+/\1/' <<<"$target")
    sed -E "s/-macos\b/-$platform/g" "$system" >"$out/libSystem.tbd"
    mapfile -t objects < <(find "$out"/{src,sdk/crash,sdk/objc} -name '*.o')
    mapfile -t guards < <(find "$out/sdk/guard" -name '*.o')
    link "$target" "$out" libfaultline-sdk.dylib "${objects[@]}"
    link "$target" "$out" libfaultline-guard.dylib "${guards[@]}" \
        "$out"/{sdk/objc/,src/base/,src/wire/}*.o "$out/libfaultline-sdk.dylib"
    link "$target" "$out" libfaultline-inject.dylib "${objects[@]}" "${guards[@]}" \
        "$out"/sdk/inject/*.o
    mapfile -t agent < <(find "$out/sdk/reload" -name '*.o')
    link "$target" "$out" libfaultline-reload.dylib "${agent[@]}" "$out"/src/{base,wire}/*.o \
        "$out"/sdk/{objc/,crash/images/,crash/own_thread,crash/stack/registers}*.o
    if [[ $platform == ios ]]; then
        scripts/darwin/check-privacy.sh "$out/libfaultline-sdk.dylib"
    fi
done
