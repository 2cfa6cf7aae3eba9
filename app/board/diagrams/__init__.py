"""Backup diagrams, Bellman trees, the learned model and the pseudo-code."""
