#!/usr/bin/env bash
# Prints the project's C, C++ and Objective-C files, one a line.
set -euo pipefail
cd "$(dirname "$0")/.."

find bench examples fuzz include scripts sdk src tests -name '*.[chm]' -o -name '*.cpp' | sort
