typedef struct { int small[2], large[6]; } pair;
typedef struct { int rows[2][2]; } matrix;
typedef struct { int length, items[1]; } list;

int sum(const int *at, const int *end) {
    int total = 0;
    while (at != end) total += *at++;
    return total;
}
int before(const int *end) { return end[-2]; }
int either(bool is_first, const int *first, const int *second, int k) { return (is_first ? first : second)[k]; }
int if_inside(const int *at, bool is_inside) { return is_inside ? *at : 3; }
int item(global const int *items, int k) { return items[k]; }
int sum_bytes(const uchar *bytes, int count) {
    int total = 0;
    for (int k = 0; k < count; k++) total += bytes[k];
    return total;
}

kernel void gather(global const int *in, global int *out) {
    int i = get_global_id(0), two = in[2];
    pair p = {{1, 2}, {3, 4, 5, 6, 7, 8}};
    matrix m = {{{9, 10}, {11, 12}}};
    int total = sum(p.small, p.small + two) + sum(p.large, &p.large[3 * two]) + before(p.large + 6);
    total += vload4(0, m.rows[0]).w + either(two == 1, p.small, p.large, 5);
    total += if_inside(&p.small[two], two < 2) + vload3(1, p.large).y;
    total += sum((int *)&p.small, (int *)(&p + 1)) + sum_bytes((uchar *)p.small, sizeof p);
    out[i] = total + item(((global const list *)in)->items, 2 * two);
}
