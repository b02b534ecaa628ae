/* Why a call failed. A function that takes a fault returns false once it has filled it in. */
#ifndef ENGINE_FAULT_H
#define ENGINE_FAULT_H

#include <stdbool.h>

struct fault {
    char text[1024];
};

void fault_set(struct fault *fault, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For `return FAIL(fault, ...)`. */
#define FAIL(...) (fault_set(__VA_ARGS__), false)

/* One line on standard error, safe for a terminal. */
void fault_print(const struct fault *fault);

#endif
