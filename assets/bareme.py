"""Tracing for Python targets: `from bareme import traced`.

During a run this module is importable as it is. Copy it beside your code to
import it elsewhere too: outside a run, `traced` only calls the function.
"""

import contextlib
import contextvars
import dataclasses
import enum
import functools
import inspect
import itertools
import math
import os
import time
from collections.abc import AsyncIterable, Iterable, Iterator, Mapping, Set

__all__ = ["traced"]

_siblings = contextvars.ContextVar("bareme_spans", default=None)


def traced(function=None, name=None):
    """Records each call as a span. Use it as `@traced` or `@traced("name")`, on sync or async functions."""
    if not callable(function):
        return functools.partial(traced, name=function or name)
    label = name or getattr(function, "__name__", type(function).__name__)

    @functools.wraps(function)
    def call(*args, **kwargs):
        with _span(label, args, kwargs) as end:
            return end(function(*args, **kwargs))

    @functools.wraps(function)
    async def call_async(*args, **kwargs):
        with _span(label, args, kwargs) as end:
            return end(await function(*args, **kwargs))

    return call_async if inspect.iscoroutinefunction(function) else call


@contextlib.contextmanager
def collecting(spans):
    """Appends to `spans` the outermost traced calls made within the block."""
    token = _siblings.set(spans)
    try:
        yield
    finally:
        _siblings.reset(token)


@contextlib.contextmanager
def _span(name, args, kwargs):
    siblings = _siblings.get()
    if siblings is None:
        yield lambda output: output
        return
    given = [*args, kwargs] if kwargs else args
    span = {"name": name, "start": time.time() * 1000, "children": []}
    span["input"] = _snapshot(given[0] if len(given) == 1 else given)
    siblings.append(span)

    def end(output):
        span["output"] = _snapshot(output)
        return output

    began = time.perf_counter()
    try:
        with collecting(span["children"]):
            yield end
    except BaseException as error:
        span["error"] = f"{type(error).__name__}: {error}"
        raise
    finally:
        span["seconds"] = time.perf_counter() - began


def _snapshot(value):
    try:
        return plain(value, room=[2000])
    except Exception as error:
        return f"[unreadable: {error}]"


class Unusable(str):
    """Describes a value that is no data, such as a coroutine. A reply may hold one only where nothing is scored."""


class Pieces(list):
    """What an iterator gave. It may be a list of sources, but as an answer it is a stream in fragments."""


def plain(value, room=None, parents=()):
    """Any value as JSON data. `room` holds how many values a trace may still copy; a reply has no such limit."""
    if room is not None:
        room[0] -= 1
    if isinstance(value, enum.Enum):
        value = value.value
    if value is None or isinstance(value, (bool, int)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        value = value.decode("utf-8", "replace")
    if isinstance(value, str):
        return value if room is None else value[:20001]
    if id(value) in parents or len(parents) > 64 or (room is not None and room[0] < 0):
        return "…"
    if room is None and (fault := _fault_of(value)):
        return Unusable(fault)

    def inside(item):
        return plain(item, room, (*parents, id(value)))

    def some(items):
        return itertools.islice(items, None if room is None else 101)

    if isinstance(value, Mapping):
        return {str(key): inside(item) for key, item in some(value.items())}
    if isinstance(value, Set):
        return sorted(map(inside, some(value)), key=str)
    if isinstance(value, (list, tuple)) and not hasattr(value, "_asdict"):
        return [inside(item) for item in some(value)]
    opened = inside(_opened(value, tracing=room is not None))
    return Pieces(opened) if isinstance(value, Iterator) and isinstance(opened, list) else opened


def _fault_of(value):
    if isinstance(value, (dict, list, tuple)):
        return None
    if isinstance(value, BaseException):
        return f"an exception: {type(value).__name__}: {value}"
    if inspect.iscoroutine(value):
        value.close()
        return "a coroutine; await it"
    # The class is asked, since some objects make up any attribute.
    if inspect.isawaitable(value) or hasattr(type(value), "add_done_callback"):
        return "a task or a future; wait for its result"
    if any(hasattr(type(value), method) for method in ("raise_for_status", "getcode", "set_cookie")):
        return "an HTTP response; return its text or its JSON"
    if isinstance(value, AsyncIterable):
        return "a stream; read it to its end, and return the whole"
    return "a function; call it" if inspect.isroutine(value) else None


def _opened(value, tracing):
    """One level of an object as built-in data."""
    if isinstance(value, (type, os.PathLike)) or inspect.isroutine(value) or inspect.ismodule(value):
        return str(value)
    if hasattr(value, "page_content"):
        return {"text": value.page_content, "metadata": getattr(value, "metadata", {}), **_id_of(value)}
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    # In order: pydantic 2, named tuples, pydantic 1, NumPy, dates.
    for method in ("model_dump", "_asdict", "dict", "tolist", "isoformat"):
        if callable(getattr(value, method, None)):
            return getattr(value, method)()
    # A trace must neither use up an iterator nor copy a client, with its keys, that came as `self`.
    if tracing:
        return f"[{type(value).__name__}]"
    if isinstance(value, Iterable):
        return list(value)
    public = {key: item for key, item in getattr(value, "__dict__", {}).items() if not key.startswith("_")}
    return public or str(value)


def _id_of(document):
    return {"id": document.id} if getattr(document, "id", None) is not None else {}
