/* Lengths of time, in the nanoseconds that every stamp has. */
#ifndef WT_FORMAT_UNITS_H
#define WT_FORMAT_UNITS_H

#define WT_US 1000ULL
#define WT_MS 1000000ULL
#define WT_SECOND 1000000000ULL

#endif
