typedef struct {
    int position[3];
    int mass;
} body;

kernel void move(global body *bodies) {
    global body *b = bodies + get_global_id(0);
    int3 moved = vload3(0, b->position) + 1;
    if (FIXED) vstore3(moved, 0, b->position);
    else vstore4((int4)(moved, 0), 0, b->position); // FAULT
}
