"""What the recorder knows about one running call: its current statement and its variables."""

import ast
from collections.abc import Iterator
from itertools import islice
from types import FrameType
from typing import Any

from riskbattle.tracing.evaluation import HIDDEN
from riskbattle.tracing.introspection import get_variables, is_function_or_module
from riskbattle.tracing.recording import Listing, Step, get_expression
from riskbattle.tracing.values import (
    MAX_DISPLAYED_ITEMS,
    NO_VALUE,
    PRIMITIVE_TYPES,
    Difference,
    find_differences,
    format_snapshot,
    take_snapshot,
)

MAX_CHANGES_PER_VARIABLE = 4


class FrameState:
    """Collects the values of one frame's current statement, and makes a Step of them.

    `listing` is the function's source, `stack` is the text of the active calls, and `variables`
    has the snapshots that the first step is compared with.
    """

    def __init__(self, listing: Listing, stack: tuple[str, ...], variables: dict[str, Any]) -> None:
        self.stack = stack
        self.lines = listing.header
        self.statement: ast.AST | None = None
        self.is_pending = False  # whether `lines` have begun, and have no completed step yet
        self._listing = listing
        self._variables = variables  # snapshots at the last step
        self._values: dict[ast.AST, Any] = {}  # snapshots of the statement's expressions
        self._mutables: dict[ast.AST, object] = {}  # the objects that those were copied from

    def begin_statement(self, statement: ast.AST) -> None:
        """Make `statement` current, with no values yet."""
        self.select_statement(statement)
        self.is_pending = True
        self._values = {}
        self._mutables = {}

    def select_statement(self, statement: Any) -> None:
        """Make `statement` current. A compound statement's lines are those of its header."""
        is_compound = hasattr(statement, "body") or hasattr(statement, "cases")
        header = get_expression(statement) if is_compound else statement
        last_line = getattr(header, "end_lineno", statement.lineno)
        self.statement = statement
        self.lines = range(statement.lineno, last_line + 1)

    def store_value(self, node: ast.AST, value: object) -> None:
        """Record that the expression `node` gave `value`."""
        if self._mutables and not isinstance(node, ast.Name | ast.Constant):
            self._forget_changed_values()
        if type(value) in PRIMITIVE_TYPES:
            self._values[node] = value
        elif is_function_or_module(value):
            self._values[node] = HIDDEN
        elif isinstance(value, Iterator):
            self._values[node] = NO_VALUE
        else:
            self._values[node] = take_snapshot(value, MAX_DISPLAYED_ITEMS)
            self._mutables[node] = value

    def repeat_last_value(self, node: ast.AST) -> None:
        """Record that `node` gave the same value as the last expression that was recorded."""
        self._values[node] = next(reversed(self._values.values()))

    def complete_step(self, frame: FrameType, note: str, output: str) -> Step:
        """Return the step for the statement that has just finished in `frame`."""
        for name in _list_assigned_names(self.statement):
            self._variables[name] = NO_VALUE  # an assignment is a change, even to an equal value
        step = self.create_step(frame, note, output)
        self.is_pending = False
        self._values = {}
        return step

    def create_step(self, frame: FrameType, note: str, output: str) -> Step:
        """Return a step with `note`, `output`, and the changes in `frame` since the last step."""
        previous_variables = self._variables
        self._variables = {}
        variable_texts = {}
        changes = {}
        for name, value in get_variables(frame).items():
            snapshot = take_snapshot(value)
            self._variables[name] = snapshot
            differences = _list_changes(name, previous_variables.get(name, NO_VALUE), snapshot)
            if differences:
                changes[name] = differences
            is_global_constant = name.isupper() and name not in frame.f_locals  # such as PROMPT
            if differences or not is_global_constant:
                variable_texts[name] = format_snapshot(snapshot)
        return Step(
            listing=self._listing,
            lines=self.lines,
            stack=self.stack,
            variables=variable_texts,
            changes=changes,
            note=note,
            output=output,
            statement=self.statement,
            values=dict(self._values),
        )

    def _forget_changed_values(self) -> None:
        """Display an operand as source if it has changed, like `dice` in `dice + [dice.pop()]`."""
        for node, mutable in self._mutables.items():
            if take_snapshot(mutable, MAX_DISPLAYED_ITEMS) != self._values[node]:
                self._values[node] = NO_VALUE


def take_global_snapshots(frame: FrameType) -> dict[str, Any]:
    """Return a snapshot of each global variable that the code of `frame` refers to."""
    global_names = get_variables(frame).keys() - frame.f_locals
    return {name: take_snapshot(frame.f_globals[name]) for name in global_names}


def _list_changes(name: str, old: Any, new: Any) -> list[Difference]:
    """Return the first changed parts of the variable `name`, then its value if there are more."""
    if old is new:
        return []
    changes = list(islice(find_differences(name, old, new), MAX_CHANGES_PER_VARIABLE + 1))
    if len(changes) > MAX_CHANGES_PER_VARIABLE:
        changes[-1] = Difference(name, format_snapshot(new))
    return changes


def _list_assigned_names(statement: ast.AST | None) -> list[str]:
    names = []
    for target in getattr(statement, "targets", ()):
        for node in ast.walk(target):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.append(node.id)
    return names
