"""What each tab of the window shows."""
