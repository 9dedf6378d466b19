"""The theories of estimation, by name. Each is imported when it is first asked for."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from likewise.kb.errors import LikewiseError, unknown_name
from likewise.reasoner.learn.strategy import Strategy
from likewise.reasoner.strategies.settings import settings_of

STRATEGIES = {
    "default": "learn.default:Default",
    "paper": "strategies.paper:Paper",
    "blending": "strategies.blending.strategy:ActR",
    "proportions": "strategies.proportions.strategy:Proportions",
    "anchoring": "strategies.anchoring.strategy:Anchoring",
    "auto": "strategies.auto.strategy:Auto",
}
# Settings that ask for a strategy by themselves.
_IMPLIED = {"anchor": "anchoring", "budget": "auto"}


def strategy_class(name: str) -> type[Strategy]:
    if not isinstance(name, str) or name not in STRATEGIES:
        raise unknown_name("strategy", name, STRATEGIES)
    module, _, attribute = STRATEGIES[name].partition(":")
    found: type[Strategy] = getattr(import_module(f"likewise.reasoner.{module}"), attribute)
    return found


def keywords_for(name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return a strategy's name and settings as keywords. A setting that is None keeps its default."""
    given = {key: value for key, value in settings.items() if value is not None}
    name = next((_IMPLIED[key] for key in given if key in _IMPLIED), name) if name == "default" else name
    known = settings_of(strategy_class(name))
    for key in given:
        if key not in known:
            raise LikewiseError(
                f'Strategy "{name}": {unknown_name("setting", key, known)}{"" if known else " It has none."}'
            )
    return {"strategy": name, **given}


def strategy_named(name: str, settings: Mapping[str, Any], read_amount: Callable[[Any], Any] = float) -> Strategy:
    """Settings may be text. `read_amount` reads one that is a value of the quantity, such as "$300,000"."""
    given = keywords_for(name, settings)
    strategy = strategy_class(given.pop("strategy"))
    return strategy(**{key: settings_of(strategy)[key].read(key, value, read_amount) for key, value in given.items()})
