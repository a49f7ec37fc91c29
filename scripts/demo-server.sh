#!/usr/bin/env bash
# Starts a server, crashes examples/inbox into it, and serves until it is stopped.
# Usage: demo-server.sh FAULTLINE SDK_ARCHIVE
set -euo pipefail

faultline=$1
sdk=$2
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)

secret() {
    od -An -N"$1" -tx1 /dev/urandom | tr -d ' \n'
}

FAULTLINE_TOKEN=$(secret 16)
export FAULTLINE_TOKEN
touch "$work/log"
"$faultline" serve --data "$work/data" --store "$work/data/store" \
    --listen "${FAULTLINE_LISTEN:-127.0.0.1:0}" 2>"$work/log" &
server=$!

clean_up() {
    kill "$server" 2>/dev/null || true
    wait "$server" || true
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 0' INT TERM

# The text of one member, from a line of JSON.
member() {
    sed -n "s/.*\"$1\":\"\([^\"]*\)\".*/\1/p"
}

# Arguments: the path, and any more for curl.
api() {
    curl --fail --silent --show-error --noproxy '*' "${@:2}" \
        --header "Authorization: Bearer $FAULTLINE_TOKEN" "$FAULTLINE_SERVER/api/v1/$1"
}

# Arguments: the version, the user, their plan, and what they do, one visit for each.
customer() {
    local errand
    for errand in "${@:4}" buy; do
        # The subshell keeps the shell's own note of each crash off the terminal.
        ("$work/shop" "$dsn" "$work/$1-$2" "$1" "$2" "$3" "$errand" || true) 2>/dev/null
    done
}

until grep -q '"listening"' "$work/log"; do
    kill -0 "$server" 2>/dev/null || { cat "$work/log" >&2; exit 1; }
    sleep 0.05
done
FAULTLINE_SERVER=$(grep '"listening"' "$work/log" | member url)
export FAULTLINE_SERVER
dsn=$(api projects/1 | member dsn)

echo "Building the shop, and uploading its symbols and sources"
libraries=(-pthread -ldl)
symbols=$work/shop
if [ "$(uname)" = Darwin ]; then
    libraries=(-framework Foundation -lc++)
    symbols=$work/shop.dSYM
fi
"${CC:-cc}" -g -I"$checkout/include" "$checkout"/examples/inbox/*.c "$sdk" "${libraries[@]}" \
    -o "$work/shop"
"$faultline" symbols upload --with-sources "$symbols"

echo "Crashing it"
ulimit -c 0
customer 1.0 ada free buy discontinued buy coupon
customer 1.0 ben plus discontinued discontinued sync
customer 1.0 cleo free buy buy receipt
customer 1.0 dev plus buy buy buy
customer 1.1 ada free buy discontinued buy
customer 1.1 eli plus offers buy sync coupon
customer 1.1 fay free buy buy buy
customer 1.1 gus plus buy buy buy
until api queue | grep -q '"backlog":0'; do
    sleep 0.05
done

password=$(secret 6)
api users --header "Content-Type: application/json" --output /dev/null \
    --data "{\"name\": \"demo\", \"role\": \"admin\", \"password\": \"$password\"}"
cat <<END

Open $FAULTLINE_SERVER and sign in as demo, with the password $password

The JSON:  curl -H 'Authorization: Bearer $FAULTLINE_TOKEN' $FAULTLINE_SERVER/api/v1/projects/1/issues
Crash it:  $work/shop $dsn $work/mine 1.1 me free coupon    (a second run sends the crash)

Ctrl-C stops the server and removes its data.
END
wait "$server"
