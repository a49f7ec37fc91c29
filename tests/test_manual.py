"""The README leads to every page of the manual."""

from support.folders import CHECKOUT


def test_the_readmes_table_lists_every_page():
    table = (CHECKOUT / "README.md").read_text().split("## Manual")[1]
    pages = sorted(page.name for page in (CHECKOUT / "docs").glob("*.md"))
    assert pages
    assert [page for page in pages if f"(docs/{page})" not in table] == []
