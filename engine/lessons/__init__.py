"""Lessons: captioned pages in a file. The engine plays each into data that never changes, and so gives every number."""
