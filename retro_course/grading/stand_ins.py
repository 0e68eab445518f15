"""A stand-in is an object that lives in the other process. Whatever is done to it is asked of the real one."""

import copy
import inspect
import operator
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from autograder.plain import Opaque, safe_repr

if TYPE_CHECKING:
    from retro_course.grading.connection import Connection


def _describe_signature(function: Any) -> list[Any]:
    def text(value: Any, write: Callable[[Any], str]) -> str | None:
        return None if value is inspect.Parameter.empty else write(value)

    parameters = inspect.signature(function).parameters.values()
    return [
        [each.name, int(each.kind), text(each.default, safe_repr), text(each.annotation, inspect.formatannotation)]
        for each in parameters
    ]


def _reflected(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda right, left: operation(left, right)


# What a judge asks of a student's object. It never asks for a comparison or a sum: an object could claim any result.
PROTOCOLS: dict[str, Callable[..., Any]] = {
    "__len__": len,
    "__bool__": bool,
    "__iter__": iter,
    "__next__": next,
    "__getitem__": operator.getitem,
    "__setitem__": operator.setitem,
    "__delitem__": operator.delitem,
    "__repr__": repr,
    "__str__": str,
    "__setattr__": setattr,
    "__copy__": copy.copy,
    "__instancecheck__": _reflected(isinstance),
}
# What a worker may also ask of an instructor's object.
ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"]
OPERATORS: dict[str, Callable[..., Any]] = {
    "__hash__": hash,
    **{f"__{name}__": getattr(operator, name) for name in ["eq", "ne", "lt", "le", "gt", "ge", "neg", "contains"]},
    **{f"__{name}__": getattr(operator, name) for name in ARITHMETIC},
    **{f"__r{name}__": _reflected(getattr(operator, name)) for name in ARITHMETIC},
}
OPERATIONS = PROTOCOLS | OPERATORS
OPERATIONS |= {"call": operator.call, "getattr": getattr, "deepcopy": copy.deepcopy, "signature": _describe_signature}


def is_askable(name: str) -> bool:
    """numpy, for one, would take an `__array_interface__` for an address in the judge's memory."""
    return name in ("__name__", "__doc__") or not name.startswith("__")


class StandIn:
    _connection: "Connection"
    _number: int
    _type: tuple[str, str]  # the real object's module and class

    def __init__(self, connection: "Connection", number: int, module: str, name: str) -> None:
        vars(self).update(_connection=connection, _number=number, _type=(module, name))

    def __getattr__(self, name: str) -> Any:
        if not is_askable(name):
            raise AttributeError(name)
        return self._connection.operate("getattr", self, name)

    def __deepcopy__(self, memo: Any) -> Any:
        return self._connection.operate("deepcopy", self)


class Calls(StandIn):
    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._connection.operate("call", self, *arguments, **keywords)

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self._connection.operate("getattr", self, "__doc__")

    @property
    def __signature__(self) -> inspect.Signature:
        def value(text: str | None) -> Any:
            return inspect.Parameter.empty if text is None else Opaque("", str(text))

        parameters = [
            inspect.Parameter(name, kind, default=value(default), annotation=value(annotation))
            for name, kind, default, annotation in self._connection.operate("signature", self)
        ]
        return inspect.Signature(parameters)


class Trusted(StandIn):
    """An instructor's object, in the worker."""

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """The worker has the lesson's classes too, so `isinstance` can work."""
        module, name = self._type
        return getattr(sys.modules.get(module), name, type(self))


class TrustedCalls(Trusted, Calls):
    pass


def _forward(operation: str) -> Callable[..., Any]:
    return lambda self, *arguments: self._connection.operate(operation, self, *arguments)


for _operation in PROTOCOLS:
    setattr(StandIn, _operation, _forward(_operation))
for _operation in OPERATORS:
    setattr(Trusted, _operation, _forward(_operation))
