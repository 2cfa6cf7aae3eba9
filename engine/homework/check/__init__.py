"""`qboard check`: a student's own update, compared with the engine. It has no window, so it is in English."""
