"""Estimate any number by analogy with known cases. The explanation is the calculation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from likewise.kb.errors import FormatWarning, LikewiseError, ReadWarning

if TYPE_CHECKING:
    from likewise.estimators import AnalogicalClassifier, AnalogicalImputer, AnalogicalRegressor
    from likewise.kb.folder.upkeep import backup, check
    from likewise.kb.history import Entry
    from likewise.kb.refresh.report import ConflictError, Imported
    from likewise.knowledge_base import KnowledgeBase
    from likewise.ratios import ratio_study
    from likewise.reasoner.assess.evaluation_result import Evaluation
    from likewise.reasoner.assess.overruns.forecast import Forecast
    from likewise.reasoner.assess.ratios.study import RatioStudy
    from likewise.reasoner.carve.carving import Carving
    from likewise.reasoner.carve.clusters import Generalisation
    from likewise.reasoner.estimate import Estimate, WhatIf
    from likewise.reasoner.proof.analogs import Adjustment, Analog
    from likewise.reasoner.strategies.anchoring import Bid, best_bid
    from likewise.reasoner.strategies.blending import Memory, Recall
    from likewise.reasoner.structure.matching import Match, generalise, match
    from likewise.reproducing import Reproduction
    from likewise.rolls import Roll
    from likewise.saved import SavedEstimate
    from likewise.warning import EstimateWarning

    __version__: str

__all__ = [
    "Adjustment",
    "Analog",
    "AnalogicalClassifier",
    "AnalogicalImputer",
    "AnalogicalRegressor",
    "Bid",
    "Carving",
    "ConflictError",
    "Entry",
    "Estimate",
    "EstimateWarning",
    "Evaluation",
    "Forecast",
    "FormatWarning",
    "Generalisation",
    "Imported",
    "KnowledgeBase",
    "LikewiseError",
    "Match",
    "Memory",
    "RatioStudy",
    "ReadWarning",
    "Recall",
    "Reproduction",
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
    "Adjustment": "reasoner.proof.analogs",
    "Analog": "reasoner.proof.analogs",
    "AnalogicalClassifier": "estimators",
    "AnalogicalImputer": "estimators",
    "AnalogicalRegressor": "estimators",
    "Bid": "reasoner.strategies.anchoring",
    "Carving": "reasoner.carve.carving",
    "ConflictError": "kb.refresh.report",
    "Entry": "kb.history",
    "Estimate": "reasoner.estimate",
    "EstimateWarning": "warning",
    "Evaluation": "reasoner.assess.evaluation_result",
    "Forecast": "reasoner.assess.overruns.forecast",
    "Generalisation": "reasoner.carve.clusters",
    "Imported": "kb.refresh.report",
    "KnowledgeBase": "knowledge_base",
    "Match": "reasoner.structure.matching",
    "Memory": "reasoner.strategies.blending",
    "RatioStudy": "reasoner.assess.ratios.study",
    "Recall": "reasoner.strategies.blending",
    "Reproduction": "reproducing",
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
    if name == "__version__":
        return import_module("importlib.metadata").version("likewise")
    if name not in _HOMES:
        raise AttributeError(f"module 'likewise' has no attribute {name!r}")
    return getattr(import_module(f"likewise.{_HOMES[name]}"), name)
