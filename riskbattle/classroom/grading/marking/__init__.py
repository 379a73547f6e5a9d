"""Stage 3: mark one submission's `Observations`. Everything here is a pure function.

`elements` lists the tests of each element of the rubric. `faults` turns the observations into one
`Fault` for each mistake, with the tests that it fails, the most important first. `rubric` computes
the marks from those, and returns the `GradeReport`.
"""
