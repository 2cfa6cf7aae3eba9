"""A lesson that is being written: its text, the pages that are added from moments, their previews, and saving."""
