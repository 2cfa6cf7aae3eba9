"""General widgets, which know nothing of a run."""
