"""Running a student's code under one monitor, and recording what it did."""
