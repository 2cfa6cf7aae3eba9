"""The picture of a grid, and the cells that other boards borrow."""
