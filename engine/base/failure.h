/* Why a call failed. A function that takes a failure returns false once it has filled it in. */
#ifndef ENGINE_FAULT_H
#define ENGINE_FAULT_H

#include <stdbool.h>

struct failure {
    char text[1024];
};

void failure_set(struct failure *failure, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For `return FAIL(failure, ...)`. */
#define FAIL(...) (failure_set(__VA_ARGS__), false)

/* One line on standard error, safe for a terminal. */
void failure_print(const struct failure *failure);

#endif
