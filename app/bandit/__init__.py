"""Pulling a bandit's arms by hand, against the learner."""
