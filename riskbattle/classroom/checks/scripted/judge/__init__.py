"""Stage 2: pure functions from observations to failures. Nothing here runs the student's code.

`program_judgement.judge_program` calls the others, and notes which criteria could be observed.

| Step of the checklist           | Modules                           | Evidence                   |
|---------------------------------|-----------------------------------|----------------------------|
| 1. It asks for a number         | `dialogue`                        | The prompts                |
| 2. -1 ends it                   | `dialogue`                        | What follows -1            |
| 3. It asks again after each run | `dialogue`                        | An end before -1           |
| 4. It fights that many battles  | `counts`                          | The number of scores       |
| 5. It uses the four functions   | `dice_usage`, `structure`         | The utilities' calls       |
| 6. It prints the report         | `report_layout`, `report_figures` | The output, and the scores |

`exceptions` charges an exception to the step during which it was raised. `distribution` judges
step 5 where the dice cannot be followed. `expected_report` says what a turn should have printed,
and `wording` has the sentences and the transcripts that several of these modules share.
"""
