"""Text as rows of cells, and cells as headings, names and numbers. Nothing here knows of a world."""
