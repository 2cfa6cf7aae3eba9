"""Formulas as data: terms, the names in them, and rounding that a student can check."""
