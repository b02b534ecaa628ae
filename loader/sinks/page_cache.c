#include "loader/sinks/page_cache.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define STEP (8 << 20)

/* One at a time: a step that is skipped is made up for by the next. */
static struct {
    atomic_flag taken;
    int fd;
    off_t end;
} job = {.taken = ATOMIC_FLAG_INIT};

static void end_job(void)
{
    if (job.fd >= 0)
        close(job.fd);
    atomic_flag_clear(&job.taken);
}

/* Starts to write the dirty pages, which blocks on a slow disk, and drops the clean ones. */
static void *run_job(void *unused)
{
    posix_fadvise(job.fd, 0, job.end, POSIX_FADV_DONTNEED);
    end_job();
    return unused;
}

void wt_page_cache_shed(int fd, off_t before, off_t now)
{
    if (before / STEP == now / STEP || atomic_flag_test_and_set(&job.taken))
        return;
    pthread_t thread;
    job.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    job.end = now / STEP * STEP;
    if (job.fd < 0 || pthread_create(&thread, NULL, run_job, NULL))
        end_job();
    else
        pthread_detach(thread);
}
