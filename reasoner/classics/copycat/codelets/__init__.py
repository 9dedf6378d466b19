"""The small actions of a run, by family. A scout proposes a structure, a tester vets it and a builder fights for it."""
