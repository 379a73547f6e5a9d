"""Stage 2: pure functions from observations to failures. Nothing here runs the student's code.

`program.judge_program` calls the others, and notes which criteria could be observed.

| Step of the checklist              | Module              | Evidence                          |
|------------------------------------|---------------------|-----------------------------------|
| 1. It asks for a number of battles | `dialogue`          | The prompts                       |
| 2. -1 ends it                      | `dialogue`          | What follows -1                   |
| 3. It asks again after each run    | `dialogue`          | How a session ends before -1      |
| 4. It fights that many battles     | `counts`            | The number of scores              |
| 5. It uses the four functions      | `dice`, `structure` | The utilities' arguments, calls   |
| 6. It prints the report            | `layout`, `figures` | The printed lines, and the scores |

`errors` charges an exception to the step during which it was raised. `odds` judges step 5 where the
dice cannot be followed. `expected_report` says what a turn should have printed, and `wording` has
the sentences and the transcripts that several of these modules share.
"""
