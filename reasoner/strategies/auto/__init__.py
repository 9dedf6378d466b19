"""Rational metareasoning: learning which strategy is worth its time (Lieder and others, 2014)."""

from likewise.reasoner.strategies.auto.metareasoning import Metareasoner, Prospect

__all__ = ["Metareasoner", "Prospect"]
