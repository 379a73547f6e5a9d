"""Facts about a function that need no call, and the allowlist of a student's code."""

import dis
import inspect
import os
from collections.abc import Callable
from functools import cache, partial
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple, Self

type Function = Callable[..., Any]

PACKAGE_DIRECTORY = os.path.dirname(os.path.dirname(__file__)) + os.sep
_STDLIB_DIRECTORY = os.path.dirname(os.__file__) + os.sep
_BLANK_BODIES = "pass", "...", "return ...", "return", '"""Text."""', '"""Text."""; ...'


class Allowlist(NamedTuple):
    """A student's code: what runs in `namespace`, and the files below `directory`."""

    directory: str
    namespace: dict[str, Any] | None = None
    filename: str = ""

    @classmethod
    def from_function(cls, function: object) -> Self:
        """Allow the notebook or module that defines `function`, and the files beside it."""
        inner = unwrap_function(function)
        if inner is None:
            return cls(os.getcwd())
        filename, namespace = inner.__code__.co_filename, inner.__globals__
        is_file = namespace.get("__file__") == filename
        directory = os.path.dirname(filename) if is_file else os.curdir
        return cls(os.path.abspath(directory), namespace, filename)

    def contains(self, code: CodeType, namespace: dict[str, Any]) -> bool:
        filename = code.co_filename
        if namespace is self.namespace:
            # dataclasses compiles its generated methods as "<string>" in the class's namespace.
            return filename != "<string>" or filename == self.filename
        return self.contains_file(filename)

    def can_recurse(self, frame: FrameType) -> bool:
        """Return whether the frame's code may call a student's function, itself included."""
        code = frame.f_code
        if code.co_freevars or "." in code.co_qualname:
            return True
        for value in map(frame.f_globals.get, code.co_names):
            inner = unwrap_function(value)
            if inner and self.contains(inner.__code__, inner.__globals__):
                return True
            if self.contains_module(value):
                return True
        return False

    def contains_module(self, value: object) -> bool:
        is_module = isinstance(value, ModuleType)
        return is_module and self.contains_file(vars(value).get("__file__") or "<built-in>")

    def contains_file(self, filename: str) -> bool:
        if filename.startswith("<") or is_installed(filename):
            return False
        return os.path.abspath(filename).startswith(os.path.join(self.directory, ""))


def is_installed(filename: str) -> bool:
    """Return whether `filename` belongs to Python, to an installed package or to riskbattle."""
    is_third_party = "site-packages" in filename or "dist-packages" in filename
    return is_third_party or filename.startswith((PACKAGE_DIRECTORY, _STDLIB_DIRECTORY, "<frozen"))


def unwrap_function(function: Any) -> FunctionType | None:
    """Return the Python function inside decorators, partials and bound methods, if any."""
    while callable(function):
        function = inspect.unwrap(function)
        if isinstance(function, partial):
            function = function.func
        elif inspect.ismethod(function):
            function = function.__func__
        else:
            break
    return function if isinstance(function, FunctionType) else None


def validate_function(function: object) -> None:
    if unwrap_function(function) is None:
        raise TypeError(
            "function must be a function of your own, with no () after its name, "
            f"not {function!r:.40}"
        )


def get_name(function: object, default: str = "function") -> str:
    return str(getattr(function, "__name__", default)).replace("<lambda>", default)


def is_blank(function: object) -> bool:
    """Return whether the body is only `...`, `pass`, a docstring or an empty `return`."""
    inner = unwrap_function(function)
    if inner is None or inner.__code__.co_names:
        return False
    return _list_operations(inner.__code__) <= _list_blank_operations()


def accepts(function: Function, argument_count: int) -> bool:
    """Return whether the signature of `function` allows that many positional arguments."""
    try:
        inspect.signature(function).bind(*range(argument_count))
    except TypeError:
        return False
    return True


def get_variables(frame: FrameType) -> dict[str, Any]:
    """Return the frame's local variables, then the global data that its code names."""
    variables = dict(frame.f_locals)
    for name in frame.f_code.co_names:
        value = frame.f_globals.get(name, get_variables)
        if not callable(value) and not isinstance(value, ModuleType):
            variables.setdefault(name, value)
    return variables


def get_arguments(frame: FrameType) -> list[Any]:
    """Return the positional arguments of a frame that has just started."""
    code, variables = frame.f_code, frame.f_locals
    arguments = [variables[name] for name in code.co_varnames[: code.co_argcount]]
    if code.co_flags & inspect.CO_VARARGS:
        arguments += variables[code.co_varnames[code.co_argcount + code.co_kwonlyargcount]]
    return arguments


def _list_operations(code: CodeType) -> set[tuple[str, str]]:
    return {(step.opname, step.argrepr) for step in dis.get_instructions(code)}


@cache
def _list_blank_operations() -> set[tuple[str, str]]:
    samples = [compile(f"def blank(): {body}", "", "exec").co_consts[0] for body in _BLANK_BODIES]
    return set().union(*map(_list_operations, samples))
