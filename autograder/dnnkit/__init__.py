"""Keras assignments on deep networks, and their autograder."""
