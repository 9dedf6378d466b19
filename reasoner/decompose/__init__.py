"""Answers that need no matching: formulas of other quantities, and stated determinations."""
