"""The lesson screen, which shows a lesson's pages, and the way from a page to its live moment and back."""
