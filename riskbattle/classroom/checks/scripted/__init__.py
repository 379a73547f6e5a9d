"""The checker for code that rolls dice or asks for input.

It runs the student's function and a reference on the same dice and the same typed lines.
"""
