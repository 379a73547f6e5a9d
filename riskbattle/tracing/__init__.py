"""Runs a student's code without letting it hang the notebook, and records what it did.

Running. Every call of a student's code goes through a `monitor.Monitor`, and gives a
`results.CallResult`. The monitor is built from these parts:

- `allowlist` says which code is the student's, and `introspection` inspects a function.
- `events` listens to `sys.monitoring`, and passes its events to an optional observer.
- `step_counter` measures the work done, so that an endless loop is stopped.
- `streams`, `patches` and `random_state` replace input, output, `sleep` and the random state
  during the call, and restore them afterwards.

Recording. `recorder.record_calls` runs a function under the monitor, and returns a
`recording.Recording`, which has one `Step` for each statement that ran:

1. `instrumentation` finds the student's functions, and recompiles them after `probe_insertion`
   has added a call of the recorder around each statement and expression.
2. While they run, `frame_state` keeps each frame's variables and expression values. `values`
   copies those values, and formats and compares the copies.
3. For display, `evaluation` turns a step's values into stages: `a > b`, `4 > 2`, `True`.

Simulating. `battle_runner` runs a student's battle function for `simulate(battle=...)`, and
`battle_fit` says whether its outcomes fit the exact odds.

`source_display` is `show_source`.
"""
