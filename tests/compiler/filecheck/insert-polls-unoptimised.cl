// A loop has one poll, and so one line in a report, however many ways lead back to its start.
// RUN: CHECK until=insert_polls debug=1 flags=0x3
// CHECK: call {{.*}} @belay.poll
// CHECK-NOT: call {{.*}} @belay.poll
kernel void k(global int *p)
{
    while (p[0]) {
        if (p[1])
            continue;
        p[2]++;
    }
}
