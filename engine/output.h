/* The generated text on standard output: as it is, but escaped for a terminal. */
#ifndef ENGINE_OUTPUT_H
#define ENGINE_OUTPUT_H

#include "engine/gguf.h"
#include "engine/terminal.h"

struct output {
    bool escaped;
    struct terminal terminal;
};

void output_open(struct output *output);
void output_text(struct output *output, struct span text);
bool output_flush(struct fault *fault);
bool output_end_line(struct output *output, struct fault *fault);

#endif
