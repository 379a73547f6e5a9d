"""Facts about functions and frames that can be read without calling anything."""

import dis
import inspect
import os
from collections.abc import Callable
from functools import cache, partial
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

type Function = Callable[..., Any]

PACKAGE_DIRECTORY = os.path.dirname(os.path.dirname(__file__)) + os.sep
_STDLIB_DIRECTORY = os.path.dirname(os.__file__) + os.sep
_BLANK_BODIES = ("pass", "...", "return ...", "return", '"""Text."""', '"""Text."""; ...')


def is_installed(filename: str) -> bool:
    """Return whether `filename` belongs to Python, to an installed package or to riskbattle."""
    is_third_party = "site-packages" in filename or "dist-packages" in filename
    return is_third_party or filename.startswith((PACKAGE_DIRECTORY, _STDLIB_DIRECTORY, "<frozen"))


def unwrap_function(function: Any) -> FunctionType | None:
    """Return the Python function inside the decorators, partials and methods of `function`.

    Return None if there is none, as for a built-in function or a value that is not callable.
    """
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
    """Raise TypeError unless `function` is, or wraps, a function written in Python."""
    if unwrap_function(function) is None:
        raise TypeError(
            "function must be a function of your own, with no () after its name, "
            f"not {function!r:.40}"
        )


def get_name(function: object, default: str = "function") -> str:
    """Return the name of `function`, or `default` if it is a lambda or has no name."""
    name = str(getattr(function, "__name__", default))
    return default if name == "<lambda>" else name


def is_blank(function: object) -> bool:
    """Return whether the body of `function` is only `...`, `pass`, a docstring or `return`."""
    unwrapped = unwrap_function(function)
    if unwrapped is None or unwrapped.__code__.co_names:
        return False
    return _collect_operations(unwrapped.__code__) <= _collect_blank_operations()


def accepts_argument_count(function: Function, argument_count: int) -> bool:
    """Return whether `function` can be called with `argument_count` positional arguments."""
    try:
        inspect.signature(function).bind(*range(argument_count))
    except TypeError:
        return False
    return True


def get_variables(frame: FrameType) -> dict[str, Any]:
    """Return the local variables of `frame`, then the global data that its code refers to."""
    variables = dict(frame.f_locals)
    namespace = frame.f_globals
    for name in frame.f_code.co_names:
        if name in namespace and not is_function_or_module(namespace[name]):
            variables.setdefault(name, namespace[name])
    return variables


def is_function_or_module(value: object) -> bool:
    """Return whether `value` is callable or a module, and so is not displayed as data."""
    return callable(value) or isinstance(value, ModuleType)


def get_arguments(frame: FrameType) -> list[Any]:
    """Return the positional arguments of `frame`, which has just started."""
    code = frame.f_code
    variables = frame.f_locals
    arguments = [variables[name] for name in code.co_varnames[: code.co_argcount]]
    if code.co_flags & inspect.CO_VARARGS:
        varargs_name = code.co_varnames[code.co_argcount + code.co_kwonlyargcount]
        arguments.extend(variables[varargs_name])
    return arguments


def _collect_operations(code: CodeType) -> set[tuple[str, str]]:
    """Return the name and the argument of each bytecode instruction in `code`."""
    return {(instruction.opname, instruction.argrepr) for instruction in dis.get_instructions(code)}


@cache
def _collect_blank_operations() -> set[tuple[str, str]]:
    """Return every operation that this version of Python compiles a blank body to."""
    operations = set()
    for body in _BLANK_BODIES:
        module_code = compile(f"def blank(): {body}", "", "exec")
        function_code = module_code.co_consts[0]
        operations |= _collect_operations(function_code)
    return operations
