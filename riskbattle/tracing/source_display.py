"""`show_source`: a function's source code as a cell's output."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass

from riskbattle.common.formatting import StrReprMixin

# From a docstring's first example, such as `>>> simulate(10)`, to its closing quotes.
_DOCSTRING_EXAMPLES = re.compile(r'\n\n +>>> .*?"""', re.DOTALL)


@dataclass(frozen=True, repr=False)
class SourceDisplay(StrReprMixin):
    """Python `code` that a notebook displays with syntax highlighting."""

    code: str

    def __str__(self) -> str:
        return self.code

    def _repr_markdown_(self) -> str:
        return f"```python\n{self.code}```"


def show_source(function: Callable[..., object]) -> SourceDisplay:
    """Return the source of `function`, without the examples in its docstring."""
    source = inspect.getsource(function)
    return SourceDisplay(_DOCSTRING_EXAMPLES.sub('"""', source))
