#include "engine/serve/prompts.h"

#include <errno.h>
#include <string.h>

#include "engine/model/tokenize.h"
#include "engine/serve/stop.h"
#include <poll.h>

#define MAX_LINE ((size_t)128 << 10)
#define MAX_COPY ((size_t)16 << 20) /* a pipe cannot be read twice, so repeats come from memory */

bool prompts_open(struct prompts *prompts, struct failure *failure)
{
    if (!prompts->path)
        return true;
    prompts->input = strcmp(prompts->path, "-") != 0 ? fopen(prompts->path, "re") : stdin;
    if (!prompts->input)
        return FAIL(failure, "cannot open %s: %s", prompts->path, strerror(errno));
    prompts->buffer = arena_alloc(&prompts->arena, MAX_LINE, 1);
    prompts->copy = arena_alloc(&prompts->arena, prompts->rounds == 1 ? 0 : MAX_COPY, 1);
    return arena_check(&prompts->arena, "the prompts", failure);
}

void prompts_close(struct prompts *prompts)
{
    if (prompts->input && prompts->input != stdin)
        fclose(prompts->input);
    arena_free(&prompts->arena);
}

static enum next_prompt read_line(struct prompts *prompts, struct span *line,
                                  struct failure *failure)
{
    size_t size = 0;
    int c;
    prompts->line++;
    while ((c = getc(prompts->input)) != EOF && c != '\n') {
        if (size == MAX_LINE) {
            failure_set(failure, "line %zu of %s is over the limit of %zu KiB", prompts->line,
                        prompts->path, MAX_LINE >> 10);
            return PROMPT_FAILED;
        }
        prompts->buffer[size++] = (char)c;
    }
    if (ferror(prompts->input) && !stop_requested()) {
        failure_set(failure, "cannot read %s: %s", prompts->path, strerror(errno));
        return PROMPT_FAILED;
    }
    *line = (struct span){prompts->buffer, size};
    return stop_requested() || (c == EOF && !size) ? PROMPT_END : PROMPT_READY;
}

static bool keep(struct prompts *prompts, struct span line, struct failure *failure)
{
    if (line.size >= MAX_COPY - prompts->copied)
        return FAIL(failure, "%s is over the limit of %zu MiB for --repeat", prompts->path,
                    MAX_COPY >> 20);
    memcpy(prompts->copy + prompts->copied, line.at, line.size);
    prompts->copied += line.size;
    prompts->copy[prompts->copied++] = '\n';
    return true;
}

static enum next_prompt next_in_round(struct prompts *prompts, struct span *text,
                                      struct failure *failure)
{
    if (prompts->text) {
        *text = (struct span){prompts->text, strlen(prompts->text)};
        return prompts->line++ ? PROMPT_END : PROMPT_READY;
    }
    if (prompts->round) {
        if (prompts->replayed == prompts->copied)
            return PROMPT_END;
        text->at = prompts->copy + prompts->replayed;
        text->size = (size_t)((const char *)rawmemchr(text->at, '\n') - text->at);
        prompts->replayed += text->size + 1;
        prompts->line++;
        return PROMPT_READY;
    }
    const enum next_prompt next = read_line(prompts, text, failure);
    if (next != PROMPT_READY)
        return next;
    text->size -= text->size && text->at[text->size - 1] == '\r';
    return prompts->rounds == 1 || keep(prompts, *text, failure) ? PROMPT_READY : PROMPT_FAILED;
}

enum next_prompt prompts_next(struct prompts *prompts, struct span *text, struct failure *failure)
{
    const enum next_prompt next = next_in_round(prompts, text, failure);
    if (next != PROMPT_END || stop_requested() || ++prompts->round == prompts->rounds)
        return next;
    prompts->line = prompts->replayed = 0;
    return next_in_round(prompts, text, failure);
}

static bool tokenize_prompt(const struct model *model, struct span text, uint32_t *tokens,
                            size_t *count, struct failure *failure)
{
    if (!tokenize(&model->vocab, text, tokens, model->shape.context, count, failure))
        return false;
    if (*count > model->shape.context)
        return FAIL(failure, "it has %zu tokens, and the model's context is %zu", *count,
                    model->shape.context);
    return *count || FAIL(failure, "it is empty, and the model adds no first token");
}

enum next_prompt prompts_next_tokens(struct prompts *prompts, const struct model *model,
                                     uint32_t *tokens, size_t *count, struct failure *failure)
{
    struct span text;
    const enum next_prompt next = prompts_next(prompts, &text, failure);
    if (next != PROMPT_READY || tokenize_prompt(model, text, tokens, count, failure))
        return next;
    failure_set(failure, "cannot use prompt %zu: %s", prompts->line, failure->text);
    return PROMPT_FAILED;
}

bool prompts_are_waiting(const struct prompts *prompts)
{
    return !prompts->input || prompts->round ||
           poll(&(struct pollfd){fileno(prompts->input), POLLIN, 0}, 1, 0) > 0;
}
