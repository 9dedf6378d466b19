"""Retrieve: finding candidates by attributes, structure and links (MAC), and licensing them in Prolog (FAC)."""
