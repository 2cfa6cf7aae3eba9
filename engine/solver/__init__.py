"""Exact values from a world's outcomes."""
