// Updates an array of structs.
//? EXTRA 1 9 25
//! global 32768
//! inout float 32768*(7+$EXTRA) any
typedef struct { float place[3], speed[3], mass, extra[$EXTRA]; } Body;
kernel void $KERNEL(global Body *bodies) {
    Body body = bodies[get_global_id(0)];
    for (int k = 0; k < 3; k++)
        body.place[k] += 0.1f * (body.speed[k] += 0.1f / (1 + body.mass));
    bodies[get_global_id(0)] = body;
}
