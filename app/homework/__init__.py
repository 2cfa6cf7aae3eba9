"""The worked solution of a table of steps, in a window of its own."""
