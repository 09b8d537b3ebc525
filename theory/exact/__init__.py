"""Runs ordinary Python and NumPy source with the meaning that it has on paper."""
