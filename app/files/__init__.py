"""Opening and saving in the window, and keeping what has not been saved."""
