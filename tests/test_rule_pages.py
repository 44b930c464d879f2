from rule_pages import FOLDER, pages


def test_no_page_is_stale():
    fresh, stored = pages(), {file.name: file.read_text() for file in FOLDER.glob("*.md")}
    stale = sorted(name for name in fresh.keys() | stored.keys() if fresh.get(name) != stored.get(name))
    assert not stale, "run .venv/bin/python tests/rule_pages.py"
