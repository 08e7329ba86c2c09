// The last number of a kernel's descriptor is its enum atomic_use.
// RUN: COUNT kernel=count until=emit_descriptor
// COUNT: @belay-kernel = {{.*}} i64 1, i64 0 }
kernel void count(global int *total)
{
    atomic_inc(total);
    atomic_sub(total + 1, 2);
}

// RUN: APPEND kernel=append until=emit_descriptor
// APPEND: @belay-kernel = {{.*}} i64 2, i64 0 }
kernel void append(global int *list)
{
    list[atomic_inc(list)] = get_global_id(0);
}

// RUN: MIXED kernel=mixed until=emit_descriptor
// MIXED: @belay-kernel = {{.*}} i64 2, i64 0 }
kernel void mixed(global int *total)
{
    atomic_inc(total);
    atomic_max(total, 7);
}

// RUN: PLAIN kernel=plain until=emit_descriptor
// PLAIN: @belay-kernel = {{.*}} i64 0, i64 0 }
kernel void plain(global int *out)
{
    out[get_global_id(0)]++;
}
