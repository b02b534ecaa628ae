/* Built as libcuda.so.1: waits for its "device" as the real one does, by spinning. */
#include <stdint.h>
#include <time.h>

void mock_synchronize(uint64_t us)
{
    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 < (long)us);
}
