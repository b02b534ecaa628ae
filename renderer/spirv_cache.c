/* A file is the SPIR-V and then its XXH3 checksum, seeded with the hash in the file's name, so
 * that a whole file under the wrong name is a miss too. */
#include "renderer/spirv_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <xxhash.h>

#include "renderer/error.h"

#define LARGEST_FILE (16 << 20)
#define NAME_ROOM 32 /* for what follows the folder in a path */

static bool make_folders(const char *folder)
{
    char path[PATH_MAX - NAME_ROOM];
    if (snprintf(path, sizeof path, "%s/", folder) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        if (mkdir(path, 0777) && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return access(*folder ? path : folder, X_OK) == 0;
}

bool spirv_cache_open(struct spirv_cache *cache, const char *folder)
{
    cache->folder = folder;
    if (folder && !make_folders(folder))
        return FAIL("cannot use '%s' as the cache folder: %s", folder, strerror(errno));
    return true;
}

void spirv_cache_close(struct spirv_cache *cache)
{
    for (int i = 0; i < SPIRV_CACHE_IN_MEMORY; i++)
        free(cache->entries[i].code.words);
}

static void name_file(char path[PATH_MAX], const char *folder, uint64_t hash, const char *ending)
{
    snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%s", folder, hash, ending);
}

static struct spirv read_file(int fd, uint64_t hash)
{
    struct stat status;
    uint64_t sum;
    if (fstat(fd, &status) || status.st_size <= (off_t)sizeof sum || status.st_size > LARGEST_FILE)
        return (struct spirv){0};
    size_t bytes = (size_t)status.st_size - sizeof sum;
    uint32_t *words = malloc(bytes);
    struct iovec parts[] = {{words, bytes}, {&sum, sizeof sum}};
    if (words && readv(fd, parts, 2) == status.st_size &&
        sum == XXH3_64bits_withSeed(words, bytes, hash))
        return (struct spirv){words, bytes};
    free(words);
    return (struct spirv){0};
}

static struct spirv load(const char *folder, uint64_t hash)
{
    char path[PATH_MAX];
    name_file(path, folder, hash, ".spv");
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* a FIFO must not block us */
    if (fd < 0)
        return (struct spirv){0};
    struct spirv code = read_file(fd, hash);
    close(fd);
    return code;
}

struct spirv spirv_cache_find(const struct spirv_cache *cache, uint64_t hash)
{
    for (int i = 0; i < SPIRV_CACHE_IN_MEMORY; i++) {
        const struct spirv_entry *entry = &cache->entries[i];
        if (entry->hash == hash && entry->code.words)
            return spirv_copy(entry->code.words, entry->code.bytes);
    }
    return cache->folder ? load(cache->folder, hash) : (struct spirv){0};
}

void spirv_cache_remember(struct spirv_cache *cache, uint64_t hash, struct spirv code)
{
    struct spirv_entry *entry = &cache->entries[cache->next++ % SPIRV_CACHE_IN_MEMORY];
    free(entry->code.words);
    *entry = (struct spirv_entry){hash, spirv_copy(code.words, code.bytes)};
}

/* The rename lets several renderers share a folder. Returns an errno value. */
static int replace_file(const char *path, char *temporary, uint64_t hash, struct spirv code)
{
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return errno;
    uint64_t sum = XXH3_64bits_withSeed(code.words, code.bytes, hash);
    struct iovec parts[] = {{code.words, code.bytes}, {&sum, sizeof sum}};
    errno = ENOSPC; /* what a short write means */
    bool whole = writev(fd, parts, 2) == (ssize_t)(code.bytes + sizeof sum);
    int error = whole && rename(temporary, path) == 0 ? 0 : errno;
    close(fd);
    if (error)
        unlink(temporary);
    return error;
}

void spirv_cache_save(struct spirv_cache *cache, uint64_t hash, struct spirv code)
{
    if (!cache->folder)
        return;
    char path[PATH_MAX], temporary[PATH_MAX];
    name_file(path, cache->folder, hash, ".spv");
    name_file(temporary, cache->folder, hash, ".XXXXXX");
    int error = replace_file(path, temporary, hash, code);
    if (error && !atomic_exchange(&cache->warned, true))
        complain("cannot write %s: %s; going on without it", path, strerror(error));
}
