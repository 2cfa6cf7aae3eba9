"""The agent: its policies, its update rules and the one loop that runs them."""
