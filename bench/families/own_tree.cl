// Each work-item sorts keys into a tree of its own, whose links are pointers or indices.
//? LINK,NONE,AT,TO Node*,0,,+pool int,-1,pool+,
//! global 2048
//! in uint 2048*24 any
//! out uint 2048 zeros
typedef struct Node Node;
typedef $LINK Link;
struct Node { Link less, more; uint key; };
kernel void $KERNEL(global const uint *keys, global uint *out) {
    Node pool[24];
    Link root = $NONE;
    uint steps = 0;
    for (int i = 0; i < 24; i++) {
        pool[i] = (Node){$NONE, $NONE, keys[get_global_id(0) * 24 + i]};
        Link *link = &root;
        for (; *link != $NONE; steps++) {
            Node *node = $AT *link;
            link = pool[i].key < node->key ? &node->less : &node->more;
        }
        *link = i $TO;
    }
    out[get_global_id(0)] = steps;
}
