"""Classic models of analogy. They depend on the core, and the core never on them."""
