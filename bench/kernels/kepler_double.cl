// Doubles: Newton's method on Kepler's equation, until each work-item has converged.
//! param N 262144 512
//! global N
//! local 64
//! in double N uniform 0 6.28
//! in double N uniform 0 0.8
//! out double N zeros
//! tolerance 1e-9
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void kepler_double(__global const double *mean, __global const double *eccentricity,
                            __global double *radius) {
    size_t i = get_global_id(0);
    double m = mean[i], e = eccentricity[i], anomaly = m, step;
    do {
        step = (anomaly - e * sin(anomaly) - m) / (1.0 - e * cos(anomaly));
        anomaly -= step;
    } while (fabs(step) > 1e-12);
    radius[i] = 1.0 - e * cos(anomaly);
}
