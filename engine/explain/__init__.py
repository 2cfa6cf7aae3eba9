"""Updates, backups and equations in words and numbers. It is data, not markup, and comes from what was recorded."""
