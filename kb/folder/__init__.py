"""A knowledge base's folder: its files, their checksums, and how processes share them. See docs/folders.md."""
