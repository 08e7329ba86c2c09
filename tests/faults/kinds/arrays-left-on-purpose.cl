typedef struct { int length, items[1]; } old_list;
typedef struct { int length, items[]; } new_list;
typedef struct { int first[2], second[2]; } pair;

kernel void walk(global const int *in, global int *out) {
    int i = get_global_id(0), sum = 0, n = in[2];
    sum += ((global const old_list *)in)->items[i] + ((global const new_list *)in)->items[i + 1];
    pair p = {{1, 2}, {3, 4}};
    for (int *at = &p.first[0]; at != &p.second[n]; at++) sum += *at;
    int rows[2][4];
    for (int k = 0; k < 4 * n; k++) ((int *)rows)[k] = k + 1;
    sum += (&rows[0][0])[5 + i % 3] + (&rows[1][2 * n])[-n];
    sum += i < n ? p.first[i] : ((int *)&p.first)[i % 4] / 3;
    out[i] = sum;
}
