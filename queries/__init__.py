"""Named SPARQL queries, one question a file."""

from pathlib import Path


def named_queries() -> dict[str, str]:
    """Return the text of each shipped query, by name."""
    files = sorted(Path(__file__).parent.glob("*.rq"))
    return {file.stem: file.read_text(encoding="utf-8") for file in files}
