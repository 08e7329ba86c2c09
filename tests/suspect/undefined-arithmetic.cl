
CASE(sums) {
    INTS[GID] = N + (INT_MAX - 89); // FINDS (127,0,0) computes 90 + 2147483558, which overflows 'int'
    INTS[128 + GID] = INT_MIN + 89 - N; // FINDS -2147483559 - 90
    INTS[256 + GID] = -(INT_MIN + GID); // FINDS (0,0,0) computes 0 - -2147483648
}

CASE(products) {
    INTS[GID] = (N + 37) * 0x1041042; // FINDS (126,0,0) computes 126 * 17043522
    ushort wide = 46341 - 127 + GID;
    INTS[128 + GID] = wide * wide; // FINDS (127,0,0) computes 46341 * 46341
    ((global long *)out)[128 + GID] = (3037000500L - 127 + GID) * 3037000500L; // FINDS (127,0,0) computes 3037000500 * 3037000500, which overflows 'long'
}

CASE(counter_in_a_loop) {
    int count = INT_MAX - 126;
    for (int i = 0; i < GID; i++)
        count++; // FINDS (127,0,0) computes 2147483647 + 1
    INTS[GID] = count;
}

CASE(hash) {
    int state = GID;
    for (int i = 0; i < 100 * TEN; i++)
        state = (state ^ i) * 1103515245; // FINDS at least 1000 more
    INTS[GID] = state;
}

CASE(divisions) {
    INTS[GID] = 100 / N; // FINDS (37,0,0) computes 100 / 0
    INTS[128 + GID] = 0xffffffffu % (uint)N; // FINDS 4294967295 % 0
    INTS[256 + GID] = INT_MIN / (N | 1); // FINDS (35,0,0) computes -2147483648 / -1, which overflows
    ((global char4 *)out)[384 + GID] = (char4)9 / (char4)(1, 2, N, 4); // FINDS 9 / 0 in component 2
}

CASE(same_in_all_work_items) {
    INTS[GID] = TEN / (TEN - 10); // FINDS (0,0,0) computes 10 / 0; 127 more
}

CASE(casts) {
    INTS[GID] = (int)(GID == 4 ? 0x1p31f : -0x1p31f); // FINDS (4,0,0) computes (int)2.14748365e+09
    INTS[128 + GID] = (uint)(X + 36); // FINDS (0,0,0) computes (uint)-1,
    INTS[256 + GID] = (uchar)(X + 166.0); // FINDS (127,0,0) computes (uchar)256
    INTS[384 + GID] = (int)(half)GIVEN; // FINDS (0,0,0) computes (int)inf
}

CASE(conversions) {
    INTS[GID] = convert_char_rte(X + 37.5f); // FINDS (127,0,0) computes convert_char_rte(127.5)
    INTS[128 + GID] = convert_int2((float2)(X, in[129])).y; // FINDS convert_int2(NaN) in component 1
}

CASE(short_products) {
    INTS[GID] = mul24(N + 8388518, 2); // FINDS (127,0,0) computes mul24(8388608, 2)
    INTS[128 + GID] = mad24((uint2)3, (uint2)(1, N + 36), (uint2)1).y; // FINDS mad24(3, 4294967295, 1) in component 1
}

CASE(bounds) {
    out[GID] = clamp(1.0f, X, 89.0f); // FINDS clamp(1, 90, 89)
    INTS[128 + GID] = clamp((int2)5, -36, N).x; // FINDS clamp(5, -36, -37)
    out[256 + GID] = smoothstep(X, 90.0f, 1.0f); // FINDS smoothstep(90, 90, 1)
}

CASE(at_the_limits) {
    INTS[GID] = (N + (INT_MAX - 90)) ^ (INT_MIN + 90 - N) ^ (GID & 1) * INT_MIN ^ (GID & 1) * INT_MAX ^ -(GID & 1) * INT_MAX;
    INTS[128 + GID] = (uint)(-0.99f * (GID & 1)) + (char)(X - 91.9f) + convert_uchar_rtn(X + 165.9f);
    INTS[256 + GID] = mul24(N + 8388517, -8388608) ^ mad24(16777215u, (uint)GID, 0xffffffffu);
    INTS[384 + GID] = clamp(N, TEN, 10) + clamp((uint)N, 1u, 0x80000000u);
}

CASE(defined_to_wrap) {
    char small = 127;
    short middle = 32767;
    small++, middle += GID;
    INTS[GID] = (uint)N * 0x7654321u + small + middle + (N << 31) + abs(INT_MIN + GID);
    INTS[128 + GID] = (((int2)INT_MAX + N) * 77).x ^ convert_int_sat(GIVEN) ^ convert_char(N * 100);
    INTS[256 + GID] = mul_hi(N, INT_MAX) ^ add_sat(N, INT_MAX) ^ rotate(N, 40) ^ ilogb(GIVEN);
}

CASE(not_reached) {
    int n = N;
    INTS[GID] = n ? 100 / n : 0;
    INTS[128 + GID] = isfinite(1 / X) && (int)(1 / X) > 0;
    for (int i = 0; i < n; i++)
        INTS[256 + GID] ^= TEN % n + (i == 1000 ? INT_MAX + TEN : 0);
    if (n < 2)
        INTS[384 + GID] = n + (INT_MAX - 1);
}
