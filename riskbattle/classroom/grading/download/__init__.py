"""Stage 1: read the download. Nothing here runs a student's code or writes a file.

`entries` lists the files of a directory or a zip. `layouts` reads the student and the attempt from
each file's path, as the course platform named it. `students` groups the files by student, and keeps
the latest attempt. `submission` reads one student's files, and chooses the source files to grade.
"""
