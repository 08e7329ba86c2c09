/* A treap (Aragon and Seidel) in which each node knows the furthest end below it. A node's priority
 * is a hash of its address, which also orders intervals that start together. */
#include "guard/intervals.h"

#include <stdbool.h>

#include "base/macros.h"

static uint64_t priority_of(const struct interval *node)
{
    uint64_t hash = (uintptr_t)node * 0x9e3779b97f4a7c15U;
    return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
}

static bool is_before(const struct interval *a, const struct interval *b)
{
    return a->start != b->start ? a->start < b->start : (uintptr_t)a < (uintptr_t)b;
}

static struct interval *update(struct interval *node)
{
    node->furthest_end = node->end;
    if (node->left)
        node->furthest_end = MAX(node->furthest_end, node->left->furthest_end);
    if (node->right)
        node->furthest_end = MAX(node->furthest_end, node->right->furthest_end);
    return node;
}

static void split(struct interval *tree, const struct interval *key, struct interval **before,
                  struct interval **after)
{
    if (!tree) {
        *before = *after = NULL;
    } else if (is_before(tree, key)) {
        split(tree->right, key, &tree->right, after);
        *before = update(tree);
    } else {
        split(tree->left, key, before, &tree->left);
        *after = update(tree);
    }
}

static struct interval *join(struct interval *before, struct interval *after)
{
    if (!before || !after)
        return before ? before : after;
    if (priority_of(before) > priority_of(after)) {
        before->right = join(before->right, after);
        return update(before);
    }
    after->left = join(before, after->left);
    return update(after);
}

void intervals_insert(struct intervals *set, struct interval *node, uintptr_t start, uintptr_t end)
{
    *node = (struct interval){.start = start, .end = end, .set = set};
    struct interval **place = &set->root;
    for (uint64_t priority = priority_of(node); *place && priority_of(*place) > priority;) {
        (*place)->furthest_end = MAX((*place)->furthest_end, end);
        place = is_before(node, *place) ? &(*place)->left : &(*place)->right;
    }
    split(*place, node, &node->left, &node->right);
    *place = update(node);
}

static struct interval *without(struct interval *tree, const struct interval *node)
{
    if (tree == node)
        return join(tree->left, tree->right);
    struct interval **side = is_before(node, tree) ? &tree->left : &tree->right;
    *side = without(*side, node);
    return update(tree);
}

void intervals_remove(struct interval *node)
{
    if (node->set)
        node->set->root = without(node->set->root, node);
    node->set = NULL;
}

static struct interval *find(struct interval *tree, uintptr_t start, uintptr_t end,
                             const struct interval *after)
{
    for (; tree && tree->furthest_end > start; tree = tree->right) {
        if (after && !is_before(after, tree))
            continue;
        struct interval *found = find(tree->left, start, end, after);
        if (found || tree->start >= end)
            return found;
        if (tree->end > start)
            return tree;
    }
    return NULL;
}

struct interval *intervals_find(const struct intervals *set, uintptr_t start, uintptr_t end,
                                const struct interval *after)
{
    return find(set->root, start, end, after);
}
