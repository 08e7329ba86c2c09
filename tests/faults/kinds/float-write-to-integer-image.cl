void put(write_only image2d_t image, int i, float value) {
    write_imagef(image, (int2)(i % 8, i / 8), value); // FAULT
}

kernel void label(write_only image2d_t labels) {
    put(labels, get_global_id(0), get_global_id(0));
}
