"""The lessons' widgets. Put one on the last line of a cell: `SentinelLoop()`."""

lazy from riskbattle.widgets.convergence import Convergence
lazy from riskbattle.widgets.house_rules import HouseRules
lazy from riskbattle.widgets.invasion import Invasion
lazy from riskbattle.widgets.one_battle import OneBattle
lazy from riskbattle.widgets.sentinel_loop import SentinelLoop
lazy from riskbattle.widgets.step_through import StepThrough

__all__ = ["Convergence", "HouseRules", "Invasion", "OneBattle", "SentinelLoop", "StepThrough"]
