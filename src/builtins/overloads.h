/* How the library generates overloads. A file that is built once for each of several scalar types
 * finds that type in T. No built-in is declared beforehand, so a call can only resolve to an
 * overload that the file has declared or defined itself. */
#ifndef BELAY_BUILTINS_OVERLOADS_H
#define BELAY_BUILTINS_OVERLOADS_H

#include <opencl-c-base.h>

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
/* Inlined when the library is built. Other functions stay calls until a kernel is compiled. */
#define INLINE static inline __attribute__((always_inline))
/* May stay a call in the kernel's machine code (compiler/ir/routine.h). It must take scalars, touch
 * no memory, end for any arguments, and call only INLINE functions and other routines. */
#define ROUTINE __attribute__((noinline))
/* A routine that is seldom called, and never inlined. */
#define RARE static __attribute__((noinline, cold))
#define UNLIKELY(condition) __builtin_expect((condition), 0)
#define AS(type, value) __builtin_astype((value), type)

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)
#define PASTE3(a, b, c) PASTE(PASTE(a, b), c)
/* With an empty width, the scalar type itself. */
#define VECTOR(type, width) PASTE(type, width)

/* Converts each component as a cast would. */
#define CAST(type, width, value) PASTE(CAST_, width)((value), VECTOR(type, width))
#define CAST_(value, type) ((type)(value))
#define CAST_2 __builtin_convertvector
#define CAST_3 __builtin_convertvector
#define CAST_4 __builtin_convertvector
#define CAST_8 __builtin_convertvector
#define CAST_16 __builtin_convertvector

/* A row for each scalar type: bits, is real, is signed, and the integer types of its size. */
#define FACTS_char 8, 0, 1, char, uchar
#define FACTS_uchar 8, 0, 0, char, uchar
#define FACTS_short 16, 0, 1, short, ushort
#define FACTS_ushort 16, 0, 0, short, ushort
#define FACTS_int 32, 0, 1, int, uint
#define FACTS_uint 32, 0, 0, int, uint
#define FACTS_long 64, 0, 1, long, ulong
#define FACTS_ulong 64, 0, 0, long, ulong
#define FACTS_half 16, 1, 1, short, ushort
#define FACTS_float 32, 1, 1, int, uint
#define FACTS_double 64, 1, 1, long, ulong

#define COLUMN_0(a, b, c, d, e) a
#define COLUMN_1(a, b, c, d, e) b
#define COLUMN_2(a, b, c, d, e) c
#define COLUMN_3(a, b, c, d, e) d
#define COLUMN_4(a, b, c, d, e) e
#define FACT(column, row) column(row)
#define BITS(type) FACT(COLUMN_0, PASTE(FACTS_, type))
#define IS_REAL(type) FACT(COLUMN_1, PASTE(FACTS_, type))
#define IS_SIGNED(type) FACT(COLUMN_2, PASTE(FACTS_, type))
#define SIGNED(type) FACT(COLUMN_3, PASTE(FACTS_, type))
#define UNSIGNED(type) FACT(COLUMN_4, PASTE(FACTS_, type))

/* The range of an integer type. */
#define HIGHEST(type) ((type)(ULONG_MAX >> (64 - BITS(type) + IS_SIGNED(type))))
#define LOWEST(type) ((type)~HIGHEST(type))

/* T, and the integer types of its size, at a width. */
#define TN(N) VECTOR(T, N)
#define SN(N) VECTOR(SIGNED(T), N)
#define UN(N) VECTOR(UNSIGNED(T), N)

/* Each of these expands M once for each member of a set, with the other arguments after it. */
/* clang-format off */
#define FOR_VECTOR_WIDTHS(M, ...) \
    M(2, ##__VA_ARGS__) M(3, ##__VA_ARGS__) M(4, ##__VA_ARGS__) M(8, ##__VA_ARGS__) \
    M(16, ##__VA_ARGS__)
#define FOR_WIDTHS(M, ...) M(, ##__VA_ARGS__) FOR_VECTOR_WIDTHS(M, ##__VA_ARGS__)
#define FOR_WRITABLE_SPACES(M, ...) \
    M(private, ##__VA_ARGS__) M(global, ##__VA_ARGS__) M(local, ##__VA_ARGS__) \
    M(generic, ##__VA_ARGS__)
#define FOR_SPACES(M, ...) FOR_WRITABLE_SPACES(M, ##__VA_ARGS__) M(constant, ##__VA_ARGS__)
#define FOR_ROUNDINGS(M, ...) \
    M(, ##__VA_ARGS__) M(_rte, ##__VA_ARGS__) M(_rtz, ##__VA_ARGS__) M(_rtp, ##__VA_ARGS__) \
    M(_rtn, ##__VA_ARGS__)
/* clang-format on */

/* A list with M(index, f) for each component. */
#define EACH_2(M, f) M(0, f), M(1, f)
#define EACH_3(M, f) EACH_2(M, f), M(2, f)
#define EACH_4(M, f) EACH_3(M, f), M(3, f)
#define EACH_8(M, f) EACH_4(M, f), M(4, f), M(5, f), M(6, f), M(7, f)
#define EACH_16(M, f)                                                                              \
    EACH_8(M, f), M(8, f), M(9, f), M(10, f), M(11, f), M(12, f), M(13, f), M(14, f), M(15, f)
#define BY_COMPONENT(type, N, M, f) (VECTOR(type, N))(PASTE(EACH_, N)(M, f))

#define CALL_1(i, f) f(x[i])
#define CALL_2(i, f) f(x[i], y[i])
#define CALL_3(i, f) f(x[i], y[i], z[i])

#define SPREAD_1_AT(N, R, f, X)                                                                    \
    BUILTIN VECTOR(R, N) f(VECTOR(X, N) x)                                                         \
    {                                                                                              \
        return BY_COMPONENT(R, N, CALL_1, f);                                                      \
    }
#define SPREAD_2_AT(N, R, f, X, Y)                                                                 \
    BUILTIN VECTOR(R, N) f(VECTOR(X, N) x, VECTOR(Y, N) y)                                         \
    {                                                                                              \
        return BY_COMPONENT(R, N, CALL_2, f);                                                      \
    }
#define SPREAD_3_AT(N, f)                                                                          \
    BUILTIN TN(N) f(TN(N) x, TN(N) y, TN(N) z)                                                     \
    {                                                                                              \
        return BY_COMPONENT(T, N, CALL_3, f);                                                      \
    }
#define WIDEN_SECOND_AT(N, f, Y)                                                                   \
    BUILTIN TN(N) f(TN(N) x, Y y)                                                                  \
    {                                                                                              \
        return f(x, (VECTOR(Y, N))y);                                                              \
    }

/* The vector overloads of a scalar function R f(X) or R f(X, Y). */
#define SPREAD_TYPED_1(R, f, X) FOR_VECTOR_WIDTHS(SPREAD_1_AT, R, f, X)
#define SPREAD_TYPED_2(R, f, X, Y) FOR_VECTOR_WIDTHS(SPREAD_2_AT, R, f, X, Y)
/* The same where the result and one, two or three parameters are all T. */
#define SPREAD_1(f) SPREAD_TYPED_1(T, f, T)
#define SPREAD_2(f) SPREAD_TYPED_2(T, f, T, T)
#define SPREAD_3(f) FOR_VECTOR_WIDTHS(SPREAD_3_AT, f)
/* The overloads that take a vector and a scalar, given those that take two vectors. */
#define WIDEN_SECOND(f, Y) FOR_VECTOR_WIDTHS(WIDEN_SECOND_AT, f, Y)

#define DEFINE_1_AT(N, f, ...)                                                                     \
    BUILTIN TN(N) f(TN(N) x)                                                                       \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }
#define DEFINE_2_AT(N, f, ...)                                                                     \
    BUILTIN TN(N) f(TN(N) x, TN(N) y)                                                              \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }
#define DEFINE_3_AT(N, f, ...)                                                                     \
    BUILTIN TN(N) f(TN(N) x, TN(N) y, TN(N) z)                                                     \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }

/* f at every width, from an expression in x, y and z that is valid at every width. */
#define DEFINE_1(f, ...) FOR_WIDTHS(DEFINE_1_AT, f, __VA_ARGS__)
#define DEFINE_2(f, ...) FOR_WIDTHS(DEFINE_2_AT, f, __VA_ARGS__)
#define DEFINE_3(f, ...) FOR_WIDTHS(DEFINE_3_AT, f, __VA_ARGS__)

#define CLAMP_TO_SCALARS_AT(N)                                                                     \
    BUILTIN TN(N) clamp(TN(N) x, T low, T high)                                                    \
    {                                                                                              \
        return clamp(x, (TN(N))low, (TN(N))high);                                                  \
    }

#endif
