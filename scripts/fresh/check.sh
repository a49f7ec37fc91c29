#!/usr/bin/env bash
# Follows the manual on the last commit, in Debian roots that start with nothing but make and git.
# Usage: check.sh BUILD_DIR [--suite NAME] [--mirror URL] [--copy PATH]... [STEP]...
set -euo pipefail

here=$(dirname "$0")
roots=$(realpath --canonicalize-missing "$1")/fresh
shift
suite=bookworm
mirror=()
copies=(/etc/hosts)
all_steps=(demo test install python package)
steps=()
url=file:///srv/faultline.git

fail() {
    echo "check-fresh: $1" >&2
    exit 2
}

# Arguments: the root's name, and the packages that it has beyond Debian's essential ones.
make_root() {
    local root=$roots/$1
    rm -rf --one-file-system "$root"
    mkdir -p "$root"
    unshare --mount debootstrap --variant=minbase ${2:+"--include=$2"} \
        "$suite" "$root" "${mirror[@]}" >"$root.log" || fail "debootstrap failed; see $root.log"
    cp --recursive --dereference --parents "${copies[@]}" "$root"
    # Packages start no services: the root shares this machine's network.
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
    chmod +x "$root/usr/sbin/policy-rc.d"
}

# Arguments: the root's name, and a shell command.
inside() {
    "$here/enter.sh" "$roots/$1" "$2"
}

# Arguments: the root's name, and a shell command to run among the samples, with no checkout.
elsewhere() {
    local job=$roots/$1/srv/job
    rm -rf "$job"
    mkdir -p "$job"
    git archive HEAD examples/Shop.app.dSYM examples/Shop.crash | tar -x -C "$job"
    git archive --output="$job/Shop.zip" HEAD examples/Shop.app.dSYM
    cp "$here/job.sh" "$job"
    inside "$1" "[ ! -d faultline ] || mount -t tmpfs hidden faultline; cd /srv/job; $2"
}

step_demo() {
    make_root source make,git
    git clone --quiet --bare --no-local . "$roots/source${url#file://}"
    inside source "git clone $url; cd faultline; make demo
        build/faultline symbolicate -s examples/Shop.app.dSYM examples/Shop.crash | grep Cart.m:15"
}

step_test() {
    inside source "cd faultline; make test"
}

step_install() {
    inside source "cd faultline; make install"
    elsewhere source ./job.sh
}

step_python() {
    inside source "make -C faultline setup-build setup-python
        python3 -m venv --clear /srv/venv; /srv/venv/bin/pip install git+$url"
    elsewhere source "/srv/venv/bin/python -c 'import faultline, sys
print(faultline.symbolicate(sys.stdin.read(), \"Shop.zip\").output)' <examples/Shop.crash |
        grep Cart.m:15"
}

step_package() {
    inside source "cd faultline; make package"
    make_root package
    cp "$roots"/source/root/faultline/build/faultline_*.deb "$roots/package/srv"
    inside package "apt-get -qq update
        DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends /srv/*.deb"
    elsewhere package ./job.sh
}

while (($#)); do
    case $1 in
    --suite) suite=${2:?needs a Debian release} && shift ;;
    --mirror) mirror=("${2:?needs a URL}") && shift ;;
    --copy) copies+=("$(realpath --no-symlinks "${2:?needs a file or folder}")") && shift ;;
    *)
        [[ " ${all_steps[*]} " == *" $1 "* ]] || fail "$1 is not a step; choose from: ${all_steps[*]}"
        steps+=("$1")
        ;;
    esac
    shift
done
((${#steps[@]})) || steps=("${all_steps[@]}")
((EUID == 0)) || fail "debootstrap and chroot need root; run this with sudo"
[[ ${steps[0]} == demo || -d $roots/source ]] || fail "there is no root yet; run the step demo first"

for step in "${steps[@]}"; do
    echo "check-fresh: $step" >&2
    began=$SECONDS
    "step_$step"
    echo "check-fresh: $step passed in $((SECONDS - began)) s" >&2
done
