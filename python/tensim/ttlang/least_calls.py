"""How many calls a thread is certain to make, from its source. One that is far past the limit is then refused before
it is recorded."""

import ast
import inspect
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from ttl.sim import dfb

_JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise, ast.Try, ast.Yield, ast.YieldFrom)
_ARITHMETIC = (ast.Name, ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load)


def _turns(loop: ast.For, fixed: Mapping[str, Any]) -> int:
    """0 unless it is over a range of numbers that never change."""
    match loop.iter:
        case ast.Call(ast.Name("range"), bounds, []) if "range" not in fixed:
            if all(isinstance(part, _ARITHMETIC) for bound in bounds for part in ast.walk(bound)):
                numbers = {name: value for name, value in fixed.items() if type(value) is int}
                try:
                    return len(eval(ast.unparse(loop.iter), {"__builtins__": {"range": range}}, numbers))
                except (NameError, TypeError, ValueError, ArithmeticError):
                    return 0
    return 0


def _calls_of(expression: ast.expr, fixed: Mapping[str, Any]) -> int:
    """Each block that is taken is also passed on."""
    match expression:
        case ast.Call(ast.Attribute(ast.Name(name), "reserve" | "wait")):
            return 2 * isinstance(fixed.get(name), dfb.DataflowBuffer)
    return 0


def _calls_in(body: Sequence[ast.stmt], fixed: Mapping[str, Any]) -> int:
    count = 0
    for statement in body:
        if any(isinstance(part, _JUMPS) for part in ast.walk(statement)):
            break
        match statement:
            case ast.For():
                count += _turns(statement, fixed) * _calls_in(statement.body, fixed)
            case ast.With(items, inner):
                count += sum(_calls_of(item.context_expr, fixed) for item in items) + _calls_in(inner, fixed)
            case ast.Assign(value=value) | ast.Expr(value):
                count += _calls_of(value, fixed)
    return count


def least_calls(function: Any, captured: Mapping[str, Any]) -> int:
    """On one node. What is under a condition, or in a loop of unknown length, counts as nothing."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, SyntaxError):
        return 0
    if not isinstance(definition, ast.FunctionDef):
        return 0
    if any(isinstance(part, ast.Nonlocal | ast.Global) for part in ast.walk(definition)):
        return 0
    own = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
    visible = {**function.__globals__, **captured}
    return _calls_in(definition.body, visible | dict.fromkeys(own))
