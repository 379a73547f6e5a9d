"""The tools that work on notebooks: copying, validating and exporting them, and `save_homework`.

`riskbattle verify` (`commands` prints its results, and those of `pages`):
    1. `notebook_files` finds the notebooks, and calls `verify` for each in a thread.
    2. `execution` runs a notebook in a fresh `kernel`, and returns a `NotebookRun`. It performs the
       actions that `controls` chooses for each cell tagged `test-controls`. The code that must run
       inside the kernel is in `kernel_functions`.
    3. `outputs` converts the outputs to a form that needs no kernel, which `--refresh` stores.
    4. `comparison` compares the stored outputs with the new ones.
    5. `solution_testing` runs the notebook again, with the solutions that `solutions` finds.

`riskbattle pages` shares steps 1 to 3. `pages` then exports HTML, and `page_resources` embeds the
files that the HTML refers to.

`save_homework` is in `homework_export`. It checks the student's functions, gets their source from
`module_builder`, checks that source again, and writes it with `homework_files`.

`lessons` copies the lessons, `lab` opens them in JupyterLab, and `starters` copies the homework's
handout. `cells` defines the notebook types and reads a cell's tags for all of these modules.
"""
