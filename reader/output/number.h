/* Numbers as text that reads back exactly. */
#ifndef WT_READER_OUTPUT_NUMBER_H
#define WT_READER_OUTPUT_NUMBER_H

#define WT_NUMBER_MAX 32

/* Writes into WT_NUMBER_MAX bytes, and returns `out`. */
char *wt_exact(char *out, double value);

#define WT_EXACT(value) wt_exact((char[WT_NUMBER_MAX]){0}, value)

#endif
