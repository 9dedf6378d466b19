"""Learning from cases, and reasoning with what was learned."""
