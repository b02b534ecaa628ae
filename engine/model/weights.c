#include "engine/model/weights.h"

#include <strings.h>

#define FORMAT(NAME, number, weights, bytes) {#NAME, WEIGHT_##NAME, weights, bytes},

static const struct weight_format formats[] = {WEIGHT_TYPES(FORMAT){0}};

const struct weight_format *weight_format_of(uint32_t number)
{
    for (const struct weight_format *format = formats; format->name; format++)
        if (format->type == number)
            return format;
    return NULL;
}

const struct weight_format *weight_format_named(const char *name)
{
    for (const struct weight_format *format = formats; format->name; format++)
        if (!strcasecmp(format->name, name))
            return format;
    return NULL;
}
