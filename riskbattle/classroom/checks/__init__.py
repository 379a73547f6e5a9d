"""Feedback on a student's function."""
