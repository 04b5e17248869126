"""What native code needs and Python has no words for."""

import struct
from typing import Any

from outplay.native.language import Pointer, Wide, native, primitive

_WORD = (1 << 64) - 1
_MAGNITUDE = (1 << 63) - 1


def _native_only() -> Any:
    raise NotImplementedError("only native code can call this")


@primitive("""%h = sext i64 %high to i128
              %l = sext i64 %low to i128
              %shifted = shl i128 %h, 64
              %sum = add i128 %shifted, %l
              ret i128 %sum""")
def join(high: int, low: int) -> Wide:
    """Both words are signed, so negating the whole negates each."""
    return (high << 64) + low


@primitive(f"""%rounded = add i128 %wide, {1 << 63}
               %shifted = ashr i128 %rounded, 64
               %high = trunc i128 %shifted to i64
               ret i64 %high""")
def high_word(wide: Wide) -> int:
    return (wide + (1 << 63)) >> 64


@primitive("""%low = trunc i128 %wide to i64
              ret i64 %low""")
def low_word(wide: Wide) -> int:
    return wide - (high_word(wide) << 64)


@primitive("""%bits = bitcast double %number to i64
              ret i64 %bits""")
def _bits_of(number: float) -> int:
    return int(struct.unpack("q", struct.pack("d", number))[0])


@primitive("""%number = bitcast i64 %bits to double
              ret double %number""")
def _float_of(bits: int) -> float:
    return float(struct.unpack("d", struct.pack("q", bits))[0])


@native
def rank_of(number: float) -> int:
    """Counts the floats from zero to `number`, so order and negation carry over."""
    bits = _bits_of(number)
    return bits if bits >= 0 else -(bits & _MAGNITUDE)


@native
def float_at(rank: int) -> float:
    """The inverse of `rank_of`."""
    return _float_of(rank) if rank >= 0 else -_float_of(-rank)


@primitive(
    """%whole = call double @llvm.floor.f64(double %number)
       ret double %whole""",
    "declare double @llvm.floor.f64(double)",
)
def floor(number: float) -> float:
    """Unlike `math.floor`, gives a float and takes infinities."""
    return float(_native_only())


@primitive("""%a = zext i64 %bits to i128
              %b = zext i64 %count to i128
              %product = mul i128 %a, %b
              %shifted = lshr i128 %product, 64
              %high = trunc i128 %shifted to i64
              ret i64 %high""")
def scale(bits: int, count: int) -> int:
    """Map 64 random bits evenly to `range(count)`: the high word of the unsigned product."""
    return (bits & _WORD) * (count & _WORD) >> 64


@native
def mix(a: int, b: int) -> int:
    """64 well-mixed bits from two words."""
    a ^= 0x2545F4914F6CDD1D
    b ^= 0x5851F42D4C957F2D
    return scale(a, b) ^ (a * b)


@primitive(
    """%zeros = call i64 @llvm.ctlz.i64(i64 %number, i1 false)
       %length = sub i64 64, %zeros
       ret i64 %length""",
    "declare i64 @llvm.ctlz.i64(i64, i1)",
)
def bit_length(number: int) -> int:
    return number.bit_length()


@primitive(
    """%zeros = call i64 @llvm.cttz.i64(i64 %bits, i1 true)
       ret i64 %zeros""",
    "declare i64 @llvm.cttz.i64(i64, i1)",
)
def lowest_bit(bits: int) -> int:
    """The index of the lowest bit that is set. There must be one."""
    return (bits & -bits).bit_length() - 1


@native
def exp_of_negative(x: float) -> float:
    """exp(x) for x <= 0, to five digits. It is inlined, and several times as fast as libm's."""
    twos = max(x, -700.0) * 1.4426950408889634
    whole = floor(twos + 0.5)
    y = (twos - whole) * 0.6931471805599453
    square = y * y
    series = 1 + y + square * (1 / 2 + y * (1 / 6) + square * (1 / 24 + y * (1 / 120)))
    return series * _float_of((int(whole) + 1023) << 52)


@primitive(
    """call void @llvm.prefetch.p0(ptr %pointer, i32 0, i32 3, i32 1)
       ret void""",
    "declare void @llvm.prefetch.p0(ptr, i32, i32, i32)",
)
def prefetch(pointer: Pointer) -> None:
    """Start fetching a cache line."""


@primitive("""%address = ptrtoint ptr %pointer to i64
              ret i64 %address""")
def address_of(pointer: Pointer) -> int:
    return pointer.address


BYTES_COMPARED = 32


@primitive(f"""%p = inttoptr i64 %first to ptr
               %q = inttoptr i64 %second to ptr
               %a = load <{BYTES_COMPARED} x i8>, ptr %p, align 1
               %b = load <{BYTES_COMPARED} x i8>, ptr %q, align 1
               %differ = icmp ne <{BYTES_COMPARED} x i8> %a, %b
               %bits = bitcast <{BYTES_COMPARED} x i1> %differ to i{BYTES_COMPARED}
               %mask = zext i{BYTES_COMPARED} %bits to i64
               ret i64 %mask""")
def differing_bytes(first: int, second: int) -> int:
    """A bit for each of the `BYTES_COMPARED` bytes that differs between two addresses."""
    return int(_native_only())


@primitive("""%pointer = inttoptr i64 %address to ptr
              %stored = load i8, ptr %pointer
              %byte = zext i8 %stored to i64
              ret i64 %byte""")
def byte_at(address: int) -> int:
    return int(_native_only())


def _call_ir(*arguments: str) -> str:
    return f"""%target = inttoptr i64 %function to ptr
               %result = call i64 %target({", ".join(f"i64 %{name}" for name in arguments)})
               ret i64 %result"""


@primitive(_call_ir("a", "b"))
def call2(function: int, a: int, b: int) -> int:
    """Call a C function of two 64-bit arguments."""
    return int(_native_only())


@primitive(_call_ir("a", "b", "c"))
def call3(function: int, a: int, b: int, c: int) -> int:
    return int(_native_only())


@primitive(_call_ir("a", "b", "c", "d"))
def call4(function: int, a: int, b: int, c: int, d: int) -> int:
    return int(_native_only())


@primitive(_call_ir("a", "b", "c", "d", "e"))
def call5(function: int, a: int, b: int, c: int, d: int, e: int) -> int:
    return int(_native_only())
