// What comes before a solution in the judge. It is precompiled.
#include "support/values.hpp"

namespace judge_support {

// For the `counting` build. `counters` is how many of them the solution has.
extern uint64_t counts[];
extern const size_t counters;

[[gnu::always_inline, gnu::no_sanitize_address]] constexpr void count(size_t index) {
    if (!__builtin_is_constant_evaluated()) ++counts[index];
}

}  // namespace judge_support

// Assembly reaches the system without a symbol, which is all that `allowed.py` sees.
#pragma GCC poison asm __asm __asm__
