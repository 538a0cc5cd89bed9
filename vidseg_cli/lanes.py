"""Short vectors that kernels keep in SIMD registers.

LLVM vectorises long loops by itself, but not "add these 16 class costs" or "keep 32 sums in a
register". Inside a kernel, `load` returns a vector on which arithmetic and comparisons work lane
by lane, wrapping like the element type; a scalar operand takes the vector's type. LLVM splits the
vectors to suit the processor. Each function's NumPy body is its definition and its test oracle.

Arrays must be C-contiguous. Indices are flat, and nothing checks them.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

Lanes = Any
"""A vector in a kernel, a short array in plain Python."""


def load(array: Any, start: Any, count: int) -> Lanes:
    """`count` elements from a flat index on. `count` must be a constant."""
    return array.reshape(-1)[start : start + count].copy()


def store(array: Any, start: Any, values: Lanes) -> None:
    """Write from a flat index on, converting to the array's element type."""
    array.reshape(-1)[start : start + len(values)] = values.astype(array.dtype)


def spread(value: Any, count: int) -> Lanes:
    """`count` copies of a scalar. `count` must be a constant."""
    return np.full(count, value)


def convert(values: Lanes, element: Any) -> Lanes:
    return values.astype(element)


def select(mask: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(mask, chosen, otherwise)


def lower(first: Lanes, second: Lanes) -> Lanes:
    return np.minimum(first, second)


def higher(first: Lanes, second: Lanes) -> Lanes:
    return np.maximum(first, second)


def lowest(values: Lanes) -> Any:
    """The smallest of a vector of integers."""
    return values.min()


def bits(mask: Lanes) -> Any:
    """A mask as an unsigned integer, with lane 0 as its lowest bit."""
    return np.uint64(sum(1 << int(lane) for lane in np.flatnonzero(mask)))


def first_bit(word: Any) -> int:
    """The position of the lowest set bit of a non-zero word."""
    return (int(word) & -int(word)).bit_length() - 1


def count_bits(word: Any) -> int:
    return int(word).bit_count()


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"Lanes({element}, {count})")

    @property
    def kind(self) -> str:
        """`f`, `s` or `u`, as in the names of LLVM's instructions."""
        if isinstance(self.element, types.Float):
            return "f"
        return "s" if getattr(self.element, "signed", False) else "u"


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _compiled(function: Any, typer: Any) -> Callable[[Any], Any]:
    """Give Numba a function's result type, and the decorated emitter of its instructions."""
    type_callable(function)(lambda context: typer)
    return lower_builtin(function, types.VarArg(types.Any))  # type: ignore[no-any-return]


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: _Vector) -> Any:
    target = context.get_value_type(wanted)
    if not isinstance(given, _Vector):
        scalar = context.cast(builder, value, given, wanted.element)
        single = builder.insert_element(target(ir.Undefined), scalar, ir.IntType(32)(0))
        lane_zero = ir.VectorType(ir.IntType(32), wanted.count)(None)
        return builder.shuffle_vector(single, single, lane_zero)
    if value.type == target:
        return value
    if "f" in (given.kind, wanted.kind):
        name = f"{given.kind}itofp" if wanted.kind == "f" else f"fpto{wanted.kind}i"
    elif value.type.element.width > target.element.width:
        name = "trunc"
    else:
        name = "sext" if given.kind == "s" else "zext"
    return getattr(builder, name)(value, target)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: _Vector) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    start = context.cast(builder, arguments[1], signature.args[1], types.intp)
    element = builder.gep(array.data, [start])
    return builder.bitcast(element, context.get_value_type(vector).as_pointer())


def _counted(element: Any, count: Any) -> _Vector | None:
    known = isinstance(count, types.IntegerLiteral)
    return _Vector(types.unliteral(element), count.literal_value) if known else None


@_compiled(load, lambda array, start, count: _counted(array.dtype, count))
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector = signature.return_type
    address = _address(context, builder, signature, arguments, vector)
    return builder.load(address, align=1, typ=context.get_value_type(vector))


@_compiled(store, lambda array, start, values: types.none)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, _, given = signature.args
    vector = _Vector(array.dtype, given.count)
    values = _as_vector(context, builder, arguments[2], given, vector)
    builder.store(values, _address(context, builder, signature, arguments, vector), align=1)
    return context.get_dummy_value()


@_compiled(spread, lambda value, count: _counted(value, count))
@_compiled(convert, lambda values, element: _Vector(element.instance_type, values.count))
def _convert(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _as_vector(context, builder, arguments[0], signature.args[0], signature.return_type)


def _common(first: Any, second: Any) -> _Vector | None:
    """The one vector type among two operands."""
    vectors = {operand for operand in (first, second) if isinstance(operand, _Vector)}
    return vectors.pop() if len(vectors) == 1 else None


def _mask(first: Any, second: Any) -> _Vector | None:
    vector = _common(first, second)
    return vector and _Vector(types.boolean, vector.count)


def _operands(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    vector = _common(*signature.args[-2:])
    assert vector is not None
    pairs = zip(arguments[-2:], signature.args[-2:], strict=True)
    return [vector.kind, *(_as_vector(context, builder, *pair, vector) for pair in pairs)]


@_compiled(select, lambda mask, chosen, otherwise: _common(chosen, otherwise))
def _select(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.select(arguments[0], *_operands(context, builder, signature, arguments)[1:])


@_compiled(lowest, lambda values: values.element)
def _lowest(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector, values = signature.args[0], arguments[0]
    name = f"llvm.vector.reduce.{vector.kind}min.v{vector.count}{values.type.element}"
    declaration = ir.FunctionType(values.type.element, [values.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, declaration, name), [values])


@_compiled(bits, lambda mask: types.uint64)
def _bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    word = builder.bitcast(arguments[0], ir.IntType(signature.args[0].count))
    return builder.zext(word, ir.IntType(64))


@_compiled(first_bit, lambda word: types.int64)
def _first_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    word = context.cast(builder, arguments[0], signature.args[0], types.uint64)
    return builder.cttz(word, ir.IntType(1)(1))


@_compiled(count_bits, lambda word: types.int64)
def _count_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ctpop(context.cast(builder, arguments[0], signature.args[0], types.uint64))


def _binary(function: Any, typer: Any, emit: Callable[..., Any]) -> None:
    """Register `emit(builder, kind, first, second)` for a vector with a vector or a scalar."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, *_operands(context, builder, signature, arguments))

    type_callable(function)(lambda context: typer)
    for operands in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(function, *operands)(generate)


def _instruction(**names: str) -> Callable[..., Any]:
    return lambda builder, kind, *operands: getattr(builder, names[kind])(*operands)


def _comparison(symbol: str) -> Callable[..., Any]:
    names = {"f": "fcmp_ordered", "s": "icmp_signed", "u": "icmp_unsigned"}
    return lambda builder, kind, *operands: getattr(builder, names[kind])(symbol, *operands)


def _extreme(symbol: str) -> Callable[..., Any]:
    wins = _comparison(symbol)
    return lambda builder, kind, *operands: builder.select(
        wins(builder, kind, *operands), *operands
    )


_binary(operator.add, _common, _instruction(f="fadd", s="add", u="add"))
_binary(operator.sub, _common, _instruction(f="fsub", s="sub", u="sub"))
_binary(operator.mul, _common, _instruction(f="fmul", s="mul", u="mul"))
_binary(operator.truediv, _common, _instruction(f="fdiv"))
_binary(operator.rshift, _common, _instruction(s="ashr", u="lshr"))
_binary(operator.lshift, _common, _instruction(s="shl", u="shl"))
_binary(operator.and_, _common, _instruction(s="and_", u="and_"))
_binary(operator.or_, _common, _instruction(s="or_", u="or_"))
_binary(operator.gt, _mask, _comparison(">"))
_binary(operator.lt, _mask, _comparison("<"))
_binary(operator.eq, _mask, _comparison("=="))
_binary(operator.ne, _mask, _comparison("!="))
_binary(lower, _common, _extreme("<"))
_binary(higher, _common, _extreme(">"))
