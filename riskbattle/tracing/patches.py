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
from types import FunctionType
from typing import Any

from riskbattle.tracing.introspection import Function

CLEAR_SCREEN_COMMANDS = "cls", "clear", ["cls"], ["clear"]

type Namespace = dict[str, Any]

_thread_replacements = threading.local()


class Patches(ExitStack):
    """Closing this restores everything that its methods changed."""

    def __init__(self) -> None:
        super().__init__()
        self._replacements: dict[int, object] = {}  # by the id of the original
        self._visited: set[int] = set()

    def set_item(self, namespace: Namespace, name: str, value: object) -> None:
        self.preserve_item(namespace, name)
        namespace[name] = value

    def preserve_item(self, namespace: Namespace, name: str) -> None:
        if name in namespace:
            self.callback(namespace.__setitem__, name, namespace[name])
        else:
            self.callback(namespace.pop, name, None)

    def preserve_contents(self, value: Any) -> None:
        """If `value` is a list, dict or set, restore its items on exit."""
        if type(value) in (list, dict, set) and id(value) not in self._visited:
            self._visited.add(id(value))
            self.callback(value.extend if type(value) is list else value.update, value.copy())
            self.callback(value.clear)

    def replace(self, module: object, name: str, replacement: object) -> None:
        """Replace a module's attribute. `replace_aliases` then replaces other names for it."""
        if original := vars(module).get(name):
            self._replacements[id(original)] = replacement
        self.set_item(vars(module), name, replacement)

    def replace_function(self, module: object, name: str, replacement: Function) -> None:
        """Replace a function for monitored calls only, even if a module keeps the replacement."""
        original = getattr(module, name)
        self.set_item(vars(_thread_replacements), name, replacement)

        def dispatch(*arguments: object, **options: object) -> object:
            return getattr(_thread_replacements, name, original)(*arguments, **options)

        self.replace(module, name, dispatch)

    def replace_side_effects(self, read_input: Callable[[object], str]) -> None:
        """Script `input`, make `sleep` and clearing the screen no-ops, and make exits catchable."""
        self.replace_function(builtins, "input", read_input)
        self.replace_function(time, "sleep", lambda seconds: None)
        self.replace_function(os, "system", lambda command: 0)
        self.replace_function(os, "_exit", sys.exit)
        for name in "exit", "quit":
            self.replace(builtins, name, sys.exit)
        self._ignore_clear_screen("run", subprocess.CompletedProcess("", 0))
        self._ignore_clear_screen("call", 0)

    def replace_aliases(self, namespace: Namespace) -> None:
        """Patch a student's own names for replaced objects, as `from time import sleep` makes."""
        if id(namespace) in self._visited:
            return
        self._visited.add(id(namespace))
        for name, value in list(namespace.items()):
            is_own_function = type(value) is FunctionType and value.__globals__ is namespace
            if id(value) in self._replacements:
                self.set_item(namespace, name, self._replacements[id(value)])
            elif name in ("input", "exit", "quit") and callable(value) and not is_own_function:
                # IPython puts its own in the namespace, and its `exit` stops the kernel.
                self.set_item(namespace, name, getattr(builtins, name))

    def replace_captured(self, function: FunctionType) -> None:
        """Patch the replaced objects that `function` holds as defaults or in its closure."""
        if defaults := function.__defaults__:
            self.callback(setattr, function, "__defaults__", defaults)
            function.__defaults__ = tuple(self._replacements.get(id(v), v) for v in defaults)
        for cell in function.__closure__ or ():
            with suppress(ValueError, KeyError):  # the cell is empty, or holds another object
                replacement = self._replacements[id(cell.cell_contents)]
                self.callback(setattr, cell, "cell_contents", cell.cell_contents)
                cell.cell_contents = replacement

    def supply_dice(self, faces: Iterable[int]) -> None:
        """Make each draw from `random` that can be a die give the next of `faces`, if any is left.

        `random.random()` gives a value in that face's sixth of [0, 1).
        """
        self._faces = iter(faces)
        self.callback(setattr, self, "_faces", iter(()))
        generator: Any = inspect.getattr_static(random, "randint").__self__
        draw_below: Callable[[int], int] = generator._randbelow
        draw_float: Callable[[], float] = generator.random

        def supply_below(bound: int) -> int:
            face = next(self._faces, 0) if bound == 6 else 0
            return face - 1 if face else draw_below(bound)

        def supply_float() -> float:
            face = next(self._faces, 0)
            return (face - 0.999 + 0.998 * draw_float()) / 6 if face else draw_float()

        self.set_item(vars(generator), "_randbelow", supply_below)
        self.set_item(vars(generator), "random", supply_float)
        self.replace(random, "random", supply_float)

    def _ignore_clear_screen(self, name: str, result: object) -> None:
        original = getattr(subprocess, name)

        def run_command(args: object, *arguments: object, **options: object) -> object:
            is_ignored = args in CLEAR_SCREEN_COMMANDS
            return result if is_ignored else original(args, *arguments, **options)

        self.replace_function(subprocess, name, run_command)


class RandomState:
    """Seeded states of `random` and of NumPy's global generator, which persist between uses."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._states: dict[str, Any] = {}

    def install(self, stack: ExitStack) -> None:
        """Put the seeded states in place until `stack` closes."""
        self._swap(stack, random.getstate, random.setstate, random.seed, self._seed)
        if numpy := sys.modules.get("numpy.random"):
            self._swap(stack, numpy.get_state, numpy.set_state, numpy.seed, self._seed % 2**32)

    def _swap(
        self,
        stack: ExitStack,
        get_state: Function,
        set_state: Function,
        reseed: Function,
        seed: int,
    ) -> None:
        key = get_state.__name__
        stack.callback(set_state, get_state())
        stack.callback(lambda: self._states.update({key: get_state()}))
        if key in self._states:
            set_state(self._states[key])
        else:
            reseed(seed)
