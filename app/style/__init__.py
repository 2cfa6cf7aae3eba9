"""Colours and type, and keeping widgets up to date with the theme and the language."""
