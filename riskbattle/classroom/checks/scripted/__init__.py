"""The checker for code that rolls dice or asks for counts, so that it has no one right result.

It works in three stages, with immutable data between them.

1. `observe` is the only stage that runs the student's code. It supplies dice and types counts, as
   each `observe.scenarios.Scenario` says, and returns the data classes in `observations`.
2. `judge` has a pure function for each requirement, from those observations to a `Failure`. Each
   requirement has evidence of its own, so one mistake fails one step of the checklist.
3. `checks.hints` and `checks.feedback` explain the failures, as they do for every other check.

`program_check` joins the first two stages for a whole program, `loop_exercises` for
`fight_battles` and `estimate_ties`, and `invade` for that function.

The other modules interpret observations, for both stages:

- `evidence`: which battles a run fought. It counts the calls of `battle_score` where it can.
- `dice_order`: which die belongs to which side, for code that scores battles by itself.
- `report`: which printed lines are the report, and what their figures are.
- `interruptions`: what a program was doing when it raised an exception.
- `totals` and `replay`: the reference results of a battle, and of an invasion.
"""
