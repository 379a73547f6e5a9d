"""Snapshots of values, their short text, and their differences.

A snapshot is an immutable copy, so it still shows a list as it was before a later step changed it.
Nothing here calls a student's code: not `__repr__`, and not `__len__` or `__iter__` either.
"""

import dataclasses
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from types import NoneType
from typing import Any, NamedTuple

from riskbattle.tracing.introspection import is_installed

MAX_DISPLAYED_ITEMS = 10
MAX_DISPLAYED_LENGTH = 70
MAX_SNAPSHOT_ITEMS = 10_000
MAX_NESTED_ITEMS = 200  # items that need a snapshot of their own
MAX_DEPTH = 4
PRIMITIVE_TYPES = frozenset({int, float, bool, str, bytes, NoneType, range})
CONTAINER_TEMPLATES: dict[type, str] = {
    list: "[{}]",
    tuple: "({})",
    set: "{{{}}}",
    deque: "deque([{}])",
    dict: "{{{}}}",
}
_ADDRESS_OR_NEWLINE = re.compile(r" at 0x\w+|\n")  # as in <map object at 0x7f3a>


class Snapshot(NamedTuple):
    """A copy of a container or an object. A primitive value is its own snapshot.

    `kind` is a key of CONTAINER_TEMPLATES, or `object` if the items are attributes. It is `str` if
    there are no items, and `template` is the complete text.
    """

    template: str  # the text around the items, with {} where they go
    kind: type
    length: int = 0  # of the original, which may have more items than the copy
    keys: Sequence[Any] = ()  # dictionary keys, attribute names or indices
    items: tuple[Any, ...] = ()  # snapshots


class Difference(NamedTuple):
    """A part of a value that has changed: an `expression`, such as `counts[2]`, and its text."""

    expression: str
    text: str


NO_VALUE = Snapshot("", str)  # of an unset variable, or an expression that is displayed as source


def format_value(value: object) -> str:
    """Return `value` as one short line that is the same in every process.

    >>> format_value(list(range(99))), format_value({"b": 1, "a": 10**9999})
    ('[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, ...]', "{'b': 1, 'a': (a very large int)}")
    """
    return format_snapshot(take_snapshot(value, MAX_DISPLAYED_ITEMS))


# Copying


def take_snapshot(value: Any, max_items: int = MAX_SNAPSHOT_ITEMS, depth: int = 0) -> Any:
    """Return a snapshot of `value` with about `max_items` items at most. `depth` is its nesting."""
    if type(value) in PRIMITIVE_TYPES:
        return value
    if depth > MAX_DEPTH:
        return Snapshot("...", str)
    if type(value).__name__ == "ndarray" and value.ndim > 0:
        return take_snapshot(value.tolist(), max_items, depth)._replace(template="array([{}])")
    if callable(value) and hasattr(value, "__name__"):
        return Snapshot(f"the function {value.__name__}", str)
    for kind in CONTAINER_TEMPLATES:
        if isinstance(value, kind):
            return _copy_container(value, kind, max_items, depth)
    if _has_library_repr(value):
        return Snapshot(_call_repr(value), str)
    attributes = _copy_container(getattr(value, "__dict__", {}), dict, max_items, depth)
    return attributes._replace(template=type(value).__name__ + "({})", kind=object)


def _copy_container(value: Any, kind: Any, max_items: int, depth: int) -> Snapshot:
    """Copy `value` with the methods of its built-in base `kind`, which a subclass may override."""
    template = CONTAINER_TEMPLATES[kind]
    if type(value) is not kind:  # show a subclass's name: a Counter's operators are not a dict's
        template = f"{type(value).__name__}({template})"

    length = kind.__len__(value)
    keys: Sequence[Any]
    if kind is dict:
        keys = tuple(islice(dict.keys(value), max_items))
        items = tuple(islice(dict.values(value), max_items))
    else:
        keys = range(length)
        items = tuple(islice(kind.__iter__(value), max_items))

    if not PRIMITIVE_TYPES.issuperset(map(type, items)):
        max_inner_items = max(max_items // len(items), MAX_DISPLAYED_ITEMS)
        nested_items = items[:MAX_NESTED_ITEMS]
        items = tuple(take_snapshot(item, max_inner_items, depth + 1) for item in nested_items)
    if kind is set:
        items = tuple(sorted(items, key=format_snapshot))
    return Snapshot(template, kind, length, keys, items)


def _has_library_repr(value: object) -> bool:
    """Return whether repr(value) is informative and was not written by the student."""
    method = type(value).__repr__
    if method is object.__repr__ or dataclasses.is_dataclass(value):
        return False
    return not hasattr(method, "__code__") or is_installed(method.__code__.co_filename)


# Formatting


def format_snapshot(snapshot: Any) -> str:
    """Return `snapshot` as one short line."""
    if not isinstance(snapshot, Snapshot):
        return _truncate_text(_call_repr(snapshot))
    if snapshot.kind is str:
        return _truncate_text(snapshot.template)
    if snapshot.kind is set and snapshot.length == 0:
        return "set()"

    parts = _format_items(snapshot)
    if snapshot.length > len(parts):
        parts.append("...")
    contents = ", ".join(parts)
    if snapshot.kind is tuple and snapshot.length == 1:
        contents += ","
    return _truncate_text(snapshot.template.format(contents), 2 * MAX_DISPLAYED_LENGTH)


def _format_items(snapshot: Snapshot) -> list[str]:
    texts = [format_snapshot(item) for item in snapshot.items[:MAX_DISPLAYED_ITEMS]]
    if snapshot.kind is dict:
        return [f"{format_value(key)}: {text}" for key, text in zip(snapshot.keys, texts)]
    if snapshot.kind is object:
        return [f"{name}={text}" for name, text in zip(snapshot.keys, texts)]
    return texts


def _call_repr(value: object) -> str:
    try:
        text = repr(value)
    except ValueError:  # an int above sys.get_int_max_str_digits()
        return f"(a very large {type(value).__name__})"
    if type(value) in PRIMITIVE_TYPES:
        return text
    return _ADDRESS_OR_NEWLINE.sub("", text)


def _truncate_text(text: str, max_length: int = MAX_DISPLAYED_LENGTH) -> str:
    """Shorten `text` to `max_length`, and keep its closing quote or bracket."""
    if len(text) <= max_length:
        return text
    return f"{text[: max_length - 4]}...{text[-1]}"


# Comparing


def find_differences(expression: str, old: Any, new: Any) -> Iterator[Difference]:
    """Yield each part of the snapshot `new` that differs from `old`. `expression` names the whole.

    >>> list(find_differences("n", take_snapshot([0] * 99), take_snapshot([0] * 98 + [7])))
    [Difference(expression='n[98]', text='7')]
    """
    if old is new or (type(old) is type(new) and old == new):
        return
    if isinstance(old, str) and isinstance(new, str):
        yield _describe_string_change(expression, old, new)
    elif _can_compare_items(old, new):
        yield from _find_item_differences(expression, old, new)
    else:
        yield Difference(expression, format_snapshot(new))


def _describe_string_change(expression: str, old: str, new: str) -> Difference:
    """Return the whole of `new` or, if truncation would hide the change, its changed end."""
    if format_snapshot(new) != format_snapshot(old):
        return Difference(expression, format_snapshot(new))
    character_pairs = enumerate(zip_longest(old, new))
    index = next(index for index, (first, second) in character_pairs if first != second)
    return Difference(f"{expression}[{index}:]", format_snapshot(new[index:]))


def _can_compare_items(old: Any, new: Any) -> bool:
    """Return whether `old` and `new` are the same kind of container, and have keys or indices."""
    if not isinstance(old, Snapshot) or not isinstance(new, Snapshot):
        return False
    return old.kind is new.kind and new.kind not in (str, set)


def _find_item_differences(expression: str, old: Snapshot, new: Snapshot) -> Iterator[Difference]:
    if old.length != new.length and new.kind is not object:
        if format_snapshot(new) != format_snapshot(old):
            yield Difference(expression, format_snapshot(new))
            return
        # The container is so long that its text does not show the change.
        yield Difference(f"len({expression})", str(new.length))

    old_items = dict(zip(old.keys, old.items))
    for key, item in zip(new.keys, new.items):
        old_item = old_items.get(key, NO_VALUE)
        if old_item is item:
            continue
        if new.kind is object:
            yield from find_differences(f"{expression}.{key}", old_item, item)
        else:
            yield from find_differences(f"{expression}[{format_value(key)}]", old_item, item)
