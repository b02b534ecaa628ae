/* The tracer scans a target's mappings only when wt_target_refresh() reports a change. At whatever
 * moment of an exec it looks, its last scan must be of the new program. */
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loader/process/mappings.h"
#include "loader/process/target.h"
#include "tests/support/unit.h"

#define EXECS 200

/* They have the same libraries, as two versions of a program do. */
static const char *const programs[] = {PUPPET, PUPPET_V2};

struct search {
    uint64_t ino;
    bool found;
};

static void match(const struct wt_mapping *mapping, void *context)
{
    struct search *search = context;
    search->found |= mapping->executable && mapping->ino == search->ino;
}

static bool look(struct wt_target *target, struct search *search)
{
    bool changed = wt_target_refresh(target);
    if (changed)
        wt_each_mapping(target->thread, match, search);
    return changed;
}

static void await_ready(int puppet)
{
    char line[sizeof "ready\n"] = "";
    assert_int_equal(recv(puppet, line, sizeof line - 1, MSG_WAITALL), sizeof line - 1);
    assert_string_equal(line, "ready\n");
}

static bool follows_into(const char *program, struct wt_target *target, int puppet)
{
    struct stat file;
    assert_int_equal(stat(program, &file), 0);
    struct search search = {.ino = file.st_ino};
    dprintf(puppet, "exec=%s\n", program);
    /* One tick falls on the exec, and the next comes when it is over. */
    while (!look(target, &search) && !poll(&(struct pollfd){puppet, POLLIN, 0}, 1, 0))
        continue;
    await_ready(puppet);
    look(target, &search);
    return search.found;
}

TEST(no_exec_slips_between_two_looks)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (!child) {
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        execl(programs[0], programs[0], NULL);
        _exit(127);
    }
    close(ends[1]);
    await_ready(ends[0]);

    struct wt_target target;
    assert_int_equal(wt_target_open(&target, child), 0);
    int missed = 0;
    for (int i = 1; i <= EXECS; i++)
        missed += !follows_into(programs[i % 2], &target, ends[0]);
    wt_target_close(&target);
    close(ends[0]); /* which ends the puppet */
    waitpid(child, NULL, 0);
    assert_int_equal(missed, 0);
}
