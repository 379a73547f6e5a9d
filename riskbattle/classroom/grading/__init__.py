"""Grading the homework. No lesson imports this package.

Start with `pipeline`, which calls the stages in order, and `submission_grading`, which does so for
one submission. Each stage is a subpackage:

    1. download   A directory or zip      ->  a `Student` for each person, and a `Submission` each
    2. running    A `Submission`          ->  `Observations`, made in a worker process
    3. marking    `Observations`          ->  a `GradeReport`, with marks and deductions
    4. sheet      Reports and the CSV     ->  the updated CSV, and a `RowResult` for each student
    5. outputs    The `RowResult`s        ->  the feedback files, the summary and the review page
    6. gradebook  The `RowResult`s        ->  a filled copy of the course platform's export

Stages 2 and 3 run only for a student who has no row yet. Stages 4 to 6 run for every row, so the
teacher's edits to the CSV reach every output. A row is identified by its *label*, which is the
submission's name in the download.

A student's mistake has one form in each stage:

    Failure    From a check, in stage 2. It refers to the student's live functions.
    Finding    The same as plain data, with its cause, its text and its line.
    Fault      In stage 3, one or more findings with one cause, and the rubric's tests that fail.
    Deduction  In the `GradeReport`, what is stored and shown to the student.

The stages share these modules:

    grade_report  The rubric's elements, and the report that the later stages read.
    file_names    Which files are the homework.
    spreadsheet   A CSV file as data.
    output_paths  Where the outputs go.
    records       Each row's report, code and generated feedback, kept from one run to the next.
    migration     Converts the CSV and the records of an earlier release, before stage 2.
    escaping      Makes a student's text safe to print.
"""
