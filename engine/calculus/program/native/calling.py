"""Machine code for one case as a built-in function, which Python calls in a fraction of the time that ctypes takes.

It uses only CPython's stable interface.
"""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

_ONE_ARGUMENT = 8  # METH_O


class _MethodDefinition(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("code", ctypes.c_void_p), ("flags", ctypes.c_int), ("doc", ctypes.c_char_p))


def _at(address: int | None) -> str:
    return f"inttoptr (i64 {address} to ptr)"


def _api(name: str) -> str:
    return _at(ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value)


def entry_text(size: int, truths: Sequence[bool]) -> str:
    """`@enter` takes a tuple of inputs, calls `@run` on a new frame of `size` floats, and returns that as bytes.

    It raises `TypeError` unless each is exactly a float or an int or, where `truths` allows it, a bool.
    """
    also = ", ".join(f"ptr {_at(id(bool if allowed else float))}" for allowed in truths)
    return f"""@also = private constant [{len(truths)} x ptr] [{also}]
define ptr @enter(ptr %owner, ptr %inputs) nounwind {{
start:
%bytes = call ptr {_api("PyBytes_FromStringAndSize")}(ptr null, i64 {8 * size})
%no_room = icmp eq ptr %bytes, null
br i1 %no_room, label %fail, label %made
made:
%frame = call ptr {_api("PyBytes_AsString")}(ptr %bytes)
br label %again
again:
%index = phi i64 [0, %made], [%next, %store]
%more = icmp ult i64 %index, {len(truths)}
br i1 %more, label %read, label %filled
read:
%item = call ptr {_api("PyTuple_GetItem")}(ptr %inputs, i64 %index)
%type = call ptr {_api("PyObject_Type")}(ptr %item)
call void {_api("Py_DecRef")}(ptr %type)
%also.at = getelementptr ptr, ptr @also, i64 %index
%also = load ptr, ptr %also.at
%is_also = icmp eq ptr %type, %also
%is_float = icmp eq ptr %type, {_at(id(float))}
%is_int = icmp eq ptr %type, {_at(id(int))}
%is_number = or i1 %is_float, %is_int
%is_plain = or i1 %is_number, %is_also
br i1 %is_plain, label %store, label %refuse
store:
%number = call double {_api("PyFloat_AsDouble")}(ptr %item)
%cell = getelementptr double, ptr %frame, i64 %index
store double %number, ptr %cell
%next = add i64 %index, 1
br label %again
filled:
%overflow = call ptr {_api("PyErr_Occurred")}()
%fits = icmp eq ptr %overflow, null
br i1 %fits, label %work, label %refuse
work:
call void @run(ptr %frame)
ret ptr %bytes
refuse:
call void {_api("Py_DecRef")}(ptr %bytes)
call void {_api("PyErr_SetNone")}(ptr {_at(id(TypeError))})
br label %fail
fail:
ret ptr null
}}"""


def kept(*parts: object) -> tuple[object, ...]:
    """What some function's code needs, to be freed only after the function is.

    It is hidden from the collector, which finalises garbage in any order: a user's `__del__` may yet run a case.
    """
    ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyObject_GC_UnTrack", ctypes.pythonapi))(parts)
    return parts


def builtin(address: int, owner: object) -> Callable[[tuple[Any, ...]], bytes]:
    """The function whose `@enter` is at an address. It keeps the `owner` of the code alive."""
    definition = _MethodDefinition(b"run_case", address, _ONE_ARGUMENT, None)
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    make = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
    function: Callable[[tuple[Any, ...]], bytes] = make(ctypes.addressof(definition), kept(definition, owner), None)
    return function
