"""Learning curves and comparisons."""
