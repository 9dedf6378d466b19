"""Reuse: adjusting the analogs, weighing them, and setting a range around their blend."""
