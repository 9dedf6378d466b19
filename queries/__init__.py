"""Named SPARQL queries, one question a file."""

import re
from pathlib import Path


def named_queries() -> dict[str, str]:
    """Return the text of each shipped query, by name."""
    files = sorted(Path(__file__).parent.glob("*.rq"))
    return {file.stem: file.read_text(encoding="utf-8") for file in files}


def question_of(query: str) -> tuple[str, list[str]]:
    """Return the question and the parameters that a query's opening comments state."""
    question, parameters = (re.search(rf"(?m)^# {name}:\s*(.*)", query) for name in ("Question", "Parameters"))
    return question[1] if question else "", re.findall(r"\?(\w+)", parameters[1] if parameters else "")
