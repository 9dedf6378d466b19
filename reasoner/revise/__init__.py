"""Revise: the steps that may follow a value, such as a rule's bounds."""
