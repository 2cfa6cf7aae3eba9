"""Planning: exact values from a world's outcomes, the textbook's sweeps, and the Bellman equations."""
