// The same through Khronos's C++ bindings. An optimiser may leave no trace of a vector's pointer.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <complex>
#include <cstdio>
#include <memory>

static const char *source = "kernel void scale(global float *a, float gain) { a[get_global_id(0)] *= gain; }";

struct Solver {
    std::vector<double> field = std::vector<double>(64, 0.1);
    cl::Buffer upload() { return cl::Buffer(CL_MEM_COPY_HOST_PTR, field.size() * sizeof(double), field.data()); }
};

__attribute__((noinline)) static void run(cl::Kernel &kernel, const cl::Buffer &buffer) {
    kernel.setArg(0, buffer);
    cl::CommandQueue::getDefault().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(8));
    cl::finish();
}

int main(int argc, char **) {
    cl::Kernel kernel(cl::Program(source, true), "scale");
    kernel.setArg(1, argc); // MISMATCH
    kernel.setArg(1, 3);    // MISMATCH
    kernel.setArg(1, 3.0F);
    std::vector<double> doubles(64, 0.1);
    std::vector<float> floats(64, 0.1F);
    std::vector<std::complex<float>> pairs(64, 0.1F);
    std::array<int, 64> ints{1, 2, 3};
    auto solver = std::make_unique<Solver>();
    run(kernel, cl::Buffer(CL_MEM_COPY_HOST_PTR, 64 * sizeof(double), doubles.data())); // MISMATCH at -O0
    run(kernel, cl::Buffer(CL_MEM_COPY_HOST_PTR, sizeof ints, ints.data()));            // MISMATCH
    run(kernel, solver->upload());                                                      // MISMATCH
    run(kernel, cl::Buffer(doubles.begin(), doubles.end(), false));                     // MISMATCH at -O0
    run(kernel, cl::Buffer(CL_MEM_COPY_HOST_PTR, 64 * sizeof pairs[0], pairs.data()));
    cl::Buffer buffer(floats.begin(), floats.end(), false);
    run(kernel, buffer);
    cl::enqueueReadBuffer(buffer, CL_TRUE, 0, 64 * sizeof(float), floats.data());
    cl::enqueueReadBuffer(buffer, CL_TRUE, 0, 64 * sizeof(float), doubles.data()); // MISMATCH at -O0
    std::puts("ok");
}
