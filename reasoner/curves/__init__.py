"""Adjustment curves: what each attribute adds to a quantity, and how that is fitted."""
