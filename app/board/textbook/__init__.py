"""The pictures of the textbook's worlds that are neither grids nor graphs."""
