"""Stage 2: run one submission, and record what it does. Nothing here decides a mark.

In the teacher's process, `execution` copies the files. It asks a `launcher` process for a `worker`
process, which runs under `process_limits`. The other modules run only in the worker:

    observer        runs the steps below in order, and collects the `observations`.
    source_files    compiles the files.
    loader          runs them, and serves their imports of each other.
    functions       finds the function that has each of the assignment's five roles.
    utility_checks  checks each of the four utilities.
    program_checks  checks the whole program, and again with `references` for wrong utilities.
    findings        converts each failure of those checks to plain data.

The worker passes the observations to `marking`, and sends the report back to `execution`.
"""
