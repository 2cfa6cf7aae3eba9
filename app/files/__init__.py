"""Opening and saving in the window, and the autosave of what has not been saved."""
