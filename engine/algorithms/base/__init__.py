"""What algorithms share: their interface, the agent as their rules see it, and the parts of each family."""
