"""Vetting the known cases before anything is learned: copies, values that are not what they seem, and limits."""
