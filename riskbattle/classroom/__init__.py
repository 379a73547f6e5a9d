"""Tools for teaching with the module: checks, grading, and the notebook commands."""
