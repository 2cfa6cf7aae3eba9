"""The pictures of worlds whose state is a few real numbers: the thing that moves, and maps of its space."""
