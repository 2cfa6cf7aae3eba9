"""A run's past: checkpoints, branches, and the histories that are computed from them."""
