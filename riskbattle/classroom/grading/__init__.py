"""Grading homework. No lesson imports this package.

In the teacher's process, `class_grading` lists a `download`, and `execution` starts a `worker` for
each `submission`. There, under `process_limits`, the `rubric` runs the `program`.
"""
