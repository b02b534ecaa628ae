/* The model file. Any thread may read it; the first failed read is kept for file_check(). */
#ifndef ENGINE_FILE_H
#define ENGINE_FILE_H

#include <stdatomic.h>

#include "engine/base/failure.h"
#include "engine/model/weights.h"

/* The most that is read at once, which is also the size of the longest row. */
#define CHUNK_BYTES (MAX_COLUMNS * sizeof(float))

struct file {
    const char *path; /* borrowed */
    int descriptor;
    size_t size;
    const uint8_t *map; /* between file_map() and file_unmap() */
    atomic_uint_fast64_t bytes_read;
    atomic_int error;
};

bool file_open(struct file *file, const char *path, struct failure *failure);
void file_close(struct file *file);
bool file_map(struct file *file, struct failure *failure);
void file_unmap(struct file *file);

/* If the matrix is not in memory, reads it into `buffer` and points it there. */
void file_fetch(struct file *file, struct matrix *matrix, uint8_t *buffer);
bool file_check(const struct file *file, struct failure *failure);

/* The bytes read since the last call. */
uint64_t file_take_bytes(struct file *file);

#endif
