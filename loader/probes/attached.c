#include "loader/probes/attached.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "loader/say.h"

static int explain_load(int error)
{
    struct utsname kernel;
    uname(&kernel);
    if (error == EPERM)
        return wt_fail("the kernel refuses our BPF programs; run it with sudo, on a kernel that "
                       "is not locked down for confidentiality");
    return wt_fail("Linux %s cannot load our BPF programs (%s); they need Linux 6.1 or later "
                   "with CONFIG_BPF_EVENTS, and -v shows the verifier's words",
                   kernel.release, strerror(error));
}

static int attach(const struct wt_find *find, struct wt_attachment *attachment,
                  const struct wt_target *target)
{
    bool again = attachment->thread;
    attachment->thread = target->thread;
    int error = -find->source->attach(attachment);
    /* As a process exits, the thread that we move to may be gone too. */
    if (!error || (again && (error == ESRCH || wt_target_has_exited(target))))
        return 0;
    if (wt_target_has_exited(target))
        return wt_fail("process %d ended before the attach", target->pid);
    if (error == EACCES || error == EPERM)
        return wt_fail("cannot attach to %d: this kernel allows uprobes only with CAP_SYS_ADMIN, "
                       "and on another user's process with CAP_SYS_PTRACE; run it with sudo",
                       target->pid);
    return wt_fail("cannot attach to %d: the probes in %s are damaged or unusable (%s); rebuild "
                   "it, or see libbpf's reason with -v",
                   target->pid, find->path, strerror(error));
}

static int add(struct wt_attached *attached, size_t origin, const struct wt_target *target)
{
    const struct wt_find *find = &attached->survey->finds[origin];
    struct wt_attachment *attachment = &attached->all[origin];
    if (find->source->is_adapter && attached->kinds & find->offer.kinds)
        return 0;
    *attachment = (struct wt_attachment){.programs = attached->programs,
                                         .links = attached->links,
                                         .offer = find->offer,
                                         .origin = (uint32_t)origin};
    snprintf(attachment->path, sizeof attachment->path, "/proc/self/fd/%d", find->fd);
    int error = -find->source->load(attachment);
    return error ? explain_load(error) : attach(find, attachment, target);
}

int wt_attached_update(struct wt_attached *attached, const struct wt_target *target)
{
    const struct wt_survey *survey = attached->survey;
    int result = 0;
    /* A uprobe finds its process through one thread, and falls silent when that thread ends. */
    for (size_t i = 0; i < attached->handled; i++)
        if (attached->all[i].thread && attached->all[i].thread != target->thread)
            result |= attach(&survey->finds[i], &attached->all[i], target);
    for (size_t i = attached->handled; i < survey->count; i++)
        if (!survey->finds[i].source->is_adapter)
            attached->kinds |= survey->finds[i].offer.kinds;
    while (attached->handled < survey->count)
        result |= add(attached, attached->handled++, target);
    return result;
}

void wt_attached_tick(struct wt_attached *attached, bool ending)
{
    for (size_t i = 0; i < attached->handled; i++)
        if (attached->all[i].thread && attached->survey->finds[i].source->tick)
            attached->survey->finds[i].source->tick(&attached->all[i], ending);
}

void wt_attached_unload(struct wt_attached *attached)
{
    for (size_t i = 0; i < attached->handled; i++)
        if (attached->all[i].state)
            attached->survey->finds[i].source->unload(&attached->all[i]);
    attached->handled = 0;
}
