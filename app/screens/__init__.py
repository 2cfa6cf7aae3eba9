"""The window's screens, and the bar that leads to them."""
