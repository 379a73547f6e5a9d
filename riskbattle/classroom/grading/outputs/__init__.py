"""Stage 5: write the outputs, from each row's `RowResult`.

`feedback` formats one student's feedback, and `summary` counts the mistakes of the class.
`feedback_files` writes both to the feedback directory, and keeps what the teacher wrote there.
`review_page` renders the summary and every student's marks and code as one HTML page.
`messages` lists the rows that need the teacher's attention, for the terminal.
"""
