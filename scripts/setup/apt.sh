#!/usr/bin/env bash
# Installs missing packages on Debian and Ubuntu.
# Usage: apt.sh build|curl|python|llvm|bench|fuzz|test|cluster|lint|package|fresh
set -euo pipefail

build=(build-essential cmake ninja-build libarchive-dev libdeflate-dev libiberty-dev
    libsimdjson-dev libzstd-dev)
build+=(libmicrohttpd-dev librdkafka-dev libusbmuxd-dev libyaml-dev)
build+=(libargon2-dev libbrotli-dev libpq-dev libsqlite3-dev)
build+=(libcurl4-openssl-dev libexpat1-dev libssl-dev zlib1g-dev)
packaging=(dpkg-dev file)
llvm=(clang-19 lld-19 llvm-19)
optional=()
case $1 in
build) required=("${build[@]}") ;;
curl) required=(curl) ;;
python) required=(python3-venv) ;;
package) required=("${packaging[@]}") ;;
fresh) required=(debian-archive-keyring debootstrap git) ;;
llvm) required=("${llvm[@]}") ;;
fuzz) required=("${build[@]}" "${llvm[@]}" dwz libclang-rt-19-dev) ;;
bench) required=("${llvm[@]}" esbuild gobjc libgnustep-base-dev procps wrk) ;;
test)
    required=("${build[@]}" dwz libcmocka-dev man-db pkg-config python3-venv zip)
    required+=(curl debuginfod openssl zstd "${packaging[@]}")
    optional=("${llvm[@]}") # not in every release; the tests that need them skip
    optional+=(libc++-19-dev libc++abi-19-dev systemd)
    required+=(gdb valgrind gobjc libgnustep-base-dev)
    required+=(fish nodejs ruby zsh)
    optional+=(chromium)
    [[ $(uname -m) == aarch64 ]] || required+=(g++-aarch64-linux-gnu)
    required+=(qemu-user)
    ;;
cluster) required=(clickhouse-server default-jre-headless libzookeeper-java postgresql) ;;
lint) required=("${build[@]}" libcmocka-dev clang-format-19 clang-tidy-19 shellcheck
    node-typescript) ;;
*)
    echo "setup: unknown kind of work: $1" >&2
    exit 2
    ;;
esac

# Prints those of its arguments that no installed package is or provides.
missing() {
    local installed package
    installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package} ${Provides} \n' |
        grep '^installed' | tr ',\n' '  ')
    for package; do
        [[ $installed == *" $package "* ]] || echo "$package"
    done
}

# Prints those of its arguments that this release offers.
offered() {
    local package
    for package; do
        if [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]]; then
            echo "$package"
        fi
    done
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "setup: there is no sudo; as root, run: apt-get install ${wanted[*]}" >&2
        exit 1
    fi
}

find_wanted() {
    local absent
    mapfile -t absent < <(missing "${optional[@]}")
    mapfile -t wanted < <(missing "${required[@]}" && offered "${absent[@]}")
}

find_wanted
((${#wanted[@]})) || exit 0

echo "setup: installing with apt-get: ${wanted[*]}" >&2
as_root apt-get -qq update >&2 || echo "setup: going on with the package lists at hand" >&2
find_wanted # again: fresh lists may offer more
as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${wanted[@]}" >&2
