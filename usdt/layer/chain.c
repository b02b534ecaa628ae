#include "usdt/layer/chain.h"

#include <stdlib.h>
#include <string.h>

/* Nodes are reused and never freed, so that a reader may walk the list at any time. */
struct node {
    struct chain chain;
    _Atomic(const void *) key; /* NULL while it is free */
    struct node *next;
};

static _Atomic(struct node *) nodes;

/* A dispatchable handle begins with a pointer to the loader's table, which its children share. */
static const void *key_of(const void *handle)
{
    return *(const void *const *)handle;
}

struct chain *chain_add(const void *handle)
{
    struct node *node;
    for (node = nodes; node; node = node->next)
        if (atomic_compare_exchange_strong(&node->key, &(const void *){NULL}, key_of(handle)))
            return memset(&node->chain, 0, sizeof node->chain);
    node = calloc(1, sizeof *node);
    if (!node)
        return NULL;
    node->key = key_of(handle);
    while (!atomic_compare_exchange_weak(&nodes, &node->next, node))
        continue;
    return &node->chain;
}

struct chain *chain_of(const void *handle)
{
    struct node *node = nodes;
    while (node && node->key != key_of(handle))
        node = node->next;
    return (struct chain *)node;
}

void chain_remove(struct chain *chain)
{
    ((struct node *)chain)->key = NULL;
}
