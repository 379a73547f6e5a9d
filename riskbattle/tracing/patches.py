"""Temporary changes to global state while a student's code runs, each with its undo."""

import builtins
import inspect
import os
import random
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from types import FrameType, FunctionType
from typing import Any

from riskbattle.tracing.introspection import Function

CLEAR_SCREEN_COMMANDS = ("cls", "clear", ["cls"], ["clear"])
IPYTHON_BUILTINS = ("input", "exit", "quit")  # IPython puts its own in a notebook's globals
DIE_SIDES = 6

type Namespace = dict[str, Any]

_thread_replacements = threading.local()


class Patches(ExitStack):
    """Closing this stack restores everything that its methods changed."""

    def __init__(self) -> None:
        super().__init__()
        self._replacements: dict[int, object] = {}  # by the id of the original
        self._visited_ids: set[int] = set()

    # Preserving the student's data

    def preserve_globals(self, frame: FrameType) -> None:
        """On exit, restore the globals that the code of `frame` names, and its default values."""
        namespace = frame.f_globals
        for name in frame.f_code.co_names:
            self._preserve_item(namespace, name)
            self._preserve_contents(namespace.get(name))
        function = namespace.get(frame.f_code.co_name)
        if isinstance(function, FunctionType):
            positional_defaults = function.__defaults__ or ()
            keyword_defaults = function.__kwdefaults__ or {}
            for value in [*positional_defaults, *keyword_defaults.values()]:
                self._preserve_contents(value)

    def _preserve_item(self, namespace: Namespace, name: str) -> None:
        if name in namespace:
            self.callback(namespace.__setitem__, name, namespace[name])
        else:
            self.callback(namespace.pop, name, None)

    def _preserve_contents(self, value: Any) -> None:
        """If `value` is a list, dict or set, restore its items on exit."""
        if type(value) not in (list, dict, set) or id(value) in self._visited_ids:
            return
        self._visited_ids.add(id(value))
        add_items = value.extend if type(value) is list else value.update
        self.callback(add_items, value.copy())
        self.callback(value.clear)  # callbacks run in reverse order, so this one is first

    # Replacing names

    def set_item(self, namespace: Namespace, name: str, value: object) -> None:
        """Set `namespace[name]` to `value` until the exit."""
        self._preserve_item(namespace, name)
        namespace[name] = value

    def replace(self, module: object, name: str, replacement: object) -> None:
        """Set the attribute `name` of `module` to `replacement`.

        `replace_aliases` and `replace_captured` then replace other references to the original.
        """
        original = vars(module).get(name)
        if original is not None:
            self._replacements[id(original)] = replacement
        self.set_item(vars(module), name, replacement)

    def replace_aliases(self, namespace: Namespace) -> None:
        """Patch the names in `namespace` for replaced objects, as from `from time import sleep`."""
        if id(namespace) in self._visited_ids:
            return
        self._visited_ids.add(id(namespace))
        for name, value in list(namespace.items()):
            if id(value) in self._replacements:
                self.set_item(namespace, name, self._replacements[id(value)])
            elif name in IPYTHON_BUILTINS and _is_foreign_callable(value, namespace):
                self.set_item(namespace, name, getattr(builtins, name))

    def replace_captured(self, function: FunctionType) -> None:
        """Patch the replaced objects that `function` holds as defaults or in its closure."""
        defaults = function.__defaults__
        if defaults:
            self.callback(setattr, function, "__defaults__", defaults)
            patched_defaults = [self._replacements.get(id(value), value) for value in defaults]
            function.__defaults__ = tuple(patched_defaults)
        for cell in function.__closure__ or ():
            with suppress(ValueError, KeyError):  # the cell is empty, or holds another object
                replacement = self._replacements[id(cell.cell_contents)]
                self.callback(setattr, cell, "cell_contents", cell.cell_contents)
                cell.cell_contents = replacement

    # Replacing side effects

    def replace_side_effects(self, read_input: Callable[[object], str]) -> None:
        """Replace `input` with `read_input`, and disable the calls that would disturb a notebook.

        `sleep` and clearing the screen do nothing. Each way to exit raises SystemExit.
        """
        self._replace_function(builtins, "input", read_input)
        self._replace_function(time, "sleep", lambda seconds: None)
        self._replace_function(os, "system", lambda command: 0)
        self._replace_function(os, "_exit", sys.exit)
        self.replace(builtins, "exit", sys.exit)
        self.replace(builtins, "quit", sys.exit)
        self._ignore_clear_screen("run", result=subprocess.CompletedProcess("", 0))
        self._ignore_clear_screen("call", result=0)

    def _replace_function(self, module: object, name: str, replacement: Function) -> None:
        """Replace a function for this thread and until the exit, even if a module imports it."""
        original = getattr(module, name)
        self.set_item(vars(_thread_replacements), name, replacement)

        def dispatch_call(*arguments: object, **options: object) -> object:
            function = getattr(_thread_replacements, name, original)
            return function(*arguments, **options)

        self.replace(module, name, dispatch_call)

    def _ignore_clear_screen(self, name: str, result: object) -> None:
        """Make `subprocess.<name>` return `result`, if its command would clear the screen."""
        original = getattr(subprocess, name)

        def run_command(args: object, *arguments: object, **options: object) -> object:
            if args in CLEAR_SCREEN_COMMANDS:
                return result
            return original(args, *arguments, **options)

        self._replace_function(subprocess, name, run_command)

    # Supplying dice

    def supply_dice(self, faces: Iterable[int]) -> None:
        """Make each draw from `random` that can be a die give the next of `faces`, if any is left.

        `random.random()` gives a value in that face's sixth of [0, 1).
        """
        self._faces = iter(faces)
        self.callback(setattr, self, "_faces", iter(()))  # a kept alias gets no dice after the exit

        # The functions of `random` are methods of one hidden generator. `randint`, `randrange` and
        # `choice` all call its `_randbelow`.
        generator: Any = inspect.getattr_static(random, "randint").__self__
        draw_below: Callable[[int], int] = generator._randbelow
        draw_float: Callable[[], float] = generator.random

        def supply_below(bound: int) -> int:
            face = next(self._faces, None) if bound == DIE_SIDES else None
            if not face:
                return draw_below(bound)
            return face - 1

        def supply_float() -> float:
            face = next(self._faces, None)
            if not face:
                return draw_float()
            # The margin of 0.001 at each end keeps rounding from changing the face.
            return (face - 0.999 + 0.998 * draw_float()) / DIE_SIDES

        self.set_item(vars(generator), "_randbelow", supply_below)
        self.set_item(vars(generator), "random", supply_float)
        self.replace(random, "random", supply_float)


def _is_foreign_callable(value: object, namespace: Namespace) -> bool:
    """Return whether `value` is callable, and is not a function defined in `namespace`."""
    is_own_function = type(value) is FunctionType and value.__globals__ is namespace
    return callable(value) and not is_own_function
