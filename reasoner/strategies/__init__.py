"""The theories of estimation, by name. Each is imported when it is first asked for."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from likewise.kb.errors import unknown_name
from likewise.reasoner.strategies.settings import read_settings
from likewise.reasoner.strategy import Strategy

STRATEGIES = {
    "default": "analogy:Default",
    "paper": "analogy:Paper",
    "blending": "strategies.blending.strategy:ActR",
    "proportions": "strategies.proportions.strategy:Proportions",
    "anchoring": "strategies.anchoring.strategy:Anchoring",
    "auto": "strategies.auto.strategy:Auto",
}


def strategy_class(name: str) -> type[Strategy]:
    if not isinstance(name, str) or name not in STRATEGIES:
        raise unknown_name("strategy", name, STRATEGIES)
    module, _, attribute = STRATEGIES[name].partition(":")
    found: type[Strategy] = getattr(import_module(f"likewise.reasoner.{module}"), attribute)
    return found


def strategy_named(name: str, settings: Mapping[str, Any], read_amount: Callable[[Any], Any] = float) -> Strategy:
    """Settings may be text. `read_amount` reads one that is a value of the quantity, such as "$300,000"."""
    strategy = strategy_class(name)
    return strategy(**read_settings(strategy, settings, read_amount))
