from rule_pages import FOLDER, pages


def test_no_page_is_stale():
    stale = [path.stem for path, text in pages().items() if not path.exists() or path.read_text() != text]
    assert not stale, f"run .venv/bin/python tests/rule_pages.py {' '.join(stale)}"


def test_no_page_outlives_its_rule():
    assert set(FOLDER.glob("*.md")) <= {FOLDER / "README.md", *pages()}
