"""The Prolog program, and the bridge to the worker that runs it."""
