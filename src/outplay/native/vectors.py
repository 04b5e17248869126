"""Rows of numbers that native code works on all at once. Python can't call these functions.

LLVM splits each into whatever vector registers the processor has.
"""

from __future__ import annotations

from outplay.native.language import Pointer, Vector, primitive

LANES = 128
SQUARE_SHIFT = 10

_REALS, _SHORTS, _WIDENED = (f"<{LANES} x {number}>" for number in ("float", "i16", "i32"))
_PAIRS = f"<{LANES // 2} x i32>"


def _spread(name: str, vector: str, conversion: str) -> str:
    """Defines `%NAME.all`, with the argument in every lane."""
    number = vector.strip("<>").rpartition(" ")[2]
    return f"""%{name}.narrow = {conversion} %{name} to {number}
        %{name}.first = insertelement {vector} poison, {number} %{name}.narrow, i32 0
        %{name}.all = shufflevector {vector} %{name}.first, {vector} poison,
            {_WIDENED} zeroinitializer
    """


def _real(name: str) -> str:
    return _spread(name, _REALS, "fptrunc double")


def _short(name: str) -> str:
    return _spread(name, _SHORTS, "trunc i64")


def _all(number: str) -> str:
    return f"<{', '.join([number] * LANES)}>"


def _every_other(first: int) -> str:
    return f"{_PAIRS} <{', '.join(f'i32 {lane}' for lane in range(first, LANES, 2))}>"


def _arithmetic(instruction: str) -> str:
    return f"%result = {instruction} contract {_REALS} %self, %other\nret {_REALS} %result"


class Shorts(Vector):
    """Integers of 16 bits, which wrap. So a sum is the same in any order, on any machine."""

    lanes, is_float = LANES, False

    @primitive(f"""{_short("factor")}
        %scaled = mul {_SHORTS} %other, %factor.all
        %sum = add {_SHORTS} %self, %scaled
        ret {_SHORTS} %sum""")
    def plus(self, other: Shorts, factor: int) -> Shorts:
        raise NotImplementedError

    @primitive(f"""{_short("most")}
        %positive = icmp sgt {_SHORTS} %self, zeroinitializer
        %floored = select <{LANES} x i1> %positive, {_SHORTS} %self, {_SHORTS} zeroinitializer
        %small = icmp slt {_SHORTS} %floored, %most.all
        %clipped = select <{LANES} x i1> %small, {_SHORTS} %floored, {_SHORTS} %most.all
        %raised = shl {_SHORTS} %clipped, {_all(f"i16 {(16 - SQUARE_SHIFT) // 2}")}
        %wide = zext {_SHORTS} %raised to {_WIDENED}
        %square = mul {_WIDENED} %wide, %wide
        %high = lshr {_WIDENED} %square, {_all("i32 16")}
        %result = trunc {_WIDENED} %high to {_SHORTS}
        ret {_SHORTS} %result""")
    def clipped_squares(self, most: int) -> Shorts:
        """Of the numbers brought between 0 and `most` < 4096, shifted down by `SQUARE_SHIFT`."""
        raise NotImplementedError

    # In this form it becomes one multiply-add instruction for each register.
    @primitive(
        f"""%a = sext {_SHORTS} %self to {_WIDENED}
        %b = sext {_SHORTS} %other to {_WIDENED}
        %products = mul {_WIDENED} %a, %b
        %even = shufflevector {_WIDENED} %products, {_WIDENED} poison, {_every_other(0)}
        %odd = shufflevector {_WIDENED} %products, {_WIDENED} poison, {_every_other(1)}
        %pairs = add {_PAIRS} %even, %odd
        %sum = call i32 @llvm.vector.reduce.add.v{LANES // 2}i32({_PAIRS} %pairs)
        %result = sext i32 %sum to i64
        ret i64 %result""",
        f"declare i32 @llvm.vector.reduce.add.v{LANES // 2}i32({_PAIRS})",
    )
    def dot(self, other: Shorts) -> int:
        raise NotImplementedError


class Reals(Vector):
    """Floats of 32 bits."""

    lanes, is_float = LANES, True

    @primitive(_arithmetic("fadd"))
    def __add__(self, other: Reals) -> Reals:
        raise NotImplementedError

    @primitive(_arithmetic("fsub"))
    def __sub__(self, other: Reals) -> Reals:
        raise NotImplementedError

    @primitive(_arithmetic("fmul"))
    def __mul__(self, other: Reals) -> Reals:
        raise NotImplementedError

    @primitive(
        f"""%root = call {_REALS} @llvm.sqrt.v{LANES}f32({_REALS} %other)
        %result = fdiv {_REALS} %self, %root
        ret {_REALS} %result""",
        f"declare {_REALS} @llvm.sqrt.v{LANES}f32({_REALS})",
    )
    def over_root_of(self, other: Reals) -> Reals:
        raise NotImplementedError

    @primitive(f"""{_real("least")} {_real("most")}
        %large = fcmp ogt {_REALS} %self, %least.all
        %floored = select <{LANES} x i1> %large, {_REALS} %self, {_REALS} %least.all
        %small = fcmp olt {_REALS} %floored, %most.all
        %result = select <{LANES} x i1> %small, {_REALS} %floored, {_REALS} %most.all
        ret {_REALS} %result""")
    def clipped(self, least: float, most: float) -> Reals:
        raise NotImplementedError

    @primitive(
        f"""%sum = call reassoc float @llvm.vector.reduce.fadd.v{LANES}f32(
            float -0.0, {_REALS} %self)
        %result = fpext float %sum to double
        ret double %result""",
        f"declare float @llvm.vector.reduce.fadd.v{LANES}f32(float, {_REALS})",
    )
    def total(self) -> float:
        raise NotImplementedError

    # Adding 1.5 * 2**23 leaves the nearest integer in the low bits of a float.
    @primitive(f"""%shifted = fadd {_REALS} %self, {_all("float 12582912.0")}
        %bits = bitcast {_REALS} %shifted to {_WIDENED}
        %result = trunc {_WIDENED} %bits to {_SHORTS}
        ret {_SHORTS} %result""")
    def rounded(self) -> Shorts:
        """They must fit."""
        raise NotImplementedError


@primitive(f"{_real('number')} ret {_REALS} %number.all")
def reals(number: float) -> Reals:
    raise NotImplementedError


def _load(vector: str) -> str:
    return f"""%item = getelementptr {vector}, ptr %self, i64 %index
        %value = load {vector}, ptr %item, align 2
        ret {vector} %value"""


def _store(vector: str) -> str:
    return f"""%item = getelementptr {vector}, ptr %self, i64 %index
        store {vector} %value, ptr %item, align 2
        ret void"""


class ShortRows(Pointer):
    @classmethod
    def item_size(cls) -> int:
        return 2 * LANES

    @primitive(_load(_SHORTS))
    def __getitem__(self, index: int) -> Shorts:
        raise NotImplementedError

    @primitive(_store(_SHORTS))
    def __setitem__(self, index: int, value: Shorts) -> None:
        raise NotImplementedError


class RealRows(Pointer):
    @classmethod
    def item_size(cls) -> int:
        return 4 * LANES

    @primitive(_load(_REALS))
    def __getitem__(self, index: int) -> Reals:
        raise NotImplementedError

    @primitive(_store(_REALS))
    def __setitem__(self, index: int, value: Reals) -> None:
        raise NotImplementedError
