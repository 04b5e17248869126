"""The helpers that LLVM calls for 128-bit division, which no loaded library is sure to have."""

from outplay.support.systems import system


def _helper(name: str) -> str:
    """Under the name, and in the manner, that LLVM calls it."""
    if not system.PASSES_WIDE_INTEGERS_BY_ADDRESS:
        return f"""
define dso_local i128 @__{name}ti3(i128 %a, i128 %b) nounwind {{
  %result = call i128 @{name}_wide(i128 %a, i128 %b)
  ret i128 %result
}}"""
    return f"""
define dso_local <2 x i64> @__{name}ti3(ptr %first, ptr %second) nounwind {{
  %a = load i128, ptr %first, align 8
  %b = load i128, ptr %second, align 8
  %result = call i128 @{name}_wide(i128 %a, i128 %b)
  %halves = bitcast i128 %result to <2 x i64>
  ret <2 x i64> %halves
}}"""


WIDE_DIVISION = """
define internal {i128, i128} @divide_wide(i128 %dividend, i128 %divisor) nounwind {
start:
  %either = or i128 %dividend, %divisor
  %is_short = icmp ult i128 %either, 18446744073709551616
  br i1 %is_short, label %short, label %bit
short:
  %x = trunc i128 %dividend to i64
  %y = trunc i128 %divisor to i64
  %q = udiv i64 %x, %y
  %r = urem i64 %x, %y
  %q.wide = zext i64 %q to i128
  %r.wide = zext i64 %r to i128
  br label %done
bit:
  %count = phi i64 [128, %start], [%count.next, %bit]
  %bits = phi i128 [%dividend, %start], [%bits.next, %bit]
  %rest = phi i128 [0, %start], [%rest.next, %bit]
  %carries = icmp slt i128 %rest, 0
  %doubled = call i128 @llvm.fshl.i128(i128 %rest, i128 %bits, i128 1)
  %reaches = icmp uge i128 %doubled, %divisor
  %fits = or i1 %carries, %reaches
  %less = sub i128 %doubled, %divisor
  %rest.next = select i1 %fits, i128 %less, i128 %doubled
  %digit = zext i1 %fits to i128
  %shifted = shl i128 %bits, 1
  %bits.next = or i128 %shifted, %digit
  %count.next = sub i64 %count, 1
  %is_last = icmp eq i64 %count.next, 0
  br i1 %is_last, label %done, label %bit
done:
  %quotient = phi i128 [%q.wide, %short], [%bits.next, %bit]
  %remainder = phi i128 [%r.wide, %short], [%rest.next, %bit]
  %half = insertvalue {i128, i128} poison, i128 %quotient, 0
  %both = insertvalue {i128, i128} %half, i128 %remainder, 1
  ret {i128, i128} %both
}
""" + "".join(
    f"""
define internal i128 @u{name}_wide(i128 %a, i128 %b) nounwind {{
  %both = call {{i128, i128}} @divide_wide(i128 %a, i128 %b)
  %result = extractvalue {{i128, i128}} %both, {part}
  ret i128 %result
}}
define internal i128 @{name}_wide(i128 %a, i128 %b) nounwind {{
  %x = call i128 @llvm.abs.i128(i128 %a, i1 false)
  %y = call i128 @llvm.abs.i128(i128 %b, i1 false)
  %size = call i128 @u{name}_wide(i128 %x, i128 %y)
  %signs = xor i128 %a, {also_signed_by}
  %is_negative = icmp slt i128 %signs, 0
  %negated = sub i128 0, %size
  %result = select i1 %is_negative, i128 %negated, i128 %size
  ret i128 %result
}}{_helper(name)}{_helper(f"u{name}")}"""
    for name, part, also_signed_by in (("div", 0, "%b"), ("mod", 1, "0"))
)
