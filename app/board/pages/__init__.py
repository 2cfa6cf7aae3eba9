"""A lesson's page as a slide, on any painter. `painter.paint_page` is the way in, and each subject has a module."""
