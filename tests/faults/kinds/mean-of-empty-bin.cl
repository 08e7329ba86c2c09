kernel void means(global int *counts) {
    int count = counts[get_global_id(0)];
    if (FIXED && count == 0) return;
    counts[get_global_id(0)] = 100 / count; // FAULT
}
