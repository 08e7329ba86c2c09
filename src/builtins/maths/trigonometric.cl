/* Sine, cosine and tangent. */
#include "builtins/maths/real.h"
#include "builtins/maths/second_result.h"

/* quadrant * pi/2 + rest, with the rest within pi/4 of zero. The quadrant is modulo 4. */
struct angle {
    T rest;
    word quadrant;
};

/* Two words of zeros, then the binary places of 2/pi. */
static constant uint two_over_pi[] = {
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab,
};

/* A window starts at word 5 of the table at the latest, or word 32 for a double. */
enum { WINDOW_WORDS = 3 * BITS(T) / 32, LONGEST_STEP = BITS(T) == 32 ? 4 : 32 };
enum { TABLE_WORDS = sizeof two_over_pi / sizeof(uint) };
enum { SHIFTED_WORDS = WINDOW_WORDS + 2 * LONGEST_STEP };

/* Brings the table's words from `first` on to the start of `places`, one bit of `first` at a time.
 * Unrolled, this is selects between constants, and reads no memory. */
INLINE void shift_table(private uint *places, uint first)
{
#pragma unroll
    for (int i = 0; i < SHIFTED_WORDS; i++)
        places[i] = two_over_pi[i % TABLE_WORDS];
#pragma unroll
    for (int step = LONGEST_STEP; step > 0; step /= 2)
#pragma unroll
        for (int i = 0; i < WINDOW_WORDS + LONGEST_STEP; i++) {
            uint here = places[i], there = places[i + step];
            places[i] = first & step ? there : here;
        }
}

/* Payne and Hanek's method. Earlier places of 2/pi than a window of them add only whole turns, and
 * later ones too little to matter. The product with the window is in turns, as a fixed-point
 * number. Returns the bits of the rest, and the quadrant. */
RARE BUILTIN UN(2) huge_angle(T x)
{
    word bits = AS(word, x);
    int exponent = (int)((bits & ~SIGN_BIT) >> FRACTION_BITS) - BIAS - FRACTION_BITS;
    uint start = __builtin_elementwise_max(exponent + 62, 0);
    ulong significand = (bits & (((word)1 << FRACTION_BITS) - 1)) | (word)1 << FRACTION_BITS;

    uint places[SHIFTED_WORDS], turns[WINDOW_WORDS];
    shift_table(places, start / 32);
    ulong carry = 0;
#pragma unroll
    for (int i = WINDOW_WORDS - 1; i >= 0; i--) {
        ulong window = __builtin_elementwise_fshl(places[i], places[i + 1], start);
        ulong low = (uint)significand * window + (uint)carry;
        turns[i] = (uint)low;
        carry = (low >> 32) + (carry >> 32) + (significand >> 32) * window;
    }

    uint quadrant = (turns[0] + (1U << 29)) >> 30;
    double rest = (int)(turns[0] - (quadrant << 30));
    double radians = M_PI_2 * 0x1p-30;
#pragma unroll
    for (int i = 1; i < WINDOW_WORDS; i++) {
        rest = __builtin_fma(rest, 0x1p32, turns[i]);
        radians *= 0x1p-32;
    }
    return (UN(2))(AS(word, ABS(x) < INF ? (T)(rest * radians) : NOT_A_NUMBER), quadrant);
}

/* Of |x|. */
INLINE struct angle angle_of(T x)
{
    T size = ABS(x);
    T rounded = FMA(size, M_2_PI, ROUNDER);
    T n = rounded - ROUNDER;
    struct angle angle = {FMA(n, -HALF_PI_LOWER, FMA(n, -HALF_PI_LOW, FMA(n, -HALF_PI, size))),
                          AS(word, rounded)};
    if (UNLIKELY(size > BY_TYPE(0x1p17, 0x1p30))) {
        UN(2) huge = huge_angle(x);
        angle = (struct angle){AS(T, huge.x), huge.y};
    }
    return angle;
}

INLINE T flipped(T value, word sign)
{
    return AS(T, AS(word, value) ^ (sign & SIGN_BIT));
}

/* The magnitude of a sine or cosine is one of these two. */
INLINE T small_sine(T x)
{
    return ODD_POLYNOMIAL(sin, x);
}

INLINE T small_cosine(T x)
{
    return FMA(x * x, POLYNOMIAL(cos, x * x), 1);
}

/* The sine of the angle turned on by some quadrants, negated if `sign` has its top bit. */
INLINE T sine(struct angle angle, word quadrants, word sign)
{
    word quadrant = angle.quadrant + quadrants;
    T even = small_sine(angle.rest), odd = small_cosine(angle.rest);
    return flipped(quadrant & 1 ? odd : even, (quadrant << (BITS(T) - 2)) ^ sign);
}

BUILTIN ROUTINE T sin(T x)
{
    return sine(angle_of(x), 0, AS(word, x));
}

BUILTIN ROUTINE T cos(T x)
{
    return sine(angle_of(x), 1, 0);
}

static BUILTIN ROUTINE TN(2) sine_and_cosine(T x)
{
    struct angle angle = angle_of(x);
    return (TN(2))(sine(angle, 0, AS(word, x)), sine(angle, 1, 0));
}

BUILTIN T sincos(T x, private T *cosine)
{
    TN(2) both = sine_and_cosine(x);
    *cosine = both.y;
    return both.x;
}

BUILTIN ROUTINE T tan(T x)
{
    struct angle angle = angle_of(x);
    T across = small_sine(angle.rest), along = small_cosine(angle.rest);
    bool is_odd = angle.quadrant & 1;
    return flipped((is_odd ? along : across) / (is_odd ? -across : along), AS(word, x));
}

/* |x|, less the nearest even number. */
INLINE T half_turns_of(T x)
{
    return FMA(-2, RINT(ABS(x) / 2), ABS(x));
}

/* sin(pi x), for |x| up to one half. In this form it reaches exactly 1, and never more. */
INLINE T small_sinpi(T x)
{
    return x * FMA(FMA(-x, x, 0.25), POLYNOMIAL(sinpi, x * x), 2);
}

/* A whole x gives a positive zero, from which the spec's signs follow. */
BUILTIN ROUTINE T sinpi(T x)
{
    T turns = half_turns_of(x), above = 1 - turns, below = -1 - turns;
    T folded = above < turns ? above : turns;
    return flipped(small_sinpi(below > folded ? below : folded), AS(word, x));
}

BUILTIN ROUTINE T cospi(T x)
{
    return small_sinpi((T)0.5 - ABS(half_turns_of(x)));
}

BUILTIN T tanpi(T x)
{
    return sinpi(x) / cospi(x);
}

SPREAD_1(sin)
SPREAD_1(cos)
SPREAD_SECOND_RESULT(sincos, T, 1)
SPREAD_1(tan)
SPREAD_1(sinpi)
SPREAD_1(cospi)
SPREAD_1(tanpi)
