"""Which code is the student's. Only that code is counted, recorded and cited in feedback."""

import os
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple, Self

from riskbattle.tracing.introspection import is_installed, unwrap_function


class Allowlist(NamedTuple):
    """A student's code: the files below `directory`, and what runs in `namespace`.

    `namespace` is the globals of a notebook or a module. `filename` is the file or cell that
    defines the function under test.
    """

    directory: str
    namespace: dict[str, Any] | None = None
    filename: str = ""

    @classmethod
    def from_function(cls, function: object) -> Self:
        """Return the notebook or module that defines `function`, and the files beside it."""
        unwrapped = unwrap_function(function)
        if unwrapped is None:
            return cls(os.getcwd())
        filename = unwrapped.__code__.co_filename
        namespace = unwrapped.__globals__
        is_defined_in_file = namespace.get("__file__") == filename
        directory = os.path.dirname(filename) if is_defined_in_file else os.curdir
        return cls(os.path.abspath(directory), namespace, filename)

    def contains(self, code: CodeType, namespace: dict[str, Any]) -> bool:
        """Return whether `code`, with `namespace` as its globals, is the student's."""
        filename = code.co_filename
        if namespace is self.namespace:
            # dataclasses compiles its generated methods as "<string>" in the class's namespace.
            return filename != "<string>" or filename == self.filename
        return self.contains_file(filename)

    def contains_module(self, value: object) -> bool:
        """Return whether `value` is a module that the student wrote."""
        if not isinstance(value, ModuleType):
            return False
        filename = vars(value).get("__file__")
        return bool(filename) and self.contains_file(str(filename))

    def contains_file(self, filename: str) -> bool:
        """Return whether `filename` is below `directory`, and is not part of a library."""
        if filename.startswith("<") or is_installed(filename):
            return False
        directory_prefix = os.path.join(self.directory, "")
        return os.path.abspath(filename).startswith(directory_prefix)

    def can_recurse(self, frame: FrameType) -> bool:
        """Return whether the code of `frame` may call a student's function, itself included."""
        code = frame.f_code
        is_nested_or_method = "." in code.co_qualname
        if code.co_freevars or is_nested_or_method:
            return True
        for name in code.co_names:
            value = frame.f_globals.get(name)
            function = unwrap_function(value)
            if function is not None and self.contains(function.__code__, function.__globals__):
                return True
            if self.contains_module(value):
                return True
        return False
