"""The board: one painter for the screen and for every export, and the canvas that shows it."""
