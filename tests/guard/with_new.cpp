// C++ under the guard: blocks from `new` have bounds, and exceptions still unwind.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <cstdio>
#include <stdexcept>
#include <vector>

namespace app {
static void list_platforms(std::vector<char> &room)
{
    if (clGetPlatformIDs(1, reinterpret_cast<cl_platform_id *>(room.data()), nullptr))
        throw std::runtime_error("refused");
}
} // namespace app

int main()
{
    std::vector<char> enough(8), too_little(4);
    try {
        app::list_platforms(enough);
        std::puts("passed");
        app::list_platforms(too_little);
    } catch (const std::exception &error) {
        std::puts(error.what());
    }
    int narrow;
    clGetPlatformIDs(1, reinterpret_cast<cl_platform_id *>(&narrow), nullptr);
}
