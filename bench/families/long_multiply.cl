// Multiplies numbers of several words, with carries.
//? T,WORDS uint,8 ulong,4
//! global 2048
//! in $T 2048*$WORDS any
//! out $T 2048*$WORDS zeros
kernel void $KERNEL(global const $T *in, global $T *out) {
    size_t first = get_global_id(0) * $WORDS;
    $T x[$WORDS];
    for (int i = 0; i < $WORDS; i++)
        x[i] = in[first + i];
    for (int round = 0; round < 32; round++) {
        $T product[2 * $WORDS] = {0};
#pragma unroll
        for (int i = 0; i < $WORDS; i++) {
            $T carry = 0;
#pragma unroll
            for (int k = 0; k < $WORDS; k++) {
                $T low = x[i] * x[k] + carry, high = mul_hi(x[i], x[k]) + (low < carry);
                product[i + k] += low;
                carry = high + (product[i + k] < low);
            }
            product[i + $WORDS] = carry;
        }
        for (int i = 0; i < $WORDS; i++)
            x[i] = product[i] ^ product[i + $WORDS];
    }
    for (int i = 0; i < $WORDS; i++)
        out[first + i] = x[i];
}
