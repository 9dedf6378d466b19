"""Copycat (Hofstadter and Mitchell, "The Copycat Project", 1994): if abc becomes abd, what does ijk become?

Codelets drawn from a coderack compete to build a reading of the strings in a workspace. They activate concepts in a
slipnet, which sends out more codelets in turn. Temperature measures how poor the reading still is, and sets how random
every choice is.
"""

from likewise.reasoner.classics.copycat.run import Run
from likewise.reasoner.classics.copycat.solving import Answer, solve, tally

__all__ = ["Answer", "Run", "solve", "tally"]
