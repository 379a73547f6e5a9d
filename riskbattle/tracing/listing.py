"""`show_source`: a function's source code as a cell's output."""

import inspect
import re
from collections.abc import Callable

from riskbattle.common.formatting import StrReprMixin

_DOCSTRING_EXAMPLES = re.compile(r'\n\n +>>> .*?"""', re.DOTALL)


class Source(StrReprMixin):
    def __init__(self, code: str) -> None:
        self.code = code

    def __str__(self) -> str:
        return self.code

    def _repr_markdown_(self) -> str:
        return f"```python\n{self.code}```"


def show_source(function: Callable[..., object]) -> Source:
    """Return the source of `function`, without the examples in its docstring."""
    return Source(_DOCSTRING_EXAMPLES.sub('"""', inspect.getsource(function)))
