/* The input is a trace of either kind. `seeds.py FOLDER` writes a corpus to start from. */
#include <stdint.h>

#include "tests/reader/every_command.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct bytes none = {"", 0};
    run_every_command((struct bytes){data, size}, none, none);
    return 0;
}
