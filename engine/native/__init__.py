"""Compiled code's footing: the only use of numba, and the random number generator."""
