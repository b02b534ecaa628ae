/* The input is a target's binary and then, after SEPARATOR, its debug file. Frames are named as for
 * a target whose root is a folder with only that file in it, under the name that the seeds use. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "loader/stacks/module.h"

#define SEPARATOR "<debug file>"
#define BASE 0x10000000

static char folder[] = "/tmp/wtrace-fuzz-XXXXXX";
static struct wt_file_view *view;

static void remove_folder(void)
{
    unlinkat(view->root, "names", 0);
    rmdir(folder);
}

static int fill(int fd, const uint8_t *bytes, size_t size)
{
    if (write(fd, bytes, size) != (ssize_t)size)
        abort();
    return fd;
}

static void set_up(void)
{
    elf_version(EV_CURRENT);
    view = wt_file_view_of(getpid());
    close(view->root);
    view->root = open(mkdtemp(folder), O_PATH);
    atexit(remove_folder);
}

static void name_frames(struct wt_module *module)
{
    struct wt_ctx_frame frames[WT_MAX_INLINED];
    uint64_t step = (module->end - module->start) / 256 + 1;
    for (uint64_t i = 0; i < 256; i++) {
        size_t count = wt_module_frames(module, module->start + i * step, frames);
        if (!count || count > WT_MAX_INLINED)
            abort();
        if (!(i % 16))
            wt_module_spins_at(module, module->start + i * step);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!view)
        set_up();
    const uint8_t *end = data + size, *cut = memmem(data, size, SEPARATOR, strlen(SEPARATOR));
    const uint8_t *debug = cut ? cut + strlen(SEPARATOR) : end;
    unlinkat(view->root, "names", 0);
    close(
        fill(openat(view->root, "names", O_WRONLY | O_CREAT, 0600), debug, (size_t)(end - debug)));
    int fd = fill(memfd_create("program", 0), data, (size_t)((cut ? cut : end) - data));

    Dwfl *dwfl = wt_modules_begin();
    struct wt_module *module = wt_module_new(dwfl, fd, "/program", 1, BASE, view);
    dwfl_report_end(dwfl, NULL, NULL);
    if (module)
        name_frames(module);
    dwfl_end(dwfl);
    g_clear_pointer(&module, wt_module_free);
    return 0;
}
