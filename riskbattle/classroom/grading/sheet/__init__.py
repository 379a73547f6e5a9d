"""Stage 4: update the marks CSV, keeping every cell that the teacher typed.

`marks_csv` loads the CSV, appends a row for each new report, and saves it. While loading,
`written_names` checks that the names which `grade` wrote have survived the spreadsheet program.
`totals` reads one row's marks, and tells a typed total from a computed one by the row's `computed`
cell. `results` applies that to every student's row, and returns a `RowResult` for each, from which
the outputs and the gradebook are written.
"""
