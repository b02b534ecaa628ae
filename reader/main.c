/* wtrace: reads a window trace or event rows, with their .ctx. */
#include <errno.h>
#include <string.h>

#include "reader/commands.h"
#include "reader/message.h"

int main(int argc, char **argv)
{
    struct wt_options options = wt_parse_options(argc, argv);
    int status = wt_run_command(&options, stdout);
    if (fflush(stdout) || ferror(stdout))
        status = wt_fail("cannot write to standard output: %s", strerror(errno));
    return status ? 1 : 0;
}
