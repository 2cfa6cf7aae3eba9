"""Editing a world file, so that its comments and its order survive."""
