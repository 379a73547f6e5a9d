"""Snapshots of values, their short text, and their differences. No student code is called."""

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
TEMPLATES = {list: "[{}]", tuple: "({})", set: "{{{}}}", deque: "deque([{}])", dict: "{{{}}}"}


class Snapshot(NamedTuple):
    """A copy of a container or an object. A primitive value is its own snapshot."""

    template: str
    kind: type  # a key of TEMPLATES, `object` for attributes, or `str` if `template` is the repr
    length: int = 0
    keys: Sequence[Any] = ()  # or indices
    items: tuple[Any, ...] = ()


NO_VALUE = Snapshot("", str)  # of an unset variable, or an expression that is left as source


def format_value(value: object) -> str:
    """Return `value` as one short line that is the same in every process.

    >>> format_value(list(range(99))), format_value({"b": 1, "a": 10**9999})
    ('[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, ...]', "{'b': 1, 'a': (a very large int)}")
    """
    return format_snapshot(take_snapshot(value, MAX_DISPLAYED_ITEMS))


def take_snapshot(value: Any, max_items: int = MAX_SNAPSHOT_ITEMS, depth: int = 0) -> Any:
    if type(value) in PRIMITIVE_TYPES:
        return value
    if depth > MAX_DEPTH:
        return Snapshot("...", str)
    if type(value).__name__ == "ndarray" and value.ndim:
        return take_snapshot(value.tolist(), max_items, depth)._replace(template="array([{}])")
    if callable(value) and hasattr(value, "__name__"):
        return Snapshot(f"the function {value.__name__}", str)
    kind: Any = next((kind for kind in TEMPLATES if isinstance(value, kind)), object)
    template = TEMPLATES.get(kind, "{}")
    if kind is object or type(value) is not kind:  # a Counter's operators are not a dict's
        template = f"{type(value).__name__}({template})"
    if kind is object:
        if _has_library_repr(value):
            return Snapshot(_call_repr(value), str)
        value = getattr(value, "__dict__", {})
    is_mapping = kind in (dict, object)
    length = (dict if is_mapping else kind).__len__(value)
    keys = tuple(islice(dict.keys(value), max_items)) if is_mapping else range(length)
    items = tuple(islice(dict.values(value) if is_mapping else kind.__iter__(value), max_items))
    if not PRIMITIVE_TYPES.issuperset(map(type, items)):
        share = max(max_items // len(items), MAX_DISPLAYED_ITEMS)
        items = tuple(take_snapshot(item, share, depth + 1) for item in items[:MAX_NESTED_ITEMS])
    if kind is set:
        items = tuple(sorted(items, key=format_snapshot))
    return Snapshot(template, kind, length, keys, items)


def format_snapshot(snapshot: Any) -> str:
    if not isinstance(snapshot, Snapshot):
        return _truncate(_call_repr(snapshot))
    if snapshot.kind is str:
        return _truncate(snapshot.template)
    parts = [format_snapshot(item) for item in snapshot.items[:MAX_DISPLAYED_ITEMS]]
    if snapshot.kind is dict:
        parts = [f"{format_value(key)}: {part}" for key, part in zip(snapshot.keys, parts)]
    elif snapshot.kind is object:
        parts = [f"{key}={part}" for key, part in zip(snapshot.keys, parts)]
    if snapshot.length > len(parts):
        parts.append("...")
    if snapshot.kind is set and not parts:
        return "set()"
    comma = "," if snapshot.kind is tuple and snapshot.length == 1 else ""
    return _truncate(snapshot.template.format(", ".join(parts) + comma), 2 * MAX_DISPLAYED_LENGTH)


def find_differences(path: str, old: Any, new: Any) -> Iterator[tuple[str, str]]:
    """Yield (expression, text of its value) for each part of snapshot `new` that is not `old`.

    >>> list(find_differences("n", take_snapshot([0] * 99), take_snapshot([0] * 98 + [7])))
    [('n[98]', '7')]
    """
    if old is new or (type(old) is type(new) and old == new):
        return
    text = format_snapshot(new)
    is_text_changed = text != format_snapshot(old)
    if isinstance(old, str) and isinstance(new, str) and not is_text_changed:
        index = next(i for i, (a, b) in enumerate(zip_longest(old, new)) if a != b)
        yield f"{path}[{index}:]", format_snapshot(new[index:])
        return
    is_comparable = type(old) is type(new) is Snapshot and old.kind is new.kind
    if not is_comparable or new.kind in (str, set):
        yield path, text
        return
    if old.length != new.length and new.kind is not object:
        if is_text_changed:
            yield path, text
            return
        yield f"len({path})", str(new.length)
    old_items = dict(zip(old.keys, old.items))
    for key, item in zip(new.keys, new.items):
        if (old_item := old_items.get(key, NO_VALUE)) is not item:
            child = f"{path}.{key}" if new.kind is object else f"{path}[{format_value(key)}]"
            yield from find_differences(child, old_item, item)


def _has_library_repr(value: object) -> bool:
    """Return whether repr(value) is informative and was not written by the student."""
    method = type(value).__repr__
    if method is object.__repr__ or dataclasses.is_dataclass(value):
        return False
    return not hasattr(method, "__code__") or is_installed(method.__code__.co_filename)


def _call_repr(value: object) -> str:
    try:
        text = repr(value)
    except ValueError:  # an int above sys.get_int_max_str_digits()
        return f"(a very large {type(value).__name__})"
    return text if type(value) in PRIMITIVE_TYPES else re.sub(r" at 0x\w+|\n", "", text)


def _truncate(text: str, length: int = MAX_DISPLAYED_LENGTH) -> str:
    return text if len(text) <= length else f"{text[: length - 4]}...{text[-1]}"
