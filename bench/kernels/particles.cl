// An array of structs: particles fall, and bounce off the floor.
//! param N 1048576 1024
//! global N
//! local 128
//! inout float 7*N uniform 0.01 1
//! scalar float 0.05
//! scalar int 8
typedef struct {
    float x, y, z;
    float vx, vy, vz;
    float bounce;
} Particle;

static void advance(Particle *p, float dt) {
    p->vy -= 9.81f * dt;
    p->x += p->vx * dt;
    p->y += p->vy * dt;
    p->z += p->vz * dt;
    if (p->y < 0.0f) {
        p->y = -p->y;
        p->vy = -p->vy * p->bounce;
    }
}

__kernel void particles(__global Particle *all, float dt, int steps) {
    Particle p = all[get_global_id(0)];
    for (int step = 0; step < steps; step++)
        advance(&p, dt);
    all[get_global_id(0)] = p;
}
