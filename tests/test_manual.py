"""The manual's links lead somewhere, and its versions are the code's."""

import re

from support.folders import CHECKOUT

README = CHECKOUT / "README.md"
PAGES = sorted((CHECKOUT / "docs").glob("*.md"))

# Each format's file, and what precedes its version there. With None, its migrations are counted.
VERSIONS = {
    "Index": ("src/index/format.h", "FL_INDEX_VERSION = "),
    "Unwind file": ("src/store/unwind_file.h", "FL_UNWIND_VERSION = "),
    "Names-only index": ("src/index/names_index.h", "FL_NAMES_VERSION = "),
    "Store": ("src/store/layout.h", "FL_STORE_VERSION = "),
    "Cache of sources": ("src/store/remote/cache.c", 'VERSION_FOLDER "v'),
    "Crash record": ("src/wire/record.h", "FL_RECORD_VERSION = "),
    "History": ("sdk/crash/history/tally.c", "VERSION = "),
    "Session": ("sdk/crash/history/sessions.c", "FLSESS"),
    "Pauses in sending": ("sdk/crash/delivery/pauses.c", "FLWAIT"),
    "Launch ledger": ("sdk/crash/failover/ledger.h", r"launches\.v"),
    "Data folder": ("src/server/data_folder.c", 'VERSION_LINE "version '),
    "Upload tokens": ("src/server/token_files.c", "FILE_VERSION = "),
    "Queue": ("src/triage/queue/message_table.c", None),
    "Event store": ("src/triage/events/sqlite/store.c", None),
    "Registry": ("src/triage/registry/registry.c", None),
    "Event's detail": ("src/triage/grouping/detail.c", "DETAIL_VERSION = "),
    "Rules of grouping": ("src/triage/grouping/key.h", "FL_GROUPING_VERSION = "),
    "PostgreSQL's schema": ("src/triage/registry/postgres_registry.c", None),
    "ClickHouse's schema": ("src/triage/events/clickhouse/schema.h", "SCHEMA_VERSION = "),
    "Kafka's record": ("src/triage/queue/kafka/record.c", "VERSION = "),
    "Bucket": ("src/server/shared/objects.c", "symbols/v"),
    "Protocol": ("src/wire/reload_channel.h", "FL_RELOAD_VERSION = "),
    "Journal of patches": ("src/reload/session/journal.c", "JOURNAL_VERSION = "),
    "Cached commands": ("src/reload/commands/cache.c", "logged-commands-"),
}


def version_in_code(path, prefix):
    code = (CHECKOUT / path).read_text()
    if prefix:
        return int(re.search(rf"{prefix}(\d+)", code)[1])
    scripts = re.search(r"(?:scripts|migrations)\[\] = \{(.*?)\};", code, re.S)[1]
    return re.sub(r'".*"', "", scripts).count(",") + 1


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_the_readmes_table_lists_every_page():
    table = README.read_text().split("## Manual")[1]
    assert PAGES
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in table] == []


def test_every_link_leads_to_a_file_and_a_heading():
    links = [
        (page, link)
        for page in (README, *PAGES)
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_versions_of_stored_formats_are_those_in_the_code():
    page = (CHECKOUT / "docs/stored-formats.md").read_text()
    rows = re.findall(r"^\| \[(.*?)\]\S* \| (\d+) \|", page, re.M)
    listed = {name: int(version) for name, version in rows}
    assert listed == {name: version_in_code(*place) for name, place in VERSIONS.items()}
