"""Calibrating a range on what the pipeline does, where that is more than a model does by itself."""
