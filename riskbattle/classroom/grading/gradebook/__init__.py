"""Stage 6: fill one column of the course platform's gradebook export.

`export` reads the export, and finds the column and its maximum. `roster` reads the ids and names
in its rows, and `matching` finds the row of each `RowResult` among them. `names` compares two
spellings of a name. `filling` scales each finished and matched result, and writes a copy.
"""
