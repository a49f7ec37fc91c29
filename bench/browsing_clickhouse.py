"""The dashboard's pages with the same million events in the current ClickHouse, through chdb.

The server is sent one event of each bug. ClickHouse makes the rest from those, which saves minutes.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

from browsing import CALLERS, EVENTS, FUNCTIONS, Crash, draw_crashes, fill, measure, print_rows
from serving import await_port, free_port, serve
from workspace import BENCH, CACHE

FRONT = BENCH.parent / "tests/support/services/chdb_front.py"
FIELDS = ("number", "bug", "caller", "version", "system", "model", "user", "plan", "days_ago")
RUNS = 3

# What browsing.py's envelopes come to. Each row of `seed` has what is the same in all of a bug.
VARIED = """
    MD5(toString(n_number)) AS id,
    seed.received_ms - n_days_ago * 86400000 AS received_ms,
    seed.received_ms - n_days_ago * 86400000 AS occurred_ms,
    reinterpretAsUInt64(reverse(left(SHA256('user-' || n_user), 8))) AS user_digest,
    'shop@1.' || n_version AS release,
    'iOS 17.' || n_system AS os,
    'iPhone' || n_model || ',1' AS device,
    ['plan', 'region'] AS tag_keys,
    ['plan-' || n_plan, 'region-' || n_user % 150] AS tag_values
"""
STACK = "cityHash64(n_bug, n_caller) AS stack"
VARIED_STACK = f"""
    {STACK},
    seed.received_ms - n_days_ago * 86400000 AS received_ms,
    seed.received_ms - n_days_ago * 86400000 AS occurred_ms,
    'shop@1.' || n_version AS release,
    arrayPushBack(
        arrayPopBack(seed.functions),
        '-[ShopController' || (n_bug * {CALLERS} + n_caller) % {FUNCTIONS}
            || ' updateCartWithItem:]'
    ) AS functions
"""


@contextmanager
def chdb(folder: Path) -> Iterator[str]:
    port = free_port()
    with subprocess.Popen([sys.executable, "-I", FRONT, folder, str(port)]) as process:
        try:
            await_port(process, port)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def _run(url: str, body: str, parameters: str = "") -> None:
    urlopen(f"{url}/?database=faultline{parameters}", body.encode()).close()


def multiply(url: str, crashes: Sequence[Crash]) -> None:
    """Replaces the events that were sent with all of `crashes`, each received as it occurred."""
    columns = ", ".join(f"n_{name} UInt64" for name in FIELDS)
    _run(url, f"CREATE TABLE crashes ({columns}) ENGINE = Memory")
    rows = "".join(
        f"{c.number},{c.bug},{c.caller},{c.release},{c.system},{c.device},{c.user},{c.plan},"
        f"{c.days_ago}\n"
        for c in crashes
    )
    _run(url, rows, "&query=INSERT+INTO+crashes+FORMAT+CSV")
    bug = r"toUInt64(extract(arrayStringConcat(functions), 'Bug(\\d+)'))"
    bugs = f"SELECT {bug} AS bug, stack AS s, id AS i FROM stacks JOIN counts_by_group USING stack"
    _run(url, f"CREATE TABLE bugs ENGINE = Memory AS {bugs}")
    for table, varied, link in (
        ("stacks", VARIED_STACK, "seed.stack = s"),
        ("counts_by_group", f"{VARIED}, {STACK}", "seed.id = i"),
        ("events", VARIED, "seed.id = i"),
    ):
        _run(url, f"CREATE OR REPLACE TABLE seed ENGINE = Memory AS SELECT * FROM {table}")
        _run(url, f"TRUNCATE TABLE {table}")
        joined = f"crashes JOIN bugs ON n_bug = bug JOIN seed ON {link}"
        _run(url, f"INSERT INTO {table} SELECT seed.* REPLACE ({varied}) FROM {joined}")


def main() -> int:
    crashes = draw_crashes()
    CACHE.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=CACHE) as folder,
        chdb(Path(folder, "chdb")) as url,
        serve(Path(folder, "data"), "--clickhouse-url", url) as server,
    ):
        fill(server, list({crash.bug: crash for crash in crashes}.values()))
        multiply(url, crashes)
        rows = list(measure(server, crashes, RUNS))
    print(f"\n**The dashboard on ClickHouse** with {EVENTS:,} events, against SQLite's target\n")
    print_rows(rows)
    return 0 if all(is_right for _, is_right in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
