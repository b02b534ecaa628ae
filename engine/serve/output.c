#include "engine/serve/output.h"

#include <errno.h>
#include <poll.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

#include "engine/serve/stop.h"

void output_open(struct output *output)
{
    *output = (struct output){.escaped = isatty(STDOUT_FILENO), .terminal.out = stdout};
}

void output_text(struct output *output, struct span text)
{
    if (output->escaped)
        terminal_write(&output->terminal, text.at, text.size);
    else
        fwrite(text.at, 1, text.size, stdout);
}

bool output_flush(struct failure *failure)
{
    /* Once asked to stop, do not wait for a reader that may never read. */
    if (stop_requested() && !poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, 0))
        __fpurge(stdout);
    if ((fflush(stdout) || ferror(stdout)) && !stop_requested())
        return FAIL(failure, "cannot write the text: %s", strerror(errno));
    return true;
}

bool output_end_line(struct output *output, struct failure *failure)
{
    terminal_end_line(&output->terminal);
    return output_flush(failure);
}

void output_mention_full_context(size_t context)
{
    fprintf(stderr, "wtrace-engine: the text ends where the context of %zu tokens is full\n",
            context);
}
