"""The core ontology and example domains, as Turtle."""

from pathlib import Path

DOMAINS = ("basketball", "countries", "houses", "software")


def ontology_path(name: str) -> Path:
    """Return the file of a shipped ontology, such as `core` or `basketball`."""
    return Path(__file__).with_name(f"{name}.ttl")


def ontology_named(name: str) -> Path:
    """Return the file that is named, or else the shipped ontology of that name."""
    return ontology_path(name) if name in DOMAINS and not Path(name).is_file() else Path(name)
