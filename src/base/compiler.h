/* Hints to the compiler. */
#pragma once

#define FL_INLINE static inline __attribute__((always_inline))
#define FL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
