"""Many estimates at once, and questions about them: evaluate, audit, fill and why not."""
