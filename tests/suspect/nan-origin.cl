
CASE(first_of_several) {
    float inverse = 1 / X; // FINDS (37,0,0) computes 1 / 0, which is inf
    float scaled = inverse * X;
    out[GID] = sin(scaled) + 2;
}

CASE(built_ins) {
    out[GID] = sqrt(X + 36); // FINDS (0,0,0) computes sqrt(-1), which is NaN
    out[128 + GID] = exp(X); // FINDS (126,0,0) computes exp(89), which is inf
    out[256 + GID] = pow(X + 36, 0.5f); // FINDS pow(-1, 0.5)
    out[384 + GID] = native_log(fabs(X)); // FINDS native_log(0), which is -inf
}

CASE(one_component) {
    float3 v = (float3)(1, X, 2);
    float3 r = 3 / v; // FINDS 3 / 0 in component 1
    ((global float3 *)out)[GID] = r.zxy;
}

CASE(whole_vectors) {
    float4 v = (float4)(1, 2, 3, GID == 5 ? 0x1p100f : X);
    out[GID] = dot(v, v); // FINDS (5,0,0) computes dot((1, 2, 3, 1.2676506e+30), (1, 2, 3,
}

CASE(doubles) {
    double d = acos(1 + (GID == 9) * 0x1p-52); // FINDS (9,0,0) computes acos(1.0000000000000002)
    ((global double *)out)[GID] = d;
    out[256 + GID] = (float)(X * 1e38); // FINDS (float)-3.7
}

CASE(halves) {
    half h = (half)X;
    ((global half *)out)[GID] = h * h * h; // FINDS (78,0,0) computes 1681 * 41
    vstore_half(X * 1000, 128 + GID, (global half *)out); // FINDS (103,0,0) computes convert_half(66000)
    out[256 + GID] = (half)(GID * 600); // FINDS (half)66000
}

CASE(in_one_iteration) {
    float sum = 0;
    for (int i = 0; i < TEN; i++) {
        float term = 5 / (X + 30 + i); // FINDS (0,0,0) computes 5 / 0
        sum += term;
    }
    out[GID] = sum * 2;
}

CASE(growth_in_nested_loops) {
    float a = 1, b = 2;
    for (int i = 0; i < TEN; i++)
        for (int k = 0; k <= GID; k++) {
            float next = b * 4; // FINDS * 4, which is inf
            b = a;
            a = next;
        }
    out[GID] = b - a;
}

CASE(leaves_loop_early) {
    float last = 0;
    for (int i = 0; i < 100; i++) {
        last = log(X + 37 - i + 0.5f); // FINDS log(-0.5)
        if (!(last > -10))
            break;
    }
    out[GID] = last;
}

CASE(one_way_of_a_branch) {
    float y;
    if (GID % 2) {
        INTS[128 + GID] = 1;
        y = 2 / X; // FINDS (37,0,0) computes 2 / 0
    } else {
        INTS[256 + GID] = 1;
        y = X == 1 ? INFINITY : 3 / (X - 1);
    }
    out[GID] = y + 1;
}

float ratio(float a, float b, private float *rest);

CASE(through_a_helper) {
    float rest;
    out[GID] = ratio(X, 2, &rest) + ratio(7, X, &rest) * 0;
    out[128 + GID] = rest;
}

float ratio(float a, float b, private float *rest) {
    *rest = fmod(a, b); // FINDS fmod(7, 0)
    return a;
}

CASE(through_a_private_array) {
    float table[100];
    for (int i = 0; i < 100; i++)
        table[i] = 1 / (X + i); // FINDS (30,0,0) computes 1 / 0
    out[GID] = table[TEN - 3];
}

CASE(through_local_memory) {
    local float sums[64];
    sums[LID] = rsqrt(fabs(X)); // FINDS (37,0,0) computes rsqrt(0)
    for (int step = 32; step; step /= 2) {
        barrier(LOCAL);
        if (LID < step)
            sums[LID] += sums[LID + step];
    }
    if (LID == 0)
        out[get_group_id(0)] = sums[0];
}

CASE(across_a_barrier) {
    float total = 0;
    for (int i = 0; i < TEN; i++) {
        total += 4 / (X - i - 60); // FINDS (97,0,0) computes 4 / 0
        barrier(LOCAL);
    }
    out[GID] = total;
}

CASE(copied_as_bytes) {
    typedef struct { int id; float value; } pair;
    local pair pairs[64];
    local float tile[64];
    pairs[LID] = (pair){GID, 1 / X}; // FINDS 1 / 0
    tile[LID] = 2 / X; // FINDS 2 / 0
    barrier(LOCAL);
    ((global pair *)out)[GID] = pairs[63 - LID];
    event_t copy = async_work_group_copy(out + 256 + 64 * get_group_id(0), tile, 64, 0);
    wait_group_events(1, &copy);
}

CASE(through_collectives) {
    out[GID] = sub_group_reduce_add(1 / X); // FINDS (37,0,0) computes 1 / 0
    out[128 + GID] = work_group_reduce_add(2 / X); // FINDS (37,0,0) computes 2 / 0
}

CASE(swapped_in) {
    float term = 1 / X; // FINDS 1 / 0
    int seen;
    do
        seen = INTS[0];
    while (atomic_cmpxchg(INTS, seen, as_int(as_float(seen) + term)) != seen);
}

CASE(into_an_image) {
    float grey = X / X; // FINDS 0 / 0
    write_imagef(image, GID, (float4)(0, grey, 0, 1));
}

CASE(infinities_that_cancel) {
    float score = GID == 3 ? -INFINITY : X, most = fmax(score, -INFINITY);
    out[GID] = exp(score - most); // FINDS (3,0,0) computes -inf - -inf
}

CASE(survives_a_choice) {
    float4 v = (float4)(X, 1, 2, 3);
    float4 r = 8 / v; // FINDS 8 / 0 in component 0
    ((global float4 *)out)[GID] = fmax(select(-r, fabs(v), v > 5), -INFINITY);
}

CASE(came_with_the_data) {
    local float tile[64];
    tile[LID] = sqrt(GIVEN * 2 + X);
    barrier(LOCAL);
    float sum = 0;
    for (int i = 0; i < TEN; i++)
        sum += tile[i] * 3;
    out[GID] = sum;
    out[128 + GID] = work_group_reduce_add(GID == 1 ? GIVEN : 1.0f);
    out[256 + GID] = GID == 37 ? GIVEN + 1 / X : exp(GIVEN);
}

CASE(literals) {
    float best = INFINITY;
    for (int i = 0; i < GID - 100; i++)
        best = fmin(best, in[i] * 2);
    out[GID] = best + 1;
    out[128 + GID] = X == 0 ? INFINITY : 1 / X;
    out[256 + GID] = X < 0 ? NAN : sqrt(X) + nan(0u);
    out[384 + GID] = fmin(fmin(0 / X, 1 / X), X == 0 ? -INFINITY : 0);
}

CASE(discarded) {
    float root = sqrt(X), inverse = 1 / X;
    out[GID] = isnan(root) ? 0 : root;
    out[128 + GID] = fmin(inverse, 5) + fmax(root, 0) + 1 / inverse + atan(inverse);
    if (root > 1)
        out[256 + GID] = root;
    INTS[384 + GID] = isinf(inverse) + (as_int(inverse) >> 31);
}

CASE(replaced_in_memory) {
    local float tile[64];
    tile[LID] = 1 / X;
    barrier(LOCAL);
    float other = tile[63 - LID];
    barrier(LOCAL);
    tile[LID] = GID % 2 ? INFINITY : GIVEN;
    barrier(LOCAL);
    out[GID] = tile[(LID + 1) % 64] + isinf(other);
}

CASE(replaced_in_a_loop) {
    for (int row = 0; row < TEN - 8; row++) {
        float value = row ? INFINITY : 1 / X;
        for (int i = 0; i < TEN; i++)
            value = value * 2 + 1;
        out[128 * row + GID] = row ? value : isinf(value);
    }
}
