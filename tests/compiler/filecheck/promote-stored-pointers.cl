// The pointers leave the struct, though its array stays, and an index chooses between them.
// RUN: VALUES until=insert_checks flags=0x2d options=-DWORD=0
// VALUES-NOT: call cc{{[0-9]+}} {{.*}} @belay.{{encode|decode|find}}
// VALUES: select i1 {{.*}}, ptr @object.other
// VALUES-NOT: call cc{{[0-9]+}} {{.*}} @belay.{{encode|decode|find}}
// A program that reads their bits keeps them in memory.
// RUN: SEEN until=promote_stored_pointers options=-DWORD=((int*)&copy)[i]
// SEEN: load ptr addrspace(1)
typedef struct {
    global int *rows[2];
    int history[8];
} filter;

static void note(int *history, int i) { history[i & 7] = i; }

kernel void k(global int *one, global int *other, int i)
{
    filter first = {{one, other}}, copy = first;
    note(copy.history, i);
    *copy.rows[i] = copy.history[i / 8] + WORD;
}
