// A kernel that also has local memory declares a private array aligned(512). Its address must be a multiple of
// that in every work-item.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    int count = 64;
    cl_mem products = zero_buffer(count), addresses = zero_buffer(count);
    cl_kernel kernel = load_kernel("multiply_by_table");
    ARG(kernel, 0, products);
    ARG(kernel, 1, addresses);
    launch(kernel, count, 16);
    EXPECT(read_int(products, 3) == 3 * 12);
    for (int i = 0; i < count; i++) EXPECT(read_int(addresses, i) % 512 == 0);
    return end();
}
