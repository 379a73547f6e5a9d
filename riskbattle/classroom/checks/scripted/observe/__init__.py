"""Stage 1: running the student's code. Nothing here decides whether it is right.

`scenarios` lists the counts and dice to try. `calls` tries them on a function, and `sessions` on a
program, as its user. In both, a `dice_observer.DiceObserver` supplies the dice and logs the calls
of the utilities. `program` collects all the sessions of one program into a `ProgramObservation`.
"""
