"""The similarity of places: a latitude and a longitude, which act as one attribute."""

from likewise.kb.names import folded
from likewise.kb.table import Table


def place_in(table: Table) -> tuple[int, int] | None:
    """Return the positions of latitude and longitude, if the table has both."""
    last_words = [folded(c.attribute.name.replace(".", " ")).split()[-1:] if c.attribute.numeric else [] for c in table]
    found = [
        [at for at, words in enumerate(last_words) if set(words) & names]
        for names in ({"lat", "latitude"}, {"lon", "long", "lng", "longitude"})
    ]
    return (min(found[0][0], found[1][0]), max(found[0][0], found[1][0])) if all(found) else None
