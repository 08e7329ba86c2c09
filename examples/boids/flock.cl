/* One step of a flock. A boid is its position in the unit square (xy) and its velocity (zw).
 * Flock.cs has the same rules, and gives the constants. */
kernel void flock(global const float4 *now, global float4 *next)
{
    int count = get_global_size(0);
    float4 self = now[get_global_id(0)], around = 0;
    float2 push = 0;
    float company = 0;
    for (int i = 0; i < count; i++) {
        float4 apart = now[i] - self;
        float squared = dot(apart.xy, apart.xy);
        float seen = fmax(1 - squared / (SIGHT * SIGHT), 0.0f);
        company += seen;
        around += seen * apart;
        push -= fmax(1 - squared / (ROOM * ROOM), 0.0f) * apart.xy;
    }
    float2 outside = self.xy - clamp(self.xy, MARGIN, 1 - MARGIN);
    float2 velocity = self.zw + (COHESION * around.xy + ALIGNMENT * around.zw) / company +
                      SEPARATION * push - TURNING * outside;
    velocity *= 1 + PACING * (1 - fmin(length(velocity) / SPEED, 3.0f));
    next[get_global_id(0)] = (float4)(self.xy + velocity, velocity);
}
