"""Homework: the usual mistakes, the check of a student's own code, and exercises to be done by hand."""
