"""What a column's name says of its cells."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from likewise.kb.names import words_in
from likewise.kb.read import units
from likewise.kb.read.labels import SCALES, Sense, noughts_in_words, senses


def _any_of(words: str, endings: str = "") -> re.Pattern[str]:
    """Match any of some words, or their plurals; and the `endings` of compounds such as Kaufpreis."""
    return re.compile(
        rf"\b(?:{'|'.join(words.split())})(?:e?s)?\b" + "".join(rf"|{each}\b" for each in endings.split())
    )


_PRICE = _any_of(
    "price cost rent salary salaries wage fee budget revenue sales turnover funding fare spend spending "
    "prix loyer salaire precio prezzo preço preco aluguel alquiler цена",
    "preis miete kosten umsatz prijs 価格 价 价格 家賃",
)
_GROSS = _any_of("gross")
_OTHER_AMOUNT = _any_of(
    r"valuation profit income earning worth capital asset debt gdp (market|assessed|contract|deal)\svalue "
    r"market\scap population pop inhabitant user follower view subscriber visitor download install employee passenger"
)
_ANY_NUMBER = _any_of("value amount total sum rate valeur valor wert")
_EXTENT = _any_of(
    "length height width depth distance dist elevation elev altitude alt diameter radius span frontage thickness "
    "tall long wide deep range jump throw race area surface volume capacity displacement engine weight mass "
    "duration runtime time term tenor age temp temperature longueur largeur hauteur profondeur altura ancho",
    "länge höhe breite tiefe fläche",
)
_COUNT = _any_of("count size exp experience room bedroom bed bath bathroom quantity qty line loc mileage speed")
_SIGNED = _any_of(
    "change diff difference delta growth net log z score elevation elev altitude alt temp temperature time"
)
_YEAR = _any_of("year yr built année annee año ano anno jaar год", r"jahr 年 year\d")
_CALENDAR = _any_of("month mo day hour hr minute min second week year yr time")
_DATE = _any_of("date datum fecha дата", "datum 日期 日付")
_COORDINATE = _any_of("lat lon lng long latitude longitude lattitude longtitude")

_NUMBERED = (
    "row|record|serial|parcel|account|lot|block|plan|volume|mls|listing|invoice|order|ticket|reference|ref|permit"
    "|licen[cs]e|policy|contract|customer|client|employee|project|part|item|model|store|route|flight|tract|case|phone"
)
_NUMBER = r"(?:number|no|nr|num|n°|no de|numero|numéro|#)"
_CODE = re.compile(
    r"(.* )?(id|uuid|zip|zipcode|postcode|postalcode|plz|cep|npa|pincode|fips|sku|isbn|ean|upc|naics|apn|insee)"
    r"|(.* )?address"
    rf"|postal|phone|mls|rownames|unnamed:? \d+|(.* )?({_NUMBERED}) ?{_NUMBER}|{_NUMBER} ({_NUMBERED})"
    r"|postleitzahl|郵便番号|邮编"
)
# These name a code unless they name a measure too, as `lines of code` and `code size` do. A city's blocks are not
# among them: they are numbered along the ground, so their numbers say what lies near.
_LIKELY_CODE = re.compile(
    r"(?!.*\b(of|source|new|reused|coverage|churn|complexity|quality|smells|changes|reviews)\b)"
    r"((.* )?code|(code|código|codigo|codice|cod|id|identifiant) .*|(.* )?tax class( .*)?|\d+(er|e|eme|ème) lot"
    r"|borough|district|ward|region|zone|tract|precinct|(pay|bid) item)"
)
_IN_BRACKETS = re.compile(r"[(\[]\s*(?:in )?([^()\[\]]+?)\s*[)\]]$")
_WIDE_BRACKETS = str.maketrans("（）［］【】", "()[][]")
_LAST_WORD = re.compile(r"[_ ](sqft|sqm|m2|km2|km|cm|mm|kg|lbs?|ft|usd|eur|thousands|millions|billions|lakhs)$", re.I)
_PER = re.compile(r"(?:(?:^|[_ (\[])per[_ ]|/ ?)([^()\[\]/]+?)[)\]]?(?: ?[(\[].*)?$", re.I)


@dataclass(frozen=True)
class Header:
    """A column's name, and what it shows of the values."""

    name: str

    @cached_property
    def _words(self) -> str:
        return words_in(self.name)

    def _has(self, *patterns: re.Pattern[str]) -> bool:
        return any(pattern.search(self._words) for pattern in patterns)

    def mentions(self, word: str) -> bool:
        """Whether it has a word in it, as `Number of beds` has `bed`."""
        return any(each.removesuffix("s") == words_in(word).removesuffix("s") for each in self._words.split())

    @cached_property
    def _unit_in_words(self) -> str | None:
        words = self._words.split()
        phrases = (" ".join(words[at : at + size]) for size in (2, 1) for at in range(len(words) - size + 1))
        return next((each for each in phrases if len(each) > 1 and each != "in" and units.meanings(each)), None)

    def unit_like(self, unit: str) -> str | None:
        """Return its words for a unit that another converts to, as `gross square feet` has for `m2`."""
        named = self._unit_in_words
        if named is None or units.same_unit(unit, named):
            return named
        # A cost per km is no length, and the year in which something was built is no length of time.
        is_other = _PER.search(self.name) or self._has(_PRICE, _CALENDAR)
        return named if units.convertible(unit, named) and not is_other else None

    @property
    def names_a_measure(self) -> bool:
        """Whether it names something that is counted or measured, whose digits are then no code."""
        measures = _PRICE, _GROSS, _OTHER_AMOUNT, _ANY_NUMBER, _EXTENT, _COUNT, _CALENDAR, _DATE, _COORDINATE
        return self._has(*measures) or bool(self.unit)

    @property
    def names_a_code(self) -> bool:
        """Whether, like `ZipCode` or `parcel_id`, it says that its digits are no amount."""
        words = self._words
        if _CODE.fullmatch(words) or re.fullmatch("(.* )?area code", words):
            return True
        return bool(_LIKELY_CODE.fullmatch(words)) and not self.names_a_measure

    @property
    def may_name_a_code(self) -> bool:
        """Whether, like `lot` or `Ticket#`, it names a code in some tables and an amount in others."""
        return bool(re.fullmatch(rf"lot|.+ ?#|(?!.* of ).+ {_NUMBER}", self._words)) and not self.names_a_measure

    @property
    def names_a_date(self) -> bool:
        return self._has(_DATE) or bool(re.search("Date|DATE|(?<![a-z])date", self.name))

    @property
    def names_a_year(self) -> bool:
        return self._has(_YEAR)

    @property
    def names_a_coordinate(self) -> bool:
        return self._has(_COORDINATE)

    @property
    def is_never_negative(self) -> bool:
        return self._has(_EXTENT, _COUNT, _YEAR) and not self._has(_SIGNED)

    @property
    def names_a_price(self) -> bool:
        return self._has(_PRICE) or (self._has(_GROSS) and not self._names_a_size)

    @property
    def _names_a_size(self) -> bool:
        """Whether it does as `gross area` and `gross tons` do, and a film's `gross per week` does not."""
        return self._has(_EXTENT) or bool(self._unit_in_words and not self._has(_CALENDAR))

    @property
    def names_an_amount(self) -> bool:
        """Whether it names money or people, which may well run to millions."""
        return self.names_a_price or self._has(_OTHER_AMOUNT)

    def likely(self, possible: tuple[Sense, ...]) -> tuple[Sense, ...]:
        """Narrow down a label's senses: `m` is a million in a budget, and metres in a height."""
        is_amount, is_extent = self.names_an_amount, self._has(_EXTENT)
        if is_amount == is_extent or any(each.is_flag for each in possible):
            return possible
        if is_amount:
            return tuple(each for each in possible if each.exponent) or possible
        return tuple(each for each in possible if each.unit and not each.is_word) or possible

    @cached_property
    def per(self) -> str | None:
        """The unit that a rate such as `price per sqft` is for, unless it is one of time."""
        found = _PER.search(self.name)
        unit = found[1].replace("_", " ") if found else ""
        return unit if units.meanings(unit) and not _CALENDAR.search(unit.casefold()) else None

    def as_rate(self, unit: str | None) -> str | None:
        """Return a currency as the rate that it is in this column, such as `$/sqft`; any other unit as it is."""
        return f"{unit}/{self.per}" if units.currency(unit) and self.per else unit

    @cached_property
    def unit(self) -> str | None:
        """The unit that it states, as `area (m2)`, `area_sqft` and `sales ($M)` do, and `price_per_sqft` does not."""
        found = _IN_BRACKETS.search(self.name.translate(_WIDE_BRACKETS)) or _LAST_WORD.search(self.name)
        if not found or re.search(r"(?i)((^|[_ ])per|/) ?$", self.name[: found.start()]):
            return None
        if found[0] == "(s)" and self.name[: found.start()][-1:].isalpha() and not self._has(_EXTENT):
            return None
        label = noughts_in_words(found[1]).replace(" of ", " ")
        sense = self.likely(senses(label, spaced=False))[0]
        if sense.is_word or (sense.unit in ("C", "F", "A", "N") and not self._has(_EXTENT)):
            return None
        if sense.exponent:
            return f"{SCALES[sense.exponent]} {sense.unit or ''}".strip() if sense.exponent in SCALES else label
        is_money = units.language_of(sense.unit) is not None
        # A cost is not a length: cost_km is the cost of a kilometre.
        is_rate = self.names_a_price and not (is_money or sense.unit == "%" or self._has(_EXTENT))
        return None if is_rate else self.as_rate(sense.unit)


@lru_cache(maxsize=4096)
def header(name: str) -> Header:
    return Header(name)
