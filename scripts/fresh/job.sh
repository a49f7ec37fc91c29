#!/usr/bin/env bash
# Uses the installed command on the samples in this folder, so that each of its parts has to be
# found: the libraries that it loads at first use, the injected library and the server.
set -euo pipefail

line='Cart.m:15'
faultline symbolicate -s examples/Shop.app.dSYM examples/Shop.crash | grep "$line"
faultline symbolicate -s Shop.zip examples/Shop.crash | grep "$line"
(faultline run sh -c 'kill -ABRT $$' 2>&1 || true) | grep 'Exception Type: *SIGABRT'

export FAULTLINE_TOKEN=a-token-for-this-job-alone
touch log
faultline serve --data data --store store --listen 127.0.0.1:0 2>log &
server=$!
trap 'kill "$server"' EXIT
until grep -q '"listening"' log; do
    kill -0 "$server" 2>/dev/null || { cat log >&2; exit 1; }
    sleep 0.1
done
faultline symbols upload --server "$(grep -om1 'http://[0-9.:]*' log)" examples/Shop.app.dSYM
faultline symbolicate --store store examples/Shop.crash | grep "$line"
