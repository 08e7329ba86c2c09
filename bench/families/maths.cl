// One function of the library on each element.
//? T float double float4
//? CALL sin(9*x) exp(x) log(x+1) pow(x,x+1) atan2(x,1-x) tanh(x) erf(x) fmod(9*x,x+1) cbrt(x) tgamma(x+1)
//! global 524288/$T_BYTES
//! tolerance 1e-4
//! in $T 524288/$T_BYTES any
//! out $T 524288/$T_BYTES zeros
kernel void $KERNEL(global const $T *in, global $T *out) {
    $T x = in[get_global_id(0)];
    out[get_global_id(0)] = $CALL;
}
