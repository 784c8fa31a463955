import os


def matches(path, text):
    """Compares a committed file with what code writes. `make generate` rewrites the file."""
    if os.environ.get("UPDATE_GENERATED"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert text == path.read_text(), "run `make generate`, and read the difference"
