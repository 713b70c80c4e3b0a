"""Grading under stock Otter and on Gradescope."""
