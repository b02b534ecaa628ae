/* The process's one wtrace renderer, made safe for any thread. Frame 0 begins with the first
 * device that can present. The render thread is the one that presented last, or before any
 * present the one that made the latest device.
 *
 * While no frame is recorded, nothing here reads the clock or waits for a lock. */
#ifndef WT_LAYER_RECORDER_H
#define WT_LAYER_RECORDER_H

#include <stdbool.h>
#include <wtrace.h>

void recorder_device_created(void);

/* The clock in µs, or 0 while no frame is recorded. A hook that starts with 0 records nothing. */
uint64_t recorder_stamp(void);

/* Uses the event's type, hashes, and a to d. */
void recorder_event(struct wtrace_event_data event);

/* Ignored on other threads than the render thread. */
void recorder_paced(uint64_t us);

/* Around a present. The first makes this the render thread, and the second ends the frame. */
void recorder_presenting(void);
void recorder_presented(void);

/* Around the making of pipelines. They fire the compile probes off the render thread. */
void recorder_build_begin(struct wtrace_compile *job);
void recorder_build_end(struct wtrace_compile *job);

/* Shader modules by handle. A hash of 0 means unknown: the module was made while no frame was
 * recorded, or the table has since given its place to another. */
void recorder_name_module(uint64_t module, uint64_t hash);
uint64_t recorder_module_hash(uint64_t module);

#endif
