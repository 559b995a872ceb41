"""Compares the libraries with their peers in Python. It has its own requirements."""
