"""Estimate any number by analogy with known cases. The explanation is the calculation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from likewise.kb.errors import LikewiseError

if TYPE_CHECKING:
    from likewise.estimators import AnalogicalImputer, AnalogicalRegressor
    from likewise.knowledge_base import KnowledgeBase
    from likewise.reasoner.estimate.result import Estimate
    from likewise.reasoner.matching import Match, generalise, match

__all__ = [
    "AnalogicalImputer",
    "AnalogicalRegressor",
    "Estimate",
    "KnowledgeBase",
    "LikewiseError",
    "Match",
    "generalise",
    "match",
]

# Imported on first use, so that the command line never waits for scikit-learn.
_HOMES = {
    "AnalogicalImputer": "estimators",
    "AnalogicalRegressor": "estimators",
    "Estimate": "reasoner.estimate.result",
    "KnowledgeBase": "knowledge_base",
    "Match": "reasoner.matching",
    "generalise": "reasoner.matching",
    "match": "reasoner.matching",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'likewise' has no attribute {name!r}")
    return getattr(import_module(f"likewise.{_HOMES[name]}"), name)
