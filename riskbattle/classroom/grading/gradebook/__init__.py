"""Stage 6: fill one column of the course platform's gradebook export.

`export` reads the export, and finds the column and its maximum. `roster` reads the ids and names
in its rows, and `matching` finds the row of each `RowResult` among them. `filling` scales each
finished and matched result, and writes a copy of the export.
"""
