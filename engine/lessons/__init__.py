"""Lessons: a world, settings and captioned steps in a file. The engine plays them, and so computes every number."""
