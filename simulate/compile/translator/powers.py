"""`base ** exponent` of floats, through a direct-mapped cache that lies below the heap.

Strategies turn scores into weights with it, and meet the same few scores again and again. A hit takes a fifth of the
time of `pow`, and gives the very same bits.
"""

from tabletop_balance.simulate.compile.heap import KEPT_BYTES, POWERS_BYTES

_ENTRY_BYTES = 32
_SHIFT = 65 - (POWERS_BYTES // _ENTRY_BYTES).bit_length()
_SCATTER = 0x2545F4914F6CDD1D
_ONE = 0x3FF0000000000000

# An entry has the bits of the base, of the exponent, and of the answer xor 1.0. So an unused one says that 0 ** 0 is 1.
CACHED_POWER = f"""\
define internal double @cached.power(ptr %heap, double %base, double %exponent) alwaysinline nounwind {{{{
  %first = bitcast double %base to i64
  %second = bitcast double %exponent to i64
  %high = lshr i64 %first, 29
  %both = xor i64 %high, %first
  %spread = mul i64 %both, {_SCATTER}
  %sum = add i64 %spread, %second
  %hash = mul i64 %sum, {_SCATTER}
  %slot = lshr i64 %hash, {_SHIFT}
  %cache = getelementptr i8, ptr %heap, i64 {-KEPT_BYTES - POWERS_BYTES}
  %first_at = getelementptr [{_ENTRY_BYTES} x i8], ptr %cache, i64 %slot
  %second_at = getelementptr i64, ptr %first_at, i64 1
  %answer_at = getelementptr i64, ptr %first_at, i64 2
  %kept_first = load i64, ptr %first_at, !tbaa {{tag}}
  %kept_second = load i64, ptr %second_at, !tbaa {{tag}}
  %is_first = icmp eq i64 %kept_first, %first
  %is_second = icmp eq i64 %kept_second, %second
  %is_hit = and i1 %is_first, %is_second
  br i1 %is_hit, label %hit, label %miss, !prof {{likely}}
hit:
  %kept = load i64, ptr %answer_at, !tbaa {{tag}}
  %kept_bits = xor i64 %kept, {_ONE}
  %found = bitcast i64 %kept_bits to double
  ret double %found
miss:
  %answer = call double @llvm.pow.f64(double %base, double %exponent)
  %bits = bitcast double %answer to i64
  %stored = xor i64 %bits, {_ONE}
  store i64 %first, ptr %first_at, !tbaa {{tag}}
  store i64 %second, ptr %second_at, !tbaa {{tag}}
  store i64 %stored, ptr %answer_at, !tbaa {{tag}}
  ret double %answer
}}}}"""
