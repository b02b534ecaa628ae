#include "format/ctx_fields.h"

/* Each table is for the struct that RECORD names. */
#define FIELD_(type, member, v1_size, columns)                                                   \
    {                                                                                            \
        WT_FIELD_##type, offsetof(RECORD, member), sizeof((RECORD *)0)->member, v1_size, columns \
    }
#define OLD(type, member, v1_size) FIELD_(type, member, v1_size, NULL)
#define NEW(type, member) FIELD_(type, member, 0, NULL)
#define LIST(member, columns) FIELD_(LIST, member, 0, columns)
#define STATES (WT_N_BASIC_STATES * 8)

#define RECORD struct wt_ctx_capture
static const struct wt_field capture[] = {
    OLD(NUMBER, trace_kind, 4),    OLD(NUMBER, pid, 4),
    OLD(NUMBER, start_ns, 8),      OLD(NUMBER, start_unix_ns, 8),
    OLD(NUMBER, slow_us, 8),       OLD(NUMBER, ring_kib, 4),
    OLD(CAUSE_SET, watched, 4),    OLD(NUMBER, unknown_fields, 4),
    OLD(NUMBER, probe_abi, 4),     OLD(TEXT, source, 16),
    OLD(TEXT, comm, 16),           OLD(TEXT, tracer_version, 16),
    OLD(TEXT, kernel_release, 64), OLD(TEXT, exe, 256),
    NEW(NUMBER, launched),         NEW(TEXT, unit)};
#undef RECORD

#define RECORD struct wt_ctx_trace_id
static const struct wt_field trace_id[] = {OLD(NUMBER, hash, 8)};
#undef RECORD

#define RECORD struct wt_ctx_counts
static const struct wt_field counts[] = {OLD(NUMBER, time_ns, 8), OLD(NUMBER, fired, 8),
                                         OLD(NUMBER, written, 8), OLD(NUMBER, fast, 8),
                                         OLD(NUMBER, lost, 8),    OLD(NUMBER, context_lost, 8),
                                         OLD(NUMBER, end, 4)};
#undef RECORD

#define RECORD struct wt_ctx_span
static const struct wt_field span[] = {OLD(NUMBER, kind, 2),
                                       OLD(NUMBER, flags, 2),
                                       OLD(NUMBER, tid, 4),
                                       OLD(NUMBER, number, 8),
                                       OLD(NUMBER, start_ns, 8),
                                       OLD(END, end_ns, 8),
                                       OLD(BY_INDEX, declared_us, 48),
                                       OLD(BY_CAUSE, usage.self_ns, STATES),
                                       OLD(BY_CAUSE, usage.held_ns, STATES),
                                       OLD(NUMBER, usage.major_faults, 8),
                                       OLD(NUMBER, usage.minor_faults, 8),
                                       OLD(NUMBER, usage.disk_bytes, 8),
                                       OLD(NUMBER, usage.driver_spin_ns, 8),
                                       NEW(NUMBER, usage.timer_ns),
                                       LIST(parts, "iin"),
                                       NEW(NUMBER, usage.spin_ns),
                                       NEW(NUMBER, usage.outside_ns),
                                       NEW(NUMBER, usage.compiler_ns)};
#undef RECORD

#define RECORD struct wt_ctx_compile
static const struct wt_field compile[] = {OLD(NUMBER, submitted_us, 8), OLD(NUMBER, start_us, 8),
                                          OLD(NUMBER, finish_us, 8),    OLD(NUMBER, hash, 8),
                                          OLD(NUMBER, ticket, 8),       OLD(NUMBER, tid, 4),
                                          OLD(NUMBER, kind, 2),         OLD(NUMBER, stage, 2)};
#undef RECORD

/* In version 1 the id is followed by a line of text for each frame. */
#define RECORD struct wt_ctx_stack
static const struct wt_field stack[] = {OLD(NUMBER, id, 4), LIST(frames, "i")};
#undef RECORD

#define RECORD struct wt_ctx_off_cpu
static const struct wt_field off_cpu[] = {OLD(NUMBER, start_ns, 8),
                                          OLD(END, end_ns, 8),
                                          OLD(NUMBER, run_queue_ns, 8),
                                          OLD(NUMBER, throttled_ns, 8),
                                          OLD(NUMBER, tid, 4),
                                          OLD(CAUSE, state, 4),
                                          OLD(ID, stack, 4),
                                          OLD(NUMBER, rival_pid, 4),
                                          OLD(TEXT, rival, 16)};
#undef RECORD

#define RECORD struct wt_ctx_sample
static const struct wt_field sample[] = {OLD(NUMBER, time_ns, 8), OLD(NUMBER, period_ns, 8),
                                         OLD(NUMBER, tid, 4), OLD(ID, stack, 4)};
#undef RECORD

#define RECORD struct wt_ctx_thread
static const struct wt_field thread[] = {OLD(NUMBER, time_ns, 8), OLD(NUMBER, tid, 4),
                                         OLD(NUMBER, is_loop, 4), OLD(TEXT, comm, 16),
                                         OLD(BY_CAUSE, state_ns, STATES)};
#undef RECORD

#define RECORD struct wt_ctx_rival
static const struct wt_field rival[] = {OLD(NUMBER, time_ns, 8),   OLD(NUMBER, loop_ns, 8),
                                        OLD(NUMBER, others_ns, 8), OLD(NUMBER, pid, 4),
                                        OLD(NUMBER, own, 4),       OLD(TEXT, comm, 16)};
#undef RECORD

#define RECORD struct wt_ctx_fault_file
static const struct wt_field fault_file[] = {
    OLD(NUMBER, time_ns, 8),  OLD(NUMBER, major, 8),      OLD(NUMBER, minor, 8),
    OLD(NUMBER, fault_ns, 8), OLD(NUMBER, disk_bytes, 8), OLD(TEXT, path, WT_V1_REST),
    NEW(NUMBER, size)};
#undef RECORD

#define RECORD struct wt_ctx_limits
static const struct wt_field limits[] = {
    OLD(NUMBER, time_ns, 8),      OLD(NUMBER, quota_us, 8),    OLD(NUMBER, period_us, 8),
    OLD(NUMBER, allowed_cpus, 4), OLD(NUMBER, online_cpus, 4), OLD(TEXT, affinity, WT_V1_REST)};
#undef RECORD

#define RECORD struct wt_ctx_hang
static const struct wt_field hang[] = {OLD(NUMBER, start_ns, 8), OLD(NUMBER, time_ns, 8),
                                       OLD(NUMBER, tid, 4),      OLD(CAUSE, state, 4),
                                       OLD(ID, stack, 4),        OLD(NUMBER, span_kind, 4)};
#undef RECORD

#define RECORD struct wt_ctx_note
static const struct wt_field note[] = {OLD(NUMBER, time_ns, 8), OLD(TEXT, text, WT_V1_REST)};
#undef RECORD

#define RECORD struct wt_ctx_cause
static const struct wt_field cause[] = {NEW(NUMBER, number), NEW(TEXT, row.name),
                                        NEW(NUMBER, row.is_problem), NEW(TEXT, row.phrase),
                                        NEW(TEXT, row.advice)};
#undef RECORD

#define RECORD struct wt_ctx_frame
static const struct wt_field frame[] = {NEW(NUMBER, id), NEW(TEXT, function), NEW(TEXT, module),
                                        NEW(TEXT, file), NEW(NUMBER, line)};
#undef RECORD

#define RECORD struct wt_ctx_task
static const struct wt_field task[] = {
    NEW(NUMBER, id),       NEW(NUMBER, pid),          NEW(NUMBER, tid),   NEW(NUMBER, policy),
    NEW(NUMBER, priority), NEW(NUMBER, allowed_cpus), NEW(TEXT, process), NEW(TEXT, thread)};
#undef RECORD

#define RECORD struct wt_ctx_object
static const struct wt_field object[] = {NEW(NUMBER, id), NEW(NUMBER, kind), NEW(TEXT, call),
                                         NEW(TEXT, name)};
#undef RECORD

#define RECORD struct wt_ctx_culprit
static const struct wt_field culprit[] = {
    NEW(NUMBER, id), NEW(CAUSE, cause),   NEW(ID, task),         NEW(ID, object),
    NEW(ID, by),     NEW(NUMBER, ending), NEW(CAUSE, counts_as), LIST(hops, "ici")};
#undef RECORD

#define RECORD struct wt_ctx_cpus
static const struct wt_field cpus[] = {NEW(NUMBER, time_ns), NEW(NUMBER, total_ns),
                                       NEW(NUMBER, idle_ns)};
#undef RECORD

#define RECORD struct wt_ctx_memory
static const struct wt_field memory[] = {NEW(NUMBER, time_ns), NEW(NUMBER, limit),
                                         NEW(NUMBER, used), NEW(NUMBER, anonymous),
                                         NEW(NUMBER, oom_killed)};
#undef RECORD

#define RECORD struct wt_ctx_request
static const struct wt_field request[] = {NEW(NUMBER, id),
                                          NEW(NUMBER, arrived_ns),
                                          NEW(NUMBER, start_ns),
                                          NEW(END, end_ns),
                                          NEW(NUMBER, first_token_ns),
                                          NEW(END, last_token_ns),
                                          NEW(NUMBER, longest_gap_ns),
                                          NEW(NUMBER, gap_end_ns),
                                          NEW(NUMBER, gap_behind),
                                          NEW(NUMBER, held_ns),
                                          NEW(NUMBER, flags),
                                          NEW(NUMBER, prompt_tokens),
                                          NEW(NUMBER, cached_tokens),
                                          NEW(NUMBER, repeated_tokens),
                                          NEW(NUMBER, tokens),
                                          NEW(NUMBER, drafted),
                                          NEW(NUMBER, accepted),
                                          NEW(NUMBER, shifts),
                                          NEW(NUMBER, busy_slots)};
#undef RECORD

#define RECORD struct wt_ctx_load
static const struct wt_field load[] = {NEW(NUMBER, start_ns), NEW(END, end_ns), NEW(NUMBER, pid)};
#undef RECORD

#define RECORD struct wt_ctx_zones
static const struct wt_field zones[] = {NEW(NUMBER, frame), NEW(NUMBER, start_ns),
                                        LIST(zones, "inn")};
#undef RECORD

#define RECORD struct wt_ctx_gap
static const struct wt_field gap[] = {NEW(NUMBER, start_ns), NEW(END, end_ns), NEW(NUMBER, pid),
                                      NEW(NUMBER, has_loop)};
#undef RECORD

#define RECORD struct wt_ctx_steps
static const struct wt_field steps[] = {NEW(NUMBER, start_ns), LIST(steps, "inn")};
#undef RECORD

#define LAYOUT_(NAME, number, name)                                         \
    [number] = {name, sizeof name / sizeof *name,                           \
                number == WT_CTX_SPAN ? offsetof(struct wt_ctx_span, parts) \
                                      : sizeof(struct wt_ctx_##name)},
const struct wt_layout wt_layouts[] = {WT_CTX_KINDS(LAYOUT_)};
