"""Worksheets on paper: the students' sheets, their keys, and the window's dialog for them."""
