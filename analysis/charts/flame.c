#include "analysis/charts/flame.h"

#include <math.h>

#define GROWN_OF_ALL 0.05 /* of the slow side's time */
#define GROWN_OF_ITSELF 0.2

struct tree {
    struct wt_map nodes; /* struct wt_flame_node */
    int side;
    double ms; /* of the stack that is being added */
};

static struct wt_flame_node *descend(struct tree *tree, const struct wt_flame_node *parent,
                                     const char *name)
{
    uint64_t key = wt_text_key(name, parent ? parent->key : 0);
    struct wt_flame_node *node = WT_GET(&tree->nodes, struct wt_flame_node, key);
    if (!node->name)
        *node = (struct wt_flame_node){.key = key,
                                       .index = wt_map_count(&tree->nodes) - 1,
                                       .parent = parent ? parent->index : 0,
                                       .name = g_strdup(name)};
    node->ms[tree->side] += tree->ms;
    return node;
}

/* A pool's threads differ in a number at the end of their names, and are one here. */
static struct wt_flame_node *descend_to_thread(struct tree *tree, const struct wt_task *task)
{
    int length = (int)strlen(task->thread);
    while (length && g_ascii_isdigit(task->thread[length - 1]))
        length--;
    char *process = g_strconcat("process ", task->process, NULL),
         *thread = g_strdup_printf("thread %.*s%s", length, task->thread,
                                   task->thread[length] ? "*" : "");
    struct wt_flame_node *node =
        descend(tree, descend(tree, descend(tree, NULL, "all"), process), thread);
    g_free(process);
    g_free(thread);
    return node;
}

/* Frames without a symbol go by their module, and a row of them is one. */
static void add_stack(struct tree *tree, const struct wt_culprit *culprit, struct wt_stack stack,
                      const struct wt_blame *blame)
{
    const struct wt_location *blamed =
        blame && blame->culprit && !blame->culprit->by && blame->culprit->cause == culprit->cause
            ? blame->function.at
            : NULL;
    struct wt_flame_node *node = descend_to_thread(tree, culprit->task);
    while (stack.depth--) {
        const struct wt_location *at = stack.frames[stack.depth];
        const char *name = at->is_named || !*at->module ? at->function : at->module;
        if (at->is_named || strcmp(name, node->name) != 0)
            node = descend(tree, node, name);
        node->at = node->at ? node->at : at;
        node->is_blamed |= tree->side && blamed && at->key == blamed->key;
    }
    if (culprit->cause != WT_CAUSE_ON_CPU)
        descend(tree, node, wt_cause(culprit->cause)->phrase);
}

/* Returns how many spans there were. They make `units_a_span` times as many units. */
static double add_side(struct tree *tree, const struct wt_findings *findings, uint32_t groups,
                       double units_a_span, const struct wt_blame *blame)
{
    struct wt_culprit_table table = wt_tabulate(wt_profile_of(&findings->breakdown, groups),
                                                &findings->run->evidence.definitions);
    double count = table.total.count, units = fmax(count * units_a_span, 1);
    WT_EACH_VALUE (const struct wt_culprit_time, row, &table.rows) {
        if (!row->culprit || row->culprit->counts_as == WT_CAUSE_IDLE)
            continue;
        tree->ms = row->ms / units;
        if (!row->stacks.stacks)
            add_stack(tree, row->culprit, (struct wt_stack){0}, blame);
        WT_EACH (const struct wt_stack_time, time, row->stacks.stacks) {
            tree->ms = time->ms / units;
            add_stack(tree, row->culprit, time->stack, blame);
        }
    }
    wt_culprit_table_free(&table);
    tree->side++;
    return count;
}

/* Its larger share of a side. A child's is never above its parent's. */
static double weight_of(const struct wt_flame_node *node, const struct wt_flame_node *root)
{
    return fmax(fmax(node->ms[0] / root->ms[0], node->ms[1] / root->ms[1]), 0);
}

static double least_weight(const struct wt_map *nodes, size_t most)
{
    size_t count = wt_map_count(nodes);
    if (count <= most)
        return 0;
    double *weights = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = weight_of(wt_map_at(nodes, i), wt_map_at(nodes, 0));
    double least = wt_quantile(weights, count, 1 - (double)most / (double)count);
    g_free(weights);
    return fmin(least, 0.5);
}

/* Frees the tree. */
static void keep_largest(struct wt_flame *flame, struct tree *tree, size_t most)
{
    const struct wt_flame_node *root = wt_map_at(&tree->nodes, 0);
    double least = least_weight(&tree->nodes, most);
    WT_EACH_VALUE (struct wt_flame_node, node, &tree->nodes) {
        double grown_ms = node->ms[1] - node->ms[0];
        size_t parent = ((struct wt_flame_node *)wt_map_at(&tree->nodes, node->parent))->index;
        if (parent == SIZE_MAX || weight_of(node, root) <= least) {
            node->index = SIZE_MAX;
            g_free(node->name);
            flame->left_out++;
            continue;
        }
        node->has_grown =
            grown_ms > fmax(GROWN_OF_ALL * root->ms[1], GROWN_OF_ITSELF * node->ms[1]);
        node->parent = parent;
        node->index = wt_count(flame->nodes);
        WT_ADD(&flame->nodes, struct wt_flame_node) = *node;
    }
    wt_map_free(&tree->nodes);
}

struct wt_flame wt_flame_of_run(const struct wt_findings *findings, size_t most_nodes)
{
    const struct wt_finding *main = &findings->main;
    uint32_t slow = main->shape == WT_SHAPE_RANGE ? WT_SPANS(USUAL) | WT_SPANS(BETWEEN)
                    : wt_is_trend(main->shape)    ? WT_SPANS(SLOWER)
                                                  : WT_SPANS(LATE);
    const struct wt_blame *blame = main->shape > WT_SHAPE_CRAWL ? main->blame : NULL;
    struct tree tree = {0};
    struct wt_flame flame = {0};
    flame.counts[0] = add_side(&tree, findings, WT_ORDINARY_SPANS & ~slow, 1, NULL);
    flame.counts[1] = add_side(&tree, findings, slow, 1, blame);
    keep_largest(&flame, &tree, most_nodes);
    return flame;
}

struct wt_flame wt_flame_of_diff(const struct wt_diff *diff, const struct wt_findings findings[2],
                                 size_t most_nodes)
{
    const struct wt_change *tokens = &diff->windows.tokens_per_window;
    bool of_frames = wt_run_is_frames(diff->runs[0]);
    struct tree tree = {0};
    struct wt_flame flame = {0};
    for (int run = 0; run < 2; run++)
        flame.counts[run] = add_side(&tree, &findings[run], WT_JUDGED_SPANS | WT_SPANS(LOADING),
                                     of_frames ? 1
                                     : run     ? tokens->b
                                               : tokens->a,
                                     WT_FIRST(diff->grown, const struct wt_blame));
    keep_largest(&flame, &tree, most_nodes);
    return flame;
}

void wt_flame_free(struct wt_flame *flame)
{
    WT_EACH (struct wt_flame_node, node, flame->nodes)
        g_free(node->name);
    wt_array_free(&flame->nodes);
}
