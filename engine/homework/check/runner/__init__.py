"""What runs in the process of a student's code. It needs only the standard library and numpy, so it starts quickly."""
