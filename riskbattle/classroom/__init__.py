"""Tools for teaching. Only `cli` and the public names in `riskbattle` import them.

- `checks` tests one function of a student's, in a notebook, and explains the first failure.
- `notebook_tools` copies, validates and exports notebooks, and writes the homework's files.
- `grading` marks a class's homework. It uses `checks`, so a mistake gets the same feedback there.

All three take the names of the functions and the files from `assignment`.
"""
