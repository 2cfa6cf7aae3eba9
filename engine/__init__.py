"""qboard's engine."""
