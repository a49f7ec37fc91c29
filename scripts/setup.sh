#!/usr/bin/env bash
# Installs the system packages that a kind of work needs and that are missing.
# Usage: setup.sh BUILD_DIR build|curl|python|llvm|bench|fuzz|test|cluster|lint|package|fresh
set -euo pipefail

here=$(dirname "$0")
if [[ ${FAULTLINE_NO_SETUP:-} ]]; then
    exit 0
elif [[ $OSTYPE == darwin* ]]; then
    exec "$here/setup/homebrew.sh" "$1" "$2"
elif command -v apt-get >/dev/null; then
    "$here/setup/apt.sh" "$2"
    [[ $2 != test ]] || "$here/setup/nginx.sh" "$1"
elif [[ ! -d $1 ]]; then
    echo "setup: this system has no apt; install the packages that docs/building.md lists" >&2
fi
