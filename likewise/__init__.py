"""Estimate any number by analogy with known cases. The explanation is the calculation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from likewise.kb.errors import FormatWarning, LikewiseError, ReadWarning

if TYPE_CHECKING:
    from likewise.estimators import AnalogicalClassifier, AnalogicalImputer, AnalogicalRegressor
    from likewise.kb.folder.upkeep import backup, check
    from likewise.kb.refresh.report import ConflictError
    from likewise.knowledge_base import KnowledgeBase
    from likewise.ratios import ratio_study
    from likewise.reasoner.assess.overruns.forecast import Forecast
    from likewise.reasoner.assess.ratios.study import RatioStudy
    from likewise.reasoner.estimate import Estimate, WhatIf
    from likewise.reasoner.strategies.anchoring import best_bid
    from likewise.reasoner.strategies.blending import Memory
    from likewise.reasoner.structure.matching import Match, generalise, match
    from likewise.rolls import Roll
    from likewise.saved import SavedEstimate
    from likewise.warning import EstimateWarning

__all__ = [
    "AnalogicalClassifier",
    "AnalogicalImputer",
    "AnalogicalRegressor",
    "ConflictError",
    "Estimate",
    "EstimateWarning",
    "Forecast",
    "FormatWarning",
    "KnowledgeBase",
    "LikewiseError",
    "Match",
    "Memory",
    "RatioStudy",
    "ReadWarning",
    "Roll",
    "SavedEstimate",
    "WhatIf",
    "backup",
    "best_bid",
    "check",
    "generalise",
    "match",
    "ratio_study",
]

# Imported on first use, so that the command line never waits for scikit-learn.
_HOMES = {
    "AnalogicalClassifier": "estimators",
    "AnalogicalImputer": "estimators",
    "AnalogicalRegressor": "estimators",
    "ConflictError": "kb.refresh.report",
    "Estimate": "reasoner.estimate",
    "EstimateWarning": "warning",
    "Forecast": "reasoner.assess.overruns.forecast",
    "KnowledgeBase": "knowledge_base",
    "Match": "reasoner.structure.matching",
    "Memory": "reasoner.strategies.blending",
    "RatioStudy": "reasoner.assess.ratios.study",
    "Roll": "rolls",
    "SavedEstimate": "saved",
    "WhatIf": "reasoner.estimate",
    "backup": "kb.folder.upkeep",
    "best_bid": "reasoner.strategies.anchoring",
    "check": "kb.folder.upkeep",
    "generalise": "reasoner.structure.matching",
    "match": "reasoner.structure.matching",
    "ratio_study": "ratios",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'likewise' has no attribute {name!r}")
    return getattr(import_module(f"likewise.{_HOMES[name]}"), name)
