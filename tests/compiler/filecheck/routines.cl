// Of many calls, only the one in the loop and the one with a constant are inlined.
// RUN: MANY until=inline_routines options=-DCALLS=X64
// MANY-LABEL: define {{.*}} @k(
// MANY-COUNT-64: call cc{{[0-9]+}} float @_Z3sinf
// MANY-NOT: call {{.*}} @_Z3{{exp|cos}}f
// MANY: ret void

// A few are all inlined, but for the rare case.
// RUN: FEW until=inline_routines options=-DCALLS=X4
// FEW-LABEL: define {{.*}} @k(
// FEW-NOT: @_Z3sinf
// FEW-COUNT-4: call cc{{[0-9]+}} <2 x i32> @_ZL10huge_anglef
// FEW: ret void

// The calls share one vector form, which gets their mask.
// RUN: WIDE options=-DCALLS=X64
// WIDE-COUNT-64: call { <[[W:[0-9]+]] x float> } @belay.vector{{[0-9]+}}._Z3sinf(<{{.*}} x float> %{{.*}}, <{{.*}} x i32> %
// WIDE: define internal {{.*}}huge_angle{{.*}}
// WIDE: define internal { <[[W]] x float> } @belay.vector[[W]]._Z3sinf
// WIDE-NOT: define {{.*}}_Z3sinf

// A debugger sees every call inlined.
// RUN: PLAIN until=flatten options=-DCALLS=X64 debug=1
// PLAIN-NOT: @_Z3sinf
#define X4(s) s s s s
#ifndef CALLS
#define CALLS X4
#endif
#define X64(s) X4(X4(X4(s)))

kernel void k(global float *out, int n)
{
    float x = out[get_global_id(0)];
    CALLS(x = sin(x);)
    for (int i = 0; i < n; i++)
        x = exp(x) * cos(1.0f);
    out[get_global_id(0)] = x;
}

// Fast maths must not make a call's result poison.
// RUN: FAST kernel=fast until=flatten options=-cl-fast-relaxed-math
// FAST: call reassoc nsz arcp contract afn cc{{[0-9]+}} float @_Z3logf
kernel void fast(global float *out)
{
    *out = log(*out);
}
