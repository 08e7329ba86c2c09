/* The atomics of OpenCL C 2.0 and 3.0, for atomic_T. Every scope is served as the widest. */
#include "builtins/overloads.h"

#define ATOMIC PASTE(atomic_, T)
#define UNWRAP(...) __VA_ARGS__

/* Reals are moved as their bits. */
#if IS_REAL(T)
#define WORD UNSIGNED(T)
#else
#define WORD T
#endif

/* The forms of `name` that leave out the scope, or the order too. */
#define SHORT_FORMS(result, name, parameters, arguments)                                           \
    BUILTIN result name##_explicit(UNWRAP parameters, memory_order order)                          \
    {                                                                                              \
        return name##_explicit(UNWRAP arguments, order, memory_scope_device);                      \
    }                                                                                              \
    BUILTIN result name(UNWRAP parameters)                                                         \
    {                                                                                              \
        return name##_explicit(UNWRAP arguments, memory_order_seq_cst, memory_scope_device);       \
    }

#define MODIFY(space, name, operation, operand_type)                                               \
    BUILTIN T name##_explicit(volatile space ATOMIC *object, operand_type operand,                 \
                              memory_order order, memory_scope scope)                              \
    {                                                                                              \
        space WORD *word = (space WORD *)object;                                                   \
        return AS(T, order == memory_order_relaxed                                                 \
                         ? operation(word, AS(WORD, operand), __ATOMIC_RELAXED)                    \
                         : operation(word, AS(WORD, operand), __ATOMIC_SEQ_CST));                  \
    }                                                                                              \
    SHORT_FORMS(T, name, (volatile space ATOMIC * object, operand_type operand), (object, operand))

#define COMPARE_EXCHANGE(name, space, expected_space)                                              \
    BUILTIN bool name(volatile space ATOMIC *object, expected_space T *expected, T desired)        \
    {                                                                                              \
        WORD wanted = AS(WORD, *expected);                                                         \
        WORD found = __sync_val_compare_and_swap((space WORD *)object, wanted, AS(WORD, desired)); \
        if (found != wanted)                                                                       \
            *expected = AS(T, found);                                                              \
        return found == wanted;                                                                    \
    }                                                                                              \
    BUILTIN bool name##_explicit(volatile space ATOMIC *object, expected_space T *expected,        \
                                 T desired, memory_order success, memory_order failure)            \
    {                                                                                              \
        return name(object, expected, desired);                                                    \
    }                                                                                              \
    BUILTIN bool name##_explicit(volatile space ATOMIC *object, expected_space T *expected,        \
                                 T desired, memory_order success, memory_order failure,            \
                                 memory_scope scope)                                               \
    {                                                                                              \
        return name(object, expected, desired);                                                    \
    }
#define COMPARE_EXCHANGES(expected_space, space)                                                   \
    COMPARE_EXCHANGE(atomic_compare_exchange_strong, space, expected_space)                        \
    COMPARE_EXCHANGE(atomic_compare_exchange_weak, space, expected_space)

#define FOR_ATOMIC_SPACES(M, ...)                                                                  \
    M(global, ##__VA_ARGS__) M(local, ##__VA_ARGS__) M(generic, ##__VA_ARGS__)

#define LOAD_AND_STORE(space)                                                                      \
    BUILTIN void atomic_init(volatile space ATOMIC *object, T value)                               \
    {                                                                                              \
        *(space T *)object = value;                                                                \
    }                                                                                              \
    BUILTIN T atomic_load_explicit(volatile space ATOMIC *object, memory_order order,              \
                                   memory_scope scope)                                             \
    {                                                                                              \
        return AS(T, __atomic_load_n((space WORD *)object, order));                                \
    }                                                                                              \
    SHORT_FORMS(T, atomic_load, (volatile space ATOMIC * object), (object))                        \
    BUILTIN void atomic_store_explicit(volatile space ATOMIC *object, T value, memory_order order, \
                                       memory_scope scope)                                         \
    {                                                                                              \
        __atomic_store_n((space WORD *)object, AS(WORD, value), order);                            \
    }                                                                                              \
    SHORT_FORMS(void, atomic_store, (volatile space ATOMIC * object, T value), (object, value))

FOR_ATOMIC_SPACES(LOAD_AND_STORE)
FOR_ATOMIC_SPACES(MODIFY, atomic_exchange, __atomic_exchange_n, T)
FOR_WRITABLE_SPACES(COMPARE_EXCHANGES, global)
FOR_WRITABLE_SPACES(COMPARE_EXCHANGES, local)
COMPARE_EXCHANGES(generic, generic)

#if !IS_REAL(T)
FOR_ATOMIC_SPACES(MODIFY, atomic_fetch_add, __atomic_fetch_add, T)
FOR_ATOMIC_SPACES(MODIFY, atomic_fetch_sub, __atomic_fetch_sub, T)
FOR_ATOMIC_SPACES(MODIFY, atomic_fetch_and, __atomic_fetch_and, T)
FOR_ATOMIC_SPACES(MODIFY, atomic_fetch_or, __atomic_fetch_or, T)
FOR_ATOMIC_SPACES(MODIFY, atomic_fetch_xor, __atomic_fetch_xor, T)
FOR_ATOMIC_SPACES(MODIFY, atomic_fetch_min, __atomic_fetch_min, T)
FOR_ATOMIC_SPACES(MODIFY, atomic_fetch_max, __atomic_fetch_max, T)
#endif

/* atomic_uintptr_t also takes a ptrdiff_t. */
#if BITS(T) == 64 && !IS_SIGNED(T)
FOR_ATOMIC_SPACES(MODIFY, atomic_fetch_add, __atomic_fetch_add, long)
FOR_ATOMIC_SPACES(MODIFY, atomic_fetch_sub, __atomic_fetch_sub, long)
#endif

/* atomic_flag is atomic_int. */
#if BITS(T) == 32 && IS_SIGNED(T) && !IS_REAL(T)
#define FLAG(space)                                                                                \
    BUILTIN bool atomic_flag_test_and_set_explicit(volatile space atomic_flag *flag,               \
                                                   memory_order order, memory_scope scope)         \
    {                                                                                              \
        return atomic_exchange_explicit(flag, 1, order, scope);                                    \
    }                                                                                              \
    SHORT_FORMS(bool, atomic_flag_test_and_set, (volatile space atomic_flag * flag), (flag))       \
    BUILTIN void atomic_flag_clear_explicit(volatile space atomic_flag *flag, memory_order order,  \
                                            memory_scope scope)                                    \
    {                                                                                              \
        atomic_store_explicit(flag, 0, order, scope);                                              \
    }                                                                                              \
    SHORT_FORMS(void, atomic_flag_clear, (volatile space atomic_flag * flag), (flag))
FOR_ATOMIC_SPACES(FLAG)
#endif
