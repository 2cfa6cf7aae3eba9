"""How an action is chosen: one file for each behaviour."""
