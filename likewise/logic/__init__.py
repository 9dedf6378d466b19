"""A library as Prolog sees it: its names and facts, the goals put to it, and what a user's rules derive from it."""
