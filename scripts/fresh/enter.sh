#!/usr/bin/env bash
# Runs a shell command in a root's /root, with none of this environment, and prints its times.
# Its mounts and processes are in namespaces of their own, and end with it.
# Usage: enter.sh ROOT COMMAND
set -euo pipefail

if (($$ != 1)); then
    exec unshare --mount --pid --fork --kill-child "$0" "$@"
fi

mount --bind "$1" "$1"
mount -t proc proc "$1/proc"
mount -t sysfs -o ro sysfs "$1/sys"
mount --rbind /dev "$1/dev"
time env --ignore-environment HOME=/root LANG=C.UTF-8 \
    PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    chroot "$1" bash -euo pipefail -c "cd; $2"
