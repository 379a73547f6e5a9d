"""Stage 1: running the student's code. Nothing here creates a failure.

`scenarios` lists the counts and dice to try. `function_runs` tries them on a function, and
`sessions` on a program, as its user. In both, a `dice_observer.DiceObserver` supplies the dice and
logs the calls of the utilities. `program_observation` collects all the sessions of one program.
"""
