"""Importing into a library that already has cases. docs/knowledge-bases.md gives the rules.

`series` records what each source brought, and `own_changes` what the user has changed since. `recognition` finds
the case of each row, `blanks` that of each blank node, and `comparison` weighs the export against the library.
"""
