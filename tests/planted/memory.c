/* The loop waits for the disk, or for memory. Whoever starts it makes the file and sets the limit.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plant.h"

#define MIB ((size_t)1 << 20)
#define PAGE 4096

static int file;
static size_t size, offset;
static volatile char *memory;

static void open_file(void)
{
    file = open(options.path, O_RDWR | O_CREAT, 0600);
    must(file >= 0, options.path);
}

static void sync_for(double ms)
{
    for (double until_ms = elapsed_ms() + ms; elapsed_ms() < until_ms;)
        must(pwrite(file, "saved", 5, 0) == 5 && !fdatasync(file), "a save");
}

static void save(void)
{
    if (is_due())
        suspect(sync_for, options.size_ms);
}

static void map_file(void)
{
    open_file();
    size = (size_t)lseek(file, 0, SEEK_END);
    memory = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    must(memory != MAP_FAILED, "mmap");
}

static void map_file_cold(void)
{
    map_file();
    madvise((void *)memory, size, MADV_RANDOM);
}

static void read_pages(size_t count)
{
    for (; count--; offset = (offset + PAGE) % size)
        (void)memory[offset];
}

static void read_a_little(void)
{
    read_pages(64);
}

static void read_much(void)
{
    read_pages(6 * MIB / PAGE);
}

static void grow(void)
{
    static void *volatile kept;
    kept = memset(malloc(2 * MIB), 1, 2 * MIB);
    (void)kept;
}

static void allocate(void)
{
    size = (size_t)options.size_ms * MIB;
    memory = malloc(size);
}

static void write_pages(void)
{
    for (size_t count = size / 8 / PAGE; count--; offset = (offset + PAGE) % size)
        memory[offset] = 1;
}

/* MAP_POPULATE holds mmap_lock for reading, which keeps out whoever would change a mapping. */
static void populate_for(double ms)
{
    for (double until_ms = elapsed_ms() + ms; elapsed_ms() < until_ms;)
        munmap(mmap(NULL, 192 * MIB, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
               192 * MIB);
}

static void populate(void)
{
    sleep_ms(options.every_ms - options.size_ms);
    suspect(populate_for, options.size_ms);
}

static void start_populating(void)
{
    start_thread(options.name, populate);
}

static void remap(void)
{
    munmap(mmap(NULL, MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), MIB);
}

const struct plant memory_plants[] = {
    {"sync", open_file, save},
    {"cold_cache", map_file_cold, read_a_little},
    {"memory_limit", map_file, read_much},
    {"oom_kill", NULL, grow},
    {"swap", allocate, write_pages},
    {"mmap_lock", start_populating, remap},
    {0},
};
