"""Copying, validating and exporting notebooks, and moving a student's code into files."""
