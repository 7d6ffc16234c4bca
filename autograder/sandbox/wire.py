"""Messages between the grader and a child. Pickles go in; only JSON comes out."""

import base64
import numbers
import socket
import struct
import time
from collections import deque
from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

LONGEST_REPLY = 32 * 1024 * 1024
_LENGTH = struct.Struct("!I")
_COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_NUMERIC_KINDS = "biufc"
_LONGEST_LAZY = 1_000_000


def send(channel: socket.socket, message: bytes) -> None:
    channel.sendall(_LENGTH.pack(len(message)) + message)


def receive(channel: socket.socket, deadline: float | None = None) -> bytes:
    """One message. With a deadline the sender is not trusted, and its length is capped."""

    def exactly(count: int) -> bytes:
        data = bytearray()
        while len(data) < count:
            if deadline is not None:
                channel.settimeout(max(deadline - time.monotonic(), 1e-6))
            if not (chunk := channel.recv(min(count - len(data), 1 << 20))):
                raise EOFError
            data += chunk
        return bytes(data)

    (length,) = _LENGTH.unpack(exactly(_LENGTH.size))
    if deadline is not None and length > LONGEST_REPLY:
        raise ValueError("the reply is too long")
    return exactly(length)


class Opaque:
    """Stands for an object that stayed in the child. It equals nothing, and is false."""

    def __init__(self, description: str) -> None:
        self._description = description

    def __repr__(self) -> str:
        return self._description

    def __bool__(self) -> bool:
        return False

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{name!r} is out of reach: only plain data reaches the tests")


def encode(value: Any, keep: Callable[[Any], int]) -> Any:
    """The value as JSON data, by content and whatever its class. `keep` numbers a callable."""
    if type(value) in (float, int):
        return value
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind not in _NUMERIC_KINDS:
            return encode(value.tolist(), keep)
        data = base64.b64encode(value.tobytes()).decode()
        kind = "array" if isinstance(value, np.ndarray) else "scalar"
        return [kind, value.dtype.str, value.shape, data]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    for name, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return [name, *(encode(item, keep) for item in value)]
    if isinstance(value, dict):
        return ["dict", *(encode(pair, keep) for pair in value.items())]
    if isinstance(value, Fraction):
        return ["fraction", value.numerator, value.denominator]
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    if isinstance(value, bytes):
        return ["bytes", base64.b64encode(value).decode()]
    if isinstance(value, range):
        return ["range", value.start, value.stop, value.step]
    if hasattr(value, "tolist"):
        return encode(value.tolist(), keep)
    if isinstance(value, Iterator | KeysView | ValuesView | ItemsView | deque):
        return ["iterator", *(encode(item, keep) for item in islice(value, _LONGEST_LAZY))]
    if callable(value):
        return ["callable", keep(value), str(getattr(value, "__name__", "function"))]
    return ["opaque", f"<a {type(value).__name__}>"]


def decode(data: Any, proxy: Callable[[int, str], Any]) -> Any:
    """The inverse of `encode`. Whatever a child sends, this builds built-in data or ValueError."""
    try:
        return _decode(data, proxy)
    except (TypeError, ArithmeticError, RecursionError, SyntaxError, MemoryError) as error:
        raise ValueError("the value cannot be read") from error


def _decode(data: Any, proxy: Callable[[int, str], Any]) -> Any:
    match data:
        case None | bool() | int() | float() | str():
            return data
        case [str(name), *items] if name in _COLLECTIONS:
            return _COLLECTIONS[name]([x if type(x) is float else _decode(x, proxy) for x in items])
        case ["dict", *pairs]:
            return dict(_decode(pair, proxy) for pair in pairs)
        case ["array" | "scalar" as kind, str(dtype), list(shape), str(text)] if (
            np.dtype(dtype).kind in _NUMERIC_KINDS
            # An empty array of any shape costs nothing to send, and much to turn into lists.
            and np.prod([float(size or 1) for size in shape]) <= max(len(text), 10_000)
        ):
            array = np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()
            return array if kind == "array" else array[()]
        case ["fraction", int(top), int(bottom)]:
            return Fraction(top, bottom)
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["bytes", str(text)]:
            return base64.b64decode(text)
        case ["iterator", *items]:
            return iter([_decode(item, proxy) for item in items])
        case ["range", int(start), int(stop), int(step)] if abs(stop - start) <= _LONGEST_LAZY:
            return range(start, stop, step)
        case ["callable", int(handle), str(name)]:
            return proxy(handle, name[:80])
        case ["opaque", str(description)]:
            return Opaque(description[:200])
    raise ValueError("the value cannot be read")
