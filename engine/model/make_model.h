/* Writes a mixture-of-experts GGUF of seeded random weights. Its text is nonsense, but the work of
 * making it is that of a trained model of its shape. */
#ifndef ENGINE_MAKE_MODEL_H
#define ENGINE_MAKE_MODEL_H

#include "engine/model/model.h"

#define MAX_SIZE_MIB 65536

struct recipe {
    const char *path;
    const struct weight_format *format;
    size_t size_mib, seed, experts, used;
};

bool make_model(const struct recipe *recipe, struct failure *failure);

#endif
