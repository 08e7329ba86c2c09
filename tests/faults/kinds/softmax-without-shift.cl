kernel void softmax(global int *data) {
    local float terms[16];
    float score = 30.0f * data[get_global_id(0)];
    float most = 30.0f * (get_group_id(0) * 16 + 15);
    terms[get_local_id(0)] = exp(FIXED ? score - most : score); // FAULT
    barrier(CLK_LOCAL_MEM_FENCE);
    float total = 0;
    for (int i = 0; i < 16; i++) total += terms[i];
    data[get_global_id(0)] = as_int(terms[get_local_id(0)] / total);
}
