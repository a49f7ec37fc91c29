#!/usr/bin/env bash
# Runs cmake/Simulator.cmake with stand-ins for Xcode's tools and SDK, and checks that it installs
# libraries for the simulator. Usage: check-simulator.sh BUILD_DIR
set -euo pipefail

zig=$(realpath "$(scripts/zig-folder.sh "$1")")
out=$(realpath -m "$1/macos/simulator")
sdk=$out/iPhoneSimulator17.0.sdk
rm -rf "$out"
mkdir -p "$out/bin" "$sdk/usr/lib"

ln -s "$zig/lib/libc/include/any-macos-any" "$sdk/usr/include"
sed -E 's/-macos\b/-ios-simulator/g' "$zig/lib/libc/darwin/libSystem.tbd" \
    >"$sdk/usr/lib/libSystem.tbd"
for alias in dl pthread; do
    ln -s libSystem.tbd "$sdk/usr/lib/lib$alias.tbd"
done
for finder in xcrun xcodebuild; do
    printf '#!/bin/sh\necho "%s"\n' "$sdk" >"$out/bin/$finder"
    chmod +x "$out/bin/$finder"
done

cat >"$out/toolchain.cmake" <<END
foreach(language C CXX)
  set(CMAKE_\${language}_COMPILER clang-19)
  set(CMAKE_\${language}_COMPILER_TARGET $(uname -m)-apple-ios13-simulator)
endforeach()
set(CMAKE_C_FLAGS_INIT "-isystem $PWD/scripts/darwin/include")
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -fuse-ld=lld)
END
cat >"$out/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.22)
project(host NONE)
set(PROJECT_SOURCE_DIR "$PWD")
set(CMAKE_INSTALL_LIBEXECDIR libexec)
include("$PWD/cmake/Simulator.cmake")
END

export PATH=$out/bin:$PATH
cmake -G Ninja -S "$out" -B "$out/build" >/dev/null
CMAKE_TOOLCHAIN_FILE=$out/toolchain.cmake cmake --build "$out/build" >"$out/log" ||
    { cat "$out/log" >&2 && exit 1; }
cmake --install "$out/build" --prefix "$out" >/dev/null
for name in inject reload; do
    library=$out/libexec/faultline/libfaultline-$name-simulator.dylib
    llvm-objdump-19 --macho --private-headers "$library" | grep 'platform iossimulator' >/dev/null
    echo "check-macos: linked $library"
done
