"""What stands beside a number's digits, such as `$ k`, `Mio €`, `万円`, `m` or `p`, and all that it may mean."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from math import log10
from typing import NamedTuple

import numpy as np

from likewise.kb.read import locales, units

# Eurostat's and SDMX's marks on an observation: break in series, estimated, provisional and so on.
# Several stand in alphabetical order. A last s after other letters is that of bps or fps.
_FLAGS = re.compile(r"(?!bn|cr|cu|.+s)b?c?d?e?f?n?p?r?s?u?z?|E|P")
_NOUGHTS = re.compile(r"(?:['’]|\b1,?)?000'?s?\b")
# The multipliers by which a unit is named.
SCALES = {3: "thousand", 5: "lakh", 6: "million", 7: "crore", 9: "billion", 12: "trillion"}
_SHORT_MULTIPLIERS = ("k", "mn", "bn", "cr", "lac", "mio", "mrd", "mln", "mld", "tsd", "tys")


class Sense(NamedTuple):
    """One meaning of a label: a power of ten, and a unit or a word for what is counted; or a mere status flag."""

    exponent: int = 0
    unit: str | None = None
    is_flag: bool = False

    @property
    def is_word(self) -> bool:
        """Whether its unit is only a word, such as `BHK`, and no unit that is known."""
        return self.unit is not None and not units.is_unit(self.unit)


@lru_cache(maxsize=4096)
def senses(label: str, spaced: bool = True, language: str | None = None) -> tuple[Sense, ...]:
    """Return what a label may mean, with the likeliest first.

    It is `spaced` if it does not touch the digits. A `language` is that of its column's multipliers.

    >>> [(each.exponent, each.unit) for label in ("$ k", "万円", "m") for each in senses(label)]
    [(3, '$'), (4, '¥'), (0, 'm'), (6, None)]
    """
    if not label:
        return (Sense(),)
    word, unit, is_money = _parts(label)
    if is_money:
        exponents = _exponents(word, language or units.language_of(unit)) if word else [0]
        if word.casefold() == "mil" and unit == "$" and not language:
            exponents = [6, 3]  # The dollar of English speakers, or the peso.
        return tuple(Sense(each, unit) for each in exponents) or (Sense(0, f"{unit} {word}"),)
    whole, multiplied = Sense(0, label), tuple(Sense(each, unit) for each in _exponents(word, language))
    if language and multiplied:
        return (*multiplied, *[whole] * bool(units.listed(label)))
    if spaced and _FLAGS.fullmatch(label):
        return (*[whole] * bool(units.listed(label)), Sense(is_flag=True), *multiplied)
    # Short Latin words are units, codes and other languages' words more often than multipliers.
    is_short = word.isascii() and len(word) < 4 and word != "M" and word.casefold() not in _SHORT_MULTIPLIERS
    if is_short or (label == "K" and spaced):
        return (whole, *multiplied)
    return (*multiplied, whole) if units.listed(label) or not multiplied else multiplied


def noughts_in_words(unit: str) -> str:
    """Spell out the noughts of a unit such as `$000` or `'000 t`."""
    return " ".join(_NOUGHTS.sub(" thousand ", unit).split())


def scale_of(unit: str | None) -> Sense:
    """Split a quantity's unit into a power of ten and the rest.

    >>> [scale_of(unit)[:2] for unit in ("million", "$M", "$000", "k€", "km")]
    [(6, None), (6, '$'), (3, '$'), (3, '€'), (0, 'km')]
    """
    if not unit or (units.is_unit(unit) and unit != "M"):
        return Sense(0, unit)
    return senses(noughts_in_words(unit))[0]


def is_a_slip(label: str, spaced: bool) -> bool:
    """Whether a label that is no unit is more likely a mistyped part of its number, as in `16oo` or `1600 x2`."""
    return not (spaced or label in ("nd", "rd", "th")) or bool(re.fullmatch(r"[oOlI]+|[x×]\d", label))


@lru_cache(maxsize=4096)
def _parts(label: str) -> tuple[str, str | None, bool]:
    """Split a label into the word that may be a multiplier and the unit after it, and say if that is money."""
    label = re.sub(r"^T ?(?=€|EUR|CHF|km)", "Tsd ", label)
    money, rest = _money_and_rest(label)
    if money:
        word, slash, per = (part.strip() for part in re.sub(r"\bper ", "/", rest).partition("/"))
        return word, money + slash + per, True
    if " " in label and not units.is_unit(label) and not _exponents(label):
        word, _, unit = label.partition(" ")
        return word, unit, False
    return (label[0], label[1:], False) if is_ideograph(label[0]) and not _exponents(label) else (label, None, False)


def language_of(sizes: Mapping[str, float], decimal_comma: bool) -> str | None:
    """Return the one language whose multipliers explain some labels, given the usual size of each one's numbers.

    English is the likeliest, unless the numbers have a `decimal_comma`. Otherwise it is the language that makes the
    least jump: 930 tn beside 2,4 mn is Swedish, and not in trillions.
    """
    words = {word: log10(size) for label, size in sizes.items() if label and size and (word := _parts(label)[0])}
    if len(words) < 2 or any(units.listed(word) for word in words if len(word) > 1 and word != "mi"):
        return None
    spreads = {}
    for language in (*locales.ENGLISH, *locales.OTHERS):
        exponents = [locales.exponents(word, (language,)) for word in words]
        if all(exponents) and len({each[0] for each in exponents}) > 1:
            spreads[language] = np.ptp([size + each[0] for size, each in zip(words.values(), exponents, strict=True)])
            if language in locales.ENGLISH and not decimal_comma and spreads[language] < 7:
                return language
    return min(spreads, key=spreads.__getitem__, default=None)


def is_ideograph(character: str) -> bool:
    return unicodedata.east_asian_width(character) == "W"


def _money_and_rest(label: str) -> tuple[str | None, str]:
    """Take the currency off either end of a label. In `$ CAD`, the last says more."""
    head, slash, per = label.partition("/")
    money, head = None, head.strip()
    for from_front in (True, False):
        for size in range(min(len(head), 7), 0, -1):
            sign, rest = (head[:size], head[size:]) if from_front else (head[-size:], head[:-size])
            edge = rest[:1] + sign[-1] if from_front else rest[-1:] + sign[0]
            # Letters that touch are one word, but for a multiplier's, as in kEUR and MSEK.
            touching = len(edge) == 2 and edge.isascii() and edge.isalpha()
            if (not touching or (rest in "kKmM" and size > 2)) and (found := units.currency(sign)):
                money, head = found, rest.strip(" .")
                break
    return money, head + slash + per


def _exponents(word: str, language: str | None = None) -> list[int]:
    """Return the powers of ten that a word may stand for, in a `language` if it has the word, or else in any."""
    if len(word) > 1 and is_ideograph(word[0]):
        parts = [_exponents(each) for each in word]  # 千万 is a thousand ten thousands.
        return [sum(each[0] for each in parts)] if all(parts) else []
    if language is None and word.casefold() == "mm":
        return []
    if language and (own := locales.exponents(word, (language,))) and word.casefold() != "billion":
        return own
    if (english := locales.exponents(word, locales.ENGLISH)) and word.casefold() != "mil":
        return english
    is_worth_a_look = language or not word.isascii() or (len(word) > 2 and not units.listed(word))
    return locales.exponents(word, locales.OTHERS) if is_worth_a_look else []
