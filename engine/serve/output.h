/* The generated text on standard output: as it is, but escaped for a terminal. */
#ifndef ENGINE_OUTPUT_H
#define ENGINE_OUTPUT_H

#include "engine/model/gguf.h"
#include "engine/serve/terminal.h"

struct output {
    bool escaped;
    struct terminal terminal;
};

void output_open(struct output *output);
void output_text(struct output *output, struct span text);
bool output_flush(struct failure *failure);
bool output_end_line(struct output *output, struct failure *failure);

void output_mention_full_context(size_t context);

#endif
