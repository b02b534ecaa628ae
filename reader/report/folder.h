/* `wtrace report FOLDER`: one page that lists the captures in a folder, each with its verdict. */
#ifndef WT_READER_REPORT_FOLDER_H
#define WT_READER_REPORT_FOLDER_H

#include <stdio.h>

#include "reader/options.h"

/* Returns how many it found, or -1 after a message. */
int wt_write_folder_report(FILE *out, const struct wt_options *options);

#endif
