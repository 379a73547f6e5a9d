"""The lessons' widgets. Put one on the last line of a cell: `SentinelLoop()`.

Each widget is a subclass of `base.Widget`, in a module of its own. Data flows in one direction:

1. A control in the browser changes, and its callback calls `Widget.update`.
2. `update` replaces the widget's immutable `state`, and calls `redraw`.
3. `run_simulation` does the slow work for that state, in short slices on the kernel's event loop.
4. `draw` returns a `Content`. Its charts come from a `renderer.ChartRenderer`, which calls the
   drawing functions in `riskbattle.charts`.
5. `frame.Frame` sends that content to the browser, where `static/frame.js` displays it.
6. `draw_controls` sets every control from the state.

Most controls are ipywidgets, from `controls.py`. `SentinelLoop` and `StepThrough` have their own:
`static/console.js` and `static/viewer.js`. These only display what Python computed.

`fallback.py` also stores the content as ordinary outputs, for a notebook that has no kernel.
"""

lazy from riskbattle.widgets.convergence import Convergence
lazy from riskbattle.widgets.house_rules import HouseRules
lazy from riskbattle.widgets.invasion import Invasion
lazy from riskbattle.widgets.one_battle import OneBattle
lazy from riskbattle.widgets.sentinel_loop import SentinelLoop
lazy from riskbattle.widgets.step_through import StepThrough

__all__ = ["Convergence", "HouseRules", "Invasion", "OneBattle", "SentinelLoop", "StepThrough"]
