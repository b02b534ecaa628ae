#include "engine/model/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SHRANK = -1
};

bool file_open(struct file *file, const char *path, struct failure *failure)
{
    struct stat status;
    /* O_NONBLOCK: a FIFO is to be refused, not waited for. */
    *file =
        (struct file){.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (file->descriptor < 0 || fstat(file->descriptor, &status))
        return FAIL(failure, "cannot open %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(failure, "cannot load %s: it is not a regular file", path);
    if (!status.st_size)
        return FAIL(failure, "cannot load %s: it is empty", path);
    file->size = (size_t)status.st_size;
    return true;
}

void file_close(struct file *file)
{
    file_unmap(file);
    if (file->path && file->descriptor >= 0)
        close(file->descriptor);
}

bool file_map(struct file *file, struct failure *failure)
{
    void *map = mmap(NULL, file->size, PROT_READ, MAP_SHARED, file->descriptor, 0);
    if (map == MAP_FAILED)
        return FAIL(failure, "cannot map %s: %s", file->path, strerror(errno));
    file->map = map;
    return true;
}

void file_unmap(struct file *file)
{
    if (file->map)
        munmap((void *)file->map, file->size);
    file->map = NULL;
}

void file_fetch(struct file *file, struct matrix *matrix, uint8_t *buffer)
{
    if (matrix->data)
        return;
    matrix->data = buffer;
    const size_t size = matrix_bytes(matrix);
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(file->descriptor, buffer + done, size - done, (off_t)(matrix->offset + done));
        if (got > 0) {
            done += (size_t)got;
            file->bytes_read += (size_t)got;
        } else if (!got || errno != EINTR) {
            file->error = got ? errno : SHRANK;
            memset(buffer + done, 0, size - done);
            return;
        }
    }
}

bool file_check(const struct file *file, struct failure *failure)
{
    const int error = file->error;
    if (error)
        return FAIL(failure, "cannot read %s: %s", file->path,
                    error == SHRANK ? "it was truncated while in use" : strerror(error));
    return true;
}

uint64_t file_take_bytes(struct file *file)
{
    return atomic_exchange(&file->bytes_read, 0);
}
