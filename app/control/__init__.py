"""What drives a run: the worker thread, sessions, playback and the state of the view."""
