#include "loader/drain/threads.h"

#include <sys/syscall.h>

#include "loader/drain/object.h"
#include "loader/drain/sums.h"

#define WAITS_OF_A_FAULT 8
#define LEAST_COVERED 0.3 /* of a wait, by other tasks' runs; under that the CPU was idle */

static void copy_name(char to[static WT_NAME], const char from[static WT_COMM])
{
    memcpy(to, from, WT_COMM);
    to[WT_COMM] = '\0';
}

static uint32_t task_id(struct wt_drain *drain, const struct wt_task_facts *facts)
{
    struct wt_ctx_task task = {
        .pid = facts->pid,
        .tid = facts->tid,
        .policy = facts->policy,
        .priority = facts->priority,
        .allowed_cpus = facts->allowed_cpus < drain->targets->online_cpus ? facts->allowed_cpus : 0,
    };
    copy_name(task.process, facts->process);
    copy_name(task.thread, facts->thread);
    return wt_intern(drain->dictionary, WT_CTX_TASK, &task);
}

static struct wt_thread_data *data_of(struct wt_thread_history *thread)
{
    return thread->data ? thread->data : (thread->data = g_new0(struct wt_thread_data, 1));
}

void wt_free_thread_data(void *freed)
{
    struct wt_thread_data *data = freed;
    for (size_t i = 0; i < WT_PLACES; i++)
        g_clear_pointer(&data->places[i], wt_stack_release);
    g_free(data->runs);
    g_free(data->object);
    g_free(data);
}

static struct wt_thread_history *thread_of(struct wt_drain *drain,
                                           const struct wt_task_facts *facts, uint64_t now_ns)
{
    struct wt_thread_history *thread = wt_history_get(&drain->history, facts->tid, now_ns);
    struct wt_thread_data *data = data_of(thread);
    if (memcmp(&data->facts, facts, sizeof *facts) != 0 ||
        !wt_dictionary_use(drain->dictionary, thread->task)) {
        data->facts = *facts;
        thread->tgid = facts->tgid;
        thread->task = task_id(drain, facts);
    }
    return thread;
}

struct wt_thread_history *wt_own_thread(struct wt_drain *drain, uint32_t process, uint32_t tid,
                                        uint64_t now_ns)
{
    struct wt_thread_history *thread = wt_history_get(&drain->history, tid, now_ns);
    if (wt_dictionary_use(drain->dictionary, thread->task))
        return thread;
    const struct wt_target *target = &drain->targets->all[process]->target;
    struct wt_task_facts facts = {.tid = tid,
                                  .tgid = drain->programs->capture->processes[process].tgid,
                                  .pid = (uint32_t)target->pid,
                                  .priority = 20};
    memcpy(facts.process, target->comm, WT_COMM);
    memcpy(facts.thread, target->comm, WT_COMM);
    return thread_of(drain, thread->task ? &data_of(thread)->facts : &facts, now_ns);
}

struct wt_stack_copy *wt_blocked_stack(const struct wt_thread_history *thread, uint64_t ip,
                                       uint64_t sp)
{
    const struct wt_thread_data *data = thread ? thread->data : NULL;
    struct wt_stack_copy *copy = data ? data->places[wt_place(ip, sp) % WT_PLACES] : NULL;
    return copy && copy->ip == ip && copy->sp == sp ? copy : NULL;
}

/* As Mesa and DXVK name theirs. */
static bool is_compiler_thread(const struct wt_task_facts *task)
{
    const char *mark = memmem(task->thread, WT_COMM - 1, ":sh", 3);
    return (mark && g_ascii_isdigit(mark[3])) ||
           !strncmp(task->thread, "dxvk-shader", strlen("dxvk-shader"));
}

static void take_stack(struct wt_drain *drain, const struct wt_stack_message *message)
{
    struct wt_thread_history *thread = thread_of(drain, &message->task, message->time_ns);
    struct wt_stack_copy *copy = wt_stack_copy(&drain->stacks, message);
    if (message->head.kind == WT_MESSAGE_BLOCKED) {
        uint64_t slot = wt_place(message->stack.ip, wt_place_sp(&message->stack)) % WT_PLACES;
        struct wt_stack_copy **place = &data_of(thread)->places[slot];
        g_clear_pointer(place, wt_stack_release);
        *place = copy;
        return;
    }
    enum wt_code_kind code = wt_stack_code_kind(copy);
    bool is_spin = message->state == WT_CAUSE_ON_CPU &&
                   (message->owner || message->syscall == SYS_sched_yield ||
                    (message->syscall < 0 && wt_stack_spins(copy)));
    wt_history_add_sample(
        &drain->history, thread,
        (struct wt_sample){message->time_ns, MIN(message->state, WT_N_CAUSES - 1), is_spin,
                           code == WT_CODE_GPU_DRIVER,
                           code == WT_CODE_COMPILER || is_compiler_thread(&message->task), copy,
                           (uint32_t)message->owner});
}

struct rival {
    double ns;
    const struct wt_task_facts *task;
};

static void add_rival(GArray **rivals, const struct wt_task_facts *task, double ns)
{
    WT_EACH (struct rival, rival, *rivals)
        if (rival->task->tid == task->tid) {
            rival->ns += ns;
            return;
        }
    WT_ADD(rivals, struct rival) = (struct rival){ns, task};
}

/* Only the CPU's latest runs are known, and they stand for the whole wait. */
static GArray *list_rivals(const struct wt_runs_message *message, uint64_t from_ns, uint64_t to_ns)
{
    GArray *rivals = NULL;
    uint64_t known_from_ns = to_ns;
    double covered = 0;
    for (const struct wt_cpu_run *run = message->runs; run < message->runs + WT_RUNS; run++) {
        known_from_ns = MIN(known_from_ns, MAX(run->start_ns, from_ns));
        if (run->end_ns <= from_ns || run->task.tid == message->head.tid)
            continue;
        add_rival(&rivals, &run->task, (double)(run->end_ns - MAX(run->start_ns, from_ns)));
        covered += (double)(run->end_ns - MAX(run->start_ns, from_ns));
    }
    if (message->successor.tid || covered < LEAST_COVERED * (double)(to_ns - known_from_ns))
        wt_array_truncate(rivals, 0);
    if (message->successor.tid)
        add_rival(&rivals, &message->successor, 1);
    wt_keep_largest(rivals, WT_RIVALS);
    return rivals;
}

static void name_rivals(struct wt_drain *drain, struct wt_stretch *stretch,
                        const struct wt_thread_data *data)
{
    uint64_t queued_ns = stretch->ready_ns + stretch->throttled_ns;
    GArray *rivals = list_rivals(data->runs, queued_ns, stretch->end_ns);
    double sum = 0;
    WT_EACH (const struct rival, rival, rivals)
        sum += rival->ns;
    struct wt_rival_share *share = stretch->rivals;
    WT_EACH (const struct rival, rival, rivals) {
        *share++ = (struct wt_rival_share){task_id(drain, rival->task), (float)(rival->ns / sum)};
        wt_sum_rival(drain, &data->facts, rival->task,
                     (uint64_t)((double)(stretch->end_ns - queued_ns) * rival->ns / sum));
    }
    wt_array_free(&rivals);
}

/* Whoever sent the signal; for a debugger or the freezer, whoever let it go on. */
static uint32_t stopper_of(struct wt_drain *drain, const struct wt_stretch_message *message)
{
    for (size_t age = 1; age <= MIN(drain->n_stops, G_N_ELEMENTS(drain->stops)); age++) {
        const struct wt_stop_message *stop =
            &drain->stops[(drain->n_stops - age) % G_N_ELEMENTS(drain->stops)];
        if (stop->tgid == message->task.tgid && stop->time_ns + WT_SECOND > message->start_ns &&
            stop->time_ns < message->woken.time_ns)
            return task_id(drain, &stop->sender);
    }
    return message->woken.waker.tid ? task_id(drain, &message->woken.waker) : 0;
}

static void take_stretch(struct wt_drain *drain, const struct wt_stretch_message *message)
{
    struct wt_thread_history *thread = thread_of(drain, &message->task, message->end_ns);
    struct wt_thread_data *data = data_of(thread);
    struct wt_stretch stretch = {
        .end_ns = message->end_ns,
        .start_ns = message->start_ns,
        .ready_ns = message->woken.time_ns,
        .throttled_ns = message->throttled_ns,
        .state = MIN(message->state, WT_N_CAUSES - 1),
    };
    if (stretch.state != WT_CAUSE_RUN_QUEUE && stretch.state != WT_CAUSE_STEAL) {
        struct wt_stack_copy *stack = wt_blocked_stack(thread, message->ip, message->sp);
        stretch.stack = stack ? g_rc_box_acquire(stack) : NULL;
        stretch.awaits_any = message->awaits_any;
        stretch.ending = (uint32_t)message->woken.ending;
        stretch.waker_watched_ns = message->woken.watched_ns;
        stretch.waker_tid = message->woken.waker.tid
                                ? thread_of(drain, &message->woken.waker, stretch.ready_ns)->tid
                                : 0;
        stretch.by = stretch.state == WT_CAUSE_STOPPED ? stopper_of(drain, message) : 0;
        stretch.object = wt_object_id(drain->dictionary, data->object, message->syscall);
    }
    if (data->runs)
        name_rivals(drain, &stretch, data);
    g_clear_pointer(&data->runs, g_free);
    g_clear_pointer(&data->object, g_free);
    wt_history_add_stretch(&drain->history, thread, stretch);
}

/* Only as a fault ends does the kernel show what it was for. It may have waited several times. */
static void place_fault(struct wt_drain *drain, const struct wt_file_message *message)
{
    const struct wt_thread_history *thread = wt_history_find(&drain->history, message->head.tid);
    size_t count = thread ? wt_count(thread->stretches) : 0;
    struct wt_ctx_object *file = message->mode ? wt_name_file(message) : NULL;
    for (size_t age = 1; age <= MIN(count, WAITS_OF_A_FAULT); age++) {
        struct wt_stretch *stretch = &WT_AT(thread->stretches, struct wt_stretch, count - age);
        if (stretch->object || stretch->state == WT_CAUSE_SWAP)
            break;
        if (stretch->state == WT_CAUSE_PAGE_FAULT && file)
            stretch->object = wt_object_id(drain->dictionary, file, -1);
        else if (stretch->state == WT_CAUSE_PAGE_FAULT)
            stretch->state = WT_CAUSE_SWAP;
    }
    g_free(file);
}

void wt_take_thread_event(struct wt_drain *drain, const struct wt_message *message)
{
    const void *whole = message;
    if (message->kind == WT_MESSAGE_STRETCH) {
        take_stretch(drain, whole);
    } else if (message->kind == WT_MESSAGE_BLOCKED || message->kind == WT_MESSAGE_SAMPLE) {
        take_stack(drain, whole);
    } else if (message->kind == WT_MESSAGE_FAULT) {
        place_fault(drain, whole);
    } else if (message->kind == WT_MESSAGE_STOP) {
        drain->stops[drain->n_stops++ % G_N_ELEMENTS(drain->stops)] =
            *(const struct wt_stop_message *)whole;
    } else if (message->kind == WT_MESSAGE_RUNS) {
        struct wt_thread_data *data = data_of(wt_history_get(&drain->history, message->tid, 0));
        g_free(data->runs);
        data->runs = g_memdup2(whole, sizeof *data->runs);
    } else if (message->kind == WT_MESSAGE_FILE) {
        struct wt_thread_data *data = data_of(wt_history_get(&drain->history, message->tid, 0));
        g_free(data->object);
        data->object = wt_name_file(whole);
    }
}
