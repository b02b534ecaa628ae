/* Text from a user or a traced process, made safe to show. */
#ifndef WT_FORMAT_PRINTABLE_H
#define WT_FORMAT_PRINTABLE_H

#include <stddef.h>

/* Copies up to `length` bytes of `text`, stopping at a NUL, as printable UTF-8: control and
 * direction-changing characters and bytes that are not UTF-8 become \xNN. What does not fit in
 * `size` is cut off between characters. Returns `out`. */
char *wt_printable(char *out, size_t size, const char *text, size_t length);

/* The same into a buffer that lasts to the end of the enclosing block. */
#define WT_PRINTABLE(text, length) wt_printable((char[1024]){0}, 1024, text, length)

#endif
