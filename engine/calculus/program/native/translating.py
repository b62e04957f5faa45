"""From the Python in which primitives and routines are written to LLVM's assembly language.

That Python has floats, whole numbers and truths; lists of the first two, as parameters; arithmetic and comparisons;
`if`, `while`, `for … in range(…)`, `break` and `return`; and calls of other such functions. A variable keeps its type.
`x if c else y` works out both sides, so no index may rely on it. Code with no branch also serves for several lanes.
Types are read from a function's annotations, which must not be strings. A function with none is a primitive.
"""

import ast
import inspect
import struct
import sys
from collections.abc import Callable, Mapping
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from ..primitives import FROM_C, FUNCTIONS, OPERANDS, PRIMITIVES, Indexes, Numbers, Work
from . import elementary

_ARITHMETIC = {ast.Add: ("fadd", "add"), ast.Sub: ("fsub", "sub"), ast.Mult: ("fmul", "mul")}
_ARITHMETIC |= {ast.Div: ("fdiv", ""), ast.FloorDiv: ("", "udiv"), ast.Mod: ("", "urem")}
_COMPARISONS = {ast.Lt: ("olt", "slt"), ast.LtE: ("ole", "sle"), ast.Gt: ("ogt", "sgt"), ast.GtE: ("oge", "sge")}
_COMPARISONS |= {ast.Eq: ("oeq", "eq"), ast.NotEq: ("une", "ne")}
_INTRINSICS = {"abs": "fabs", "sqrt": "sqrt", "floor": "floor", "copysign": "copysign", "power": "pow"}
_INTRINSICS |= {name: name.removeprefix("c_") for name in FROM_C}
_NO_BRANCH = ", !unpredictable !{}"
"""Without it LLVM turns a search's choice of index into a branch, which the processor guesses wrong half the time."""
_LISTS: dict[Any, type] = {Work: float, Numbers: float, Indexes: int}


class Value(NamedTuple):
    text: str
    kind: Any
    """float, int, bool, or one of the list types."""


def typed(kind: Any, lanes: int = 1) -> str:
    """The LLVM type of a kind of value. In several lanes, a float or a truth is a vector."""
    name = {float: "double", int: "i64", bool: "i1", None: "void"}.get(kind, "ptr")
    return f"<{lanes} x {name}>" if lanes > 1 and kind in (float, bool) else name


def literal(number: float, lanes: int = 1) -> str:
    text = f"0x{struct.pack('>d', number).hex()}"
    return f"splat (double {text})" if lanes > 1 else text


class _Expressions:
    """`link` gives the text by which to call another function, in some number of lanes."""

    def __init__(self, lanes: int, scope: Mapping[str, Any], link: Callable[[Any, int], str], prefix: str) -> None:
        self.lanes, self.scope, self.link = lanes, scope, link
        self.lines: list[str] = []
        self.names: dict[str, Value] = {}
        self.fresh = (f"{prefix}{number}" for number in count()).__next__

    def type_of(self, value: Value) -> str:
        return typed(value.kind, self.lanes)

    def operand(self, value: Value) -> str:
        return f"{self.type_of(value)} {value.text}"

    def emit(self, kind: Any, instruction: str) -> Value:
        name = self.fresh()
        self.lines.append(f"%{name} = {instruction}" if kind else instruction)
        return Value(f"%{name}", kind)

    def constant(self, number: float) -> Value:
        return Value(str(number), int) if type(number) is int else Value(literal(number, self.lanes), float)

    def name(self, name: str) -> Value:
        return self.names.get(name) or self.constant(self.scope[name])

    def element(self, node: ast.Subscript) -> Value:
        """The address of one item of a list, with the item's kind."""
        items, index = self.value(node.value), self.value(node.slice)
        return self.emit(_LISTS[items.kind], f"getelementptr i64, ptr {items.text}, i64 {index.text}")

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(float(number) | int(number)):
                return self.constant(number)
            case ast.Name(name):
                return self.name(name)
            case ast.NamedExpr(ast.Name(name), inner):
                return self.names.setdefault(name, self.value(inner))
            case ast.UnaryOp(ast.USub(), inner):
                return self.emit(float, f"fneg {self.operand(self.value(inner))}")
            case ast.BinOp(left, operator, right):
                a, b = self.value(left), self.value(right)
                return self.emit(a.kind, f"{_ARITHMETIC[type(operator)][a.kind is int]} {self.operand(a)}, {b.text}")
            case ast.Compare(left, [comparison], [right]):
                a, b = self.value(left), self.value(right)
                test = f"{'icmp' if a.kind is int else 'fcmp'} {_COMPARISONS[type(comparison)][a.kind is int]}"
                return self.emit(bool, f"{test} {self.operand(a)}, {b.text}")
            case ast.BoolOp(joint, [left, right]):
                a, b = self.value(left), self.value(right)
                return self.emit(bool, f"{'or' if isinstance(joint, ast.Or) else 'and'} {self.operand(a)}, {b.text}")
            case ast.IfExp():
                parts = [self.value(part) for part in (node.test, node.body, node.orelse)]
                return self.emit(
                    parts[1].kind, f"select {', '.join(map(self.operand, parts))}{_NO_BRANCH * (parts[1].kind is int)}"
                )
            case ast.Subscript():
                address = self.element(node)
                return self.emit(address.kind, f"load {typed(address.kind)}, ptr {address.text}")
            case ast.Call(ast.Name(name), arguments):
                return self.call(name, [self.value(argument) for argument in arguments])
        raise NotImplementedError(f"`{ast.unparse(node)}` cannot be compiled")

    def call(self, name: str, arguments: list[Value]) -> Value:
        first, real, listed = arguments[0], typed(float, self.lanes), ", ".join(map(self.operand, arguments))
        if name in _INTRINSICS:
            suffix = f"v{self.lanes}f64" if self.lanes > 1 else "f64"
            return self.emit(float, f"call {real} @llvm.{_INTRINSICS[name]}.{suffix}({listed})")
        if name in ("int", "float"):
            kind = int if name == "int" else float
            return self.emit(kind, f"{'fptosi' if kind is int else 'sitofp'} {listed} to {typed(kind)}")
        if name in elementary.ON_BITS:
            whole = f"<{self.lanes} x i64>" if self.lanes > 1 else "i64"
            bits = self.emit(int, f"bitcast {listed} to {whole}")
            for operation, number in elementary.ON_BITS[name]:
                operand = f"splat (i64 {number})" if self.lanes > 1 else number
                bits = self.emit(int, f"{operation} {whole} {bits.text}, {operand}")
            return self.emit(float, f"bitcast {whole} {bits.text} to {real}")
        function = getattr(elementary, name) if name in FUNCTIONS else self.scope[name]
        if not function.__annotations__:  # a primitive
            text, result = primitive(function.__name__, self.lanes, self.link)
            prefix = self.fresh()
            self.lines.append(text.format(*(argument.text for argument in arguments), r=prefix))
            return Value(result.format(r=prefix), first.kind)
        kind = function.__annotations__["return"]
        return self.emit(kind, f"call {typed(kind, self.lanes)} {self.link(function, self.lanes)}({listed})")


@cache
def primitive(name: str, lanes: int, link: Callable[[Any, int], str]) -> tuple[str, str]:
    """The code of a primitive and the name of its result, to be formatted with its operands and a fresh prefix `r`."""
    writer = _Expressions(lanes, FUNCTIONS, link, "{r}_")
    writer.names = {operand: Value(f"{{{index}}}", float) for index, operand in enumerate(OPERANDS)}
    result = writer.value(ast.parse(PRIMITIVES[name], mode="eval").body)
    return "\n".join(writer.lines), result.text


class _Statements(_Expressions):
    """Each variable is a place in memory, which LLVM then turns into registers."""

    def __init__(self, lanes: int, scope: Mapping[str, Any], link: Callable[[Any, int], str]) -> None:
        super().__init__(lanes, scope, link, "t")
        self.variables: dict[str, Any] = {}
        self._loop_ends: list[str] = []

    def name(self, name: str) -> Value:
        if name not in self.variables:
            return super().name(name)
        return self.emit(self.variables[name], f"load {typed(self.variables[name], self.lanes)}, ptr %{name}.at")

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name) if self.variables.setdefault(name, value.kind) == value.kind:
                self.lines.append(f"store {self.operand(value)}, ptr %{name}.at")
            case ast.Subscript() if value.kind is float:
                self.lines.append(f"store {self.operand(value)}, ptr {self.element(target).text}")
            case _:
                raise NotImplementedError(f"`{ast.unparse(target)}` cannot hold {value.kind}")

    def jump(self, to: str, then: str) -> None:
        self.lines.append(f"br label %{to}\n{then}:")

    def branch(self, test: ast.expr, yes: str, no: str) -> None:
        """Go on at `yes` if a test holds. As in Python, the second part of an `and` is reached only after the first."""
        if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
            for part in test.values[:-1]:
                self.branch(part, self.fresh(), no)
            test = test.values[-1]
        self.lines.append(f"br i1 {self.value(test).text}, label %{yes}, label %{no}\n{yes}:")

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(ast.Constant(str())):
                pass
            case ast.Expr(ast.Call() as call):
                self.value(call)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(parts)):
                for target, value in zip(targets, [self.value(part) for part in parts], strict=True):
                    self.assign(target, value)
            case ast.Assign(targets, inner):
                value = self.value(inner)
                for target in targets:
                    self.assign(target, value)
            case ast.AugAssign(target, operator, inner):
                self.assign(target, self.value(ast.BinOp(target, operator, inner)))
            case ast.Return(ast.expr() as inner):
                self.lines.append(f"ret {self.operand(self.value(inner))}\n{self.fresh()}:")
            case ast.Break():
                self.jump(self._loop_ends[-1], self.fresh())
            case ast.If(test, body, otherwise):
                no, end = self.fresh(), self.fresh()
                self.branch(test, self.fresh(), no)
                self.block(body)
                self.jump(end, no)
                self.block(otherwise)
                self.jump(end, end)
            case ast.While(test, body, []):
                start, end = self.fresh(), self.fresh()
                self.jump(start, start)
                self.branch(test, self.fresh(), end)
                self._loop_ends.append(end)
                self.block(body)
                self.jump(start, self._loop_ends.pop())
            case ast.For(ast.Name() as index, ast.Call(ast.Name("range"), [*first, stop]), body, []):
                self.assign(index, self.value(first[0] if first else ast.Constant(0)))
                self.assign(limit := ast.Name(self.fresh()), self.value(stop))
                step = ast.AugAssign(index, ast.Add(), ast.Constant(1))
                self.statement(ast.While(ast.Compare(index, [ast.Lt()], [limit]), [*body, step], []))
            case _:
                raise NotImplementedError(f"`{ast.unparse(node)}` cannot be compiled")


def _body(function: Any) -> list[ast.stmt]:
    """An `OSError` if the source is missing or is no longer that of the running code, as after an upgrade."""
    try:
        module = ast.parse(inspect.getsource(sys.modules[function.__module__]))
    except SyntaxError:
        module = ast.Module([], [])
    if function.__code__ not in compile(module, "", "exec", dont_inherit=True).co_consts:
        raise OSError(f"the source of {function.__name__} has changed")
    return next(
        node.body for node in module.body if isinstance(node, ast.FunctionDef) and node.name == function.__name__
    )


def definition(function: Any, lanes: int, link: Callable[[Any, int], str]) -> str:
    """A whole function, under its own name."""
    kinds, writer = dict(function.__annotations__), _Statements(lanes, function.__globals__, link)
    result = typed(kinds.pop("return"), lanes)
    for name, kind in kinds.items():
        writer.assign(ast.Name(name), Value(f"%{name}", kind))
    writer.block(_body(function))
    parameters = ", ".join(f"{typed(kind, lanes)} %{name}" for name, kind in kinds.items())
    places = [f"%{name}.at = alloca {typed(kind, lanes)}" for name, kind in writer.variables.items()]
    heading = f"define {result} @own.{function.__name__}({parameters}) nounwind {{"
    return "\n".join([heading, *places, *writer.lines, "ret void" if result == "void" else "unreachable", "}"])
