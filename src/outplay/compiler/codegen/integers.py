"""Integer arithmetic that is exactly Python's.

Each result's range follows from its operands', and the operation is done in a width that holds
it. LLVM narrows it again where only the low bits are used. Only where ranges would grow for
ever is an integer assumed to stay small, and then that is checked.
"""

from __future__ import annotations

import operator
from collections.abc import Callable

from outplay.compiler.analysis.types import BOOL, INT64, Int, int_of_width
from outplay.compiler.codegen.division import WIDE_DIVISION
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.ir import int_literal
from outplay.compiler.codegen.values import Value, integer, known
from outplay.compiler.problems import Trap

_OVERFLOW = "arithmetic beyond 64 bits"
_TOO_WIDE = "an integer of thousands of bits"
_PREDICATES = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def from_bool(c: Emitter, value: Value) -> Value:
    if value.type is not BOOL:
        return value
    if value.ir in ("true", "false"):
        return integer(int(value.ir == "true"))
    return Value(Int(0, 1), (c.op(f"zext i1 {value.ir} to i64"),))


def resize(c: Emitter, value: Value, bits: int) -> str:
    """The operand in another width. Narrowing keeps the low bits."""
    range_ = value.range
    if range_.low == range_.high:
        return int_literal(range_.low, bits)
    if bits == range_.bits:
        return value.ir
    how = "trunc" if bits < range_.bits else "sext" if range_.signed else "zext"
    return c.op(f"{how} i{range_.bits} {value.ir} to i{bits}")


def retype(c: Emitter, value: Value, range_: Int) -> Value:
    """The same integer, which is known to be in `range_`."""
    return Value(range_, (resize(c, value, range_.bits),))


def both(c: Emitter, first: str, second: str) -> str:
    if "false" in (first, second):
        return "false"
    if "true" in (first, second):
        return second if first == "true" else first
    return c.op(f"and i1 {first}, {second}")


def negate(c: Emitter, condition: str) -> str:
    if condition in ("true", "false"):
        return "false" if condition == "true" else "true"
    opposite = c.op(f"xor i1 {condition}, true")
    if condition in c.function.unpredictable:
        c.function.unpredictable.add(opposite)
    return opposite


def is_within(c: Emitter, value: Value, range_: Int) -> str:
    above = compare(c, ">=", value, integer(range_.low))
    return both(c, above, compare(c, "<=", value, integer(range_.high)))


def clipped(c: Emitter, value: Value, range_: Int) -> Value:
    """The same integer, after a check that it is in `range_`."""
    own = value.range
    return retype(c, value, Int(max(own.low, range_.low), min(own.high, range_.high)))


def assume_within(c: Emitter, value: Value, range_: Int, trap: Trap, construct: str) -> Value:
    c.assume(is_within(c, value, range_), trap, construct)
    return clipped(c, value, range_)


def require_within(c: Emitter, value: Value, range_: Int, error: type[Exception]) -> Value:
    c.require(is_within(c, value, range_), error)
    return clipped(c, value, range_)


def compare(c: Emitter, symbol: str, left: Value, right: Value) -> str:
    a, b = left.range, right.range
    if symbol == "==":
        if a.high < b.low or b.high < a.low:
            return "false"
        if a.low == a.high == b.low == b.high:
            return "true"
    else:
        test = getattr(operator, _PREDICATES[symbol])
        if test(a.low, b.high) == test(a.high, b.low):
            return "true" if test(a.low, b.high) else "false"
    common = a.hull(b)
    sign = "s" if common.signed or common.within(INT64) else "u"
    predicate = "eq" if symbol == "==" else sign + _PREDICATES[symbol]
    x, y = resize(c, left, common.bits), resize(c, right, common.bits)
    return c.op(f"icmp {predicate} i{common.bits} {x}, {y}")


def _corners(function: Callable[[int, int], int], a: Int, b: Int) -> Int:
    results = [function(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    return Int(min(results), max(results))


def _modular(c: Emitter, name: str, left: Value, right: Value, range_: Int) -> Value:
    """An operation whose low bits depend only on its operands' low bits."""
    if range_.low == range_.high:
        return integer(range_.low)
    bits = range_.bits
    everything = range_.hull(left.range).hull(right.range)
    if name in ("add", "sub", "mul", "shl") and everything.within(INT64):
        name += " nsw"
    result = Value(
        range_, (c.op(f"{name} i{bits} {resize(c, left, bits)}, {resize(c, right, bits)}"),)
    )
    return _bounded(c, result)


def _bounded(c: Emitter, result: Value) -> Value:
    """Without a limit on width, inference wouldn't end where a result is fed back."""
    widest = int_of_width(3 * c.inference.assumptions.word_bits, result.range.signed)
    if result.range.within(widest):
        return result
    return assume_within(c, result, widest, Trap.WIDTH, _TOO_WIDE)


def _arithmetic(name: str) -> Callable[[Emitter, Value, Value], Value]:
    def generate(c: Emitter, left: Value, right: Value) -> Value:
        range_ = _corners(getattr(operator, name), left.range, right.range)
        small = left.range.within(INT64) and right.range.within(INT64)
        if range_.within(INT64) or not small or c.is_relaxed(_OVERFLOW):
            return _modular(c, name, left, right, range_)
        if range_.low > INT64.high or range_.high < INT64.low:
            return _modular(c, name, left, right, range_)
        operands = ("i64", left.ir), ("i64", right.ir)
        pair = c.call_native("{i64, i1}", f"llvm.s{name}.with.overflow.i64", *operands)
        c.assume(negate(c, c.op(f"extractvalue {{i64, i1}} {pair}, 1")), Trap.RANGE, _OVERFLOW)
        kept = Int(max(range_.low, INT64.low), min(range_.high, INT64.high))
        return Value(kept, (c.op(f"extractvalue {{i64, i1}} {pair}, 0"),))

    return generate


add, subtract, multiply = _arithmetic("add"), _arithmetic("sub"), _arithmetic("mul")


def _covering(a: Int, b: Int) -> Int:
    common = a.hull(b)
    return int_of_width(common.needed_bits, common.signed)


def bit_and(c: Emitter, left: Value, right: Value) -> Value:
    masks = [range_.high for range_ in (left.range, right.range) if not range_.signed]
    range_ = Int(0, min(masks)) if masks else _covering(left.range, right.range)
    return _modular(c, "and", left, right, range_)


def bit_or(c: Emitter, left: Value, right: Value) -> Value:
    return _modular(c, "or", left, right, _covering(left.range, right.range))


def bit_xor(c: Emitter, left: Value, right: Value) -> Value:
    return _modular(c, "xor", left, right, _covering(left.range, right.range))


def invert(c: Emitter, value: Value) -> Value:
    return _modular(c, "xor", value, integer(-1), Int(~value.range.high, ~value.range.low))


def _shift_amount(c: Emitter, amount: Value) -> Value:
    c.require(compare(c, ">=", amount, integer(0)), ValueError)
    return clipped(c, amount, Int(0, amount.range.high))


def shift_left(c: Emitter, value: Value, amount: Value) -> Value:
    amount, word = _shift_amount(c, amount), c.inference.assumptions.word_bits
    longest = 3 * word if amount.range.low == amount.range.high else word - 1
    amount = assume_within(c, amount, Int(0, longest), Trap.WIDTH, _TOO_WIDE)
    return _modular(c, "shl", value, amount, _corners(operator.lshift, value.range, amount.range))


def shift_right(c: Emitter, value: Value, amount: Value) -> Value:
    amount, own = _shift_amount(c, amount), value.range
    bits = own.bits
    range_ = _corners(
        operator.rshift, own, Int(min(amount.range.low, bits), min(amount.range.high, bits))
    )
    how = "ashr" if own.signed else "lshr"
    shifted = c.op(f"{how} i{bits} {value.ir}, {resize(c, amount, bits)}")
    short = compare(c, "<", amount, integer(bits))
    if short != "true":
        emptied = c.op(f"ashr i{bits} {value.ir}, {bits - 1}") if own.signed else "0"
        shifted = c.op(f"select i1 {short}, i{bits} {shifted}, i{bits} {emptied}")
    return retype(c, Value(own.hull(range_), (shifted,)), range_)


def _divide(c: Emitter, left: Value, right: Value) -> tuple[Value, Value]:
    """The floored quotient and the remainder."""
    c.require(negate(c, compare(c, "==", right, integer(0))), ZeroDivisionError)
    is_small = left.range.within(INT64) and right.range.within(INT64)
    if is_small and right.range.signed and not c.is_relaxed(_OVERFLOW):
        # Only the lowest int, divided by -1, would need a wider and far slower division.
        left = assume_within(c, left, Int(-INT64.high, INT64.high), Trap.RANGE, _OVERFLOW)
    a, b = left.range, right.range
    if not b.signed:
        quotients = _corners(operator.floordiv, a, Int(max(b.low, 1), b.high))
        remainders = Int(0, b.high - 1 if a.signed else min(a.high, b.high - 1))
    else:
        most = max(abs(a.low), abs(a.high))
        quotients, remainders = Int(-most, most), Int(b.low + 1, max(b.high - 1, 0))
    common = a.hull(b).hull(quotients)
    bits = common.bits
    if bits > 64:
        c.module.declarations[WIDE_DIVISION] = None
    x, y, t = resize(c, left, bits), resize(c, right, bits), f"i{bits}"
    if not common.signed:
        quotient, remainder = c.op(f"udiv {t} {x}, {y}"), c.op(f"urem {t} {x}, {y}")
    else:
        quotient, remainder = c.op(f"sdiv {t} {x}, {y}"), c.op(f"srem {t} {x}, {y}")
        if b.signed:
            opposed = c.op(f"icmp slt {t} {c.op(f'xor {t} {remainder}, {y}')}, 0")
            adjust = both(c, opposed, c.op(f"icmp ne {t} {remainder}, 0"))
        else:
            adjust = c.op(f"icmp slt {t} {remainder}, 0")
        quotient = c.op(f"add {t} {quotient}, {c.op(f'sext i1 {adjust} to {t}')}")
        remainder = c.op(f"add {t} {remainder}, {c.op(f'select i1 {adjust}, {t} {y}, {t} 0')}")
    wide = int_of_width(bits, common.signed)
    return retype(c, Value(wide, (quotient,)), quotients), retype(
        c, Value(wide, (remainder,)), remainders
    )


def _power_of_two(value: Value) -> int | None:
    number = known(value)
    is_power = isinstance(number, int) and number > 0 and number.bit_count() == 1
    return number if is_power else None


def floor_divide(c: Emitter, left: Value, right: Value) -> Value:
    if power := _power_of_two(right):
        return shift_right(c, left, integer(power.bit_length() - 1))
    return _bounded(c, _divide(c, left, right)[0])


def modulo(c: Emitter, left: Value, right: Value) -> Value:
    if power := _power_of_two(right):
        return bit_and(c, left, integer(power - 1))
    return _divide(c, left, right)[1]


def absolute(c: Emitter, value: Value) -> Value:
    own = value.range
    if not own.signed:
        return value
    negated = subtract(c, integer(0), value)
    range_ = Int(0, max(own.high, negated.range.high))
    t, negative = f"i{range_.bits}", compare(c, "<", value, integer(0))
    x, y = resize(c, negated, range_.bits), resize(c, value, range_.bits)
    return Value(range_, (c.op(f"select i1 {negative}, {t} {x}, {t} {y}"),))


def extreme(c: Emitter, choose: Callable[[int, int], int], left: Value, right: Value) -> Value:
    """`min` or `max`, with the tight range that a branch would lose."""
    range_ = _corners(choose, left.range, right.range)
    takes_right = compare(c, "<" if choose is min else ">", right, left)
    t, x, y = f"i{range_.bits}", resize(c, right, range_.bits), resize(c, left, range_.bits)
    return Value(range_, (c.op(f"select i1 {takes_right}, {t} {x}, {t} {y}"),))


def _count_bits(
    c: Emitter, value: Value, intrinsic: str, *more: tuple[str, str]
) -> tuple[Value, Int]:
    value = absolute(c, value)
    own = value.range
    counted = c.call_native(
        f"i{own.bits}", f"llvm.{intrinsic}.i{own.bits}", (f"i{own.bits}", value.ir), *more
    )
    return retype(c, Value(int_of_width(own.bits, False), (counted,)), Int(0, own.bits)), own


def bit_count(c: Emitter, value: Value) -> Value:
    count, own = _count_bits(c, value, "ctpop")
    return Value(Int(0, own.needed_bits), count.parts)


def bit_length(c: Emitter, value: Value) -> Value:
    zeros, own = _count_bits(c, value, "ctlz", ("i1", "false"))
    return Value(Int(0, own.needed_bits), (c.op(f"sub nsw i64 {own.bits}, {zeros.ir}"),))
