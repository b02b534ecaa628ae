/* A stack of .ctx in a JSON tree. */
#ifndef WT_READER_OUTPUT_STACK_H
#define WT_READER_OUTPUT_STACK_H

#include "reader/output/json.h"

/* Puts `stack`, its lines from the innermost, and `where`: the first of them that has a name and
 * is not in the C or C++ runtime, or null for an empty stack. */
void wt_put_stack(json_object *object, const char *text);

#endif
