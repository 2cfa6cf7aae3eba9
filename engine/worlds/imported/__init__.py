"""Worlds that were written for other tools. Each reader gives the text of a world file, and says what it assumed."""
