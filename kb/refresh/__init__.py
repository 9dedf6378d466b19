"""Importing into a library that already has cases. docs/knowledge-bases.md gives the rules.

`series` records what each source brought, and `own_changes` what the user has changed since. `rows` and `blanks`
recognise the things that have no id, and `comparison` weighs the export against the library, cell by cell.
"""
