typedef struct {
    int key[4];
    int rounds[12];
} cipher;

void fill(int *words, int count, int value) {
    while (count--) *words++ = value; // FAULT
}

kernel void prepare(global int *out, int words) {
    int i = get_global_id(0);
    cipher c = {.rounds = {10}};
    fill(c.key, words, i);
    out[i] = c.key[i % 4] + c.rounds[0];
}
