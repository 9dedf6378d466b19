"""Messages for a browser. The library's own name the command's flags, where a page has fields."""

import re

from likewise.kb.display import number

# What each flag is called on the pages.
_FIELDS = {
    "id": "Column of ids",
    "ignore": "Leave out",
    "kind": "Read as",
    "unit": "Unit",
    "unknown": "Also means unknown",
    "sheet": "Sheet",
    "encoding": "Encoding",
    "decimal": "Decimal mark",
    "dates": "Order of dates",
    "rows": "Rows",
    "library": "Library",
    "replace": "It is everything",
    "update": "It is only the latest",
    "as-of": "As of",
    "time": "Date of a case",
    "index": "Your own index",
    "base-year": "In the money of",
    "within": "Within",
    "same": "is the target's",
    "where": "Filter",
    "group": "Keep together",
    "pin": "Pin",
    "use": "Use only the pinned cases",
    "weight": "Weight",
    "adjust": "Adjustment",
    "rate": "Rate",
    "keep": "Keep doubtful values",
    "analogs": "Number of analogs",
    "estimated": "Estimated",
    "actual": "Actual",
    "quantity": "Quantity",
    "correct": "Correct the outcome",
    "withdraw": "Withdraw the outcome",
    "sure": "Record it anyway",
}
# Sentences that would still read badly with a field's name in the flag's place.
_PHRASES = {
    r'[Gg]ive (?:it, as in )?--given "[^"]*", or name a --source that has it': "Add an item of that name",
    r"with --given": "with the form",
    r"[Gg]ive it as --id, or --ignore it": "Under Columns, make it the column of ids or leave it out",
    r"leave it out with --ignore": "leave it empty, or leave it out under Columns",
    r"give --keep ID or --keep all": "pin it, or choose “Keep doubtful values”",
    r"--keep copies": "“Keep doubtful values”",
    r"leave out --id": "choose no column of ids",
    r'(?:give )?--id ""': "no column of ids",
    r"give --pin or --use": "pin it",
    r'([Gg])ive --kind "?([^"=]+)=(\w+)"?': r"\1o to Columns and read \2 as a \3",
    r'--unit "([^"=]+)=([^"]*)"': r"\1 the unit \2",
    r'as in --rate "[^":]*:([^"]*)=([^"]*)"': r"such as \2 for \1",
    r"with library= or --library": "in the Library menu",
    r"Record some with `likewise outcome`": "Record some under Outcomes",
    r"which `likewise overrides` lists": "which the Learned page lists",
    r", and send back the cookie it gives": " first",
}
_FLAG = rf"(?<![\w-])--({'|'.join(_FIELDS)})(?![\w-])"
# A flag that is to be given a value, such as "Give --decimal point or comma."
_SETTING = re.compile(rf"\b([Gg])ive {_FLAG} (?!or\b|to\b|and\b)")


def without_flags(message: str) -> str:
    """Reword a message so that it names fields.

    >>> without_flags("It may have the day or the year first. Give --dates day-first or year-first.")
    'It may have the day or the year first. Set “Order of dates” to day-first or year-first.'
    """
    for phrase, replacement in _PHRASES.items():
        message = re.sub(phrase, replacement, message)
    message = _SETTING.sub(lambda found: f"{'S' if found[1] == 'G' else 's'}et “{_FIELDS[found[2]]}” to ", message)
    return re.sub(_FLAG, lambda found: f"“{_FIELDS[found[1]]}”", message)


def rounded(typed: str) -> str:
    """Shorten a number that a change of unit has left with more decimals than anyone types.

    >>> rounded("1614.5865625065"), rounded("0,22956841138659"), rounded("41.7392156"), rounded("1604 8th Ave")
    ('1614.59', '0,229568', '41.7392156', '1604 8th Ave')
    """
    if not (found := re.fullmatch(r"-?\d+([.,])\d{9,}", typed)):
        return typed
    return number(float(typed.replace(",", ".")), grouped=False).replace(".", found[1])
