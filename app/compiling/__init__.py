"""Compiling ahead of need: the loop of the run on show, and in idle time what the built-in lessons use."""
