"""How two values of one attribute match: a class for each kind of attribute."""
