"""Feedback on a student's function.

`entry_points.check` chooses a checker by the function's name. Each checker works in three stages:

1. Observe. It calls the student's code under a `tracing.monitor.Monitor`, and keeps the results.
   `calls.Call` is all that is needed to repeat one call, and `terminal` captures its text.
2. Judge. It compares those results with the expected ones (`matching`), and returns a
   `failures.Failure` for each difference. A failure names the `criteria` that it breaks.
3. Explain. `hints` traces the failing call, and adds a hint if a rule in `trace_mistakes` proves
   one. `feedback` formats the verdict, with the `transcript` and the `input_grid`.

| Module              | Checks                                                                     |
|---------------------|----------------------------------------------------------------------------|
| `exercise`          | Any function whose behaviour depends only on its arguments and typed lines |
| `utility_exercises` | `biggest_die`, `second_die` and `battle_score`, each declared as such      |
| `lesson_exercises`  | The lessons' other functions of that kind                                  |
| `challenges`        | The lessons' optional challenges, which are of that kind too               |
| `die_exercise`      | `new_die_val`, by statistics                                               |
| `scripted`          | Code that rolls dice: `fight_battles`, `estimate_ties`, `invade`, programs |
| `checklist`         | `main`: it shows the judgement of `scripted` as six steps                  |

An `exercise` is observed by `trials`, and judged by `trial_failures`. `helpers` runs the checks of
the small functions that a larger one calls, and `call_counter` counts those calls. Grading turns
the failures' criteria into marks.

To add an exercise, declare it in `lesson_exercises` and list it in `entry_points.CHECKERS`. To add
a hint, add a wrong implementation to that exercise's `mistakes`, or a rule to `trace_mistakes`.
"""
