"""What a learner and a planner have in common: the interface, checkpoints and snapshots."""
