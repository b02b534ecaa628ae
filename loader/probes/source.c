#include "loader/probes/source.h"

#include <errno.h>
#include <string.h>

int wt_attach_uprobe(const struct wt_attachment *attachment, const struct bpf_program *program,
                     size_t offset, uint16_t detail)
{
    LIBBPF_OPTS(bpf_uprobe_opts, options, .bpf_cookie = (uint32_t)detail << 16 | attachment->cookie,
                .retprobe = !strcmp(bpf_program__section_name(program), "uretprobe"));
    if (!offset)
        return -ENOEXEC;
    return wt_links_add(attachment->links,
                        bpf_program__attach_uprobe_opts(program, attachment->thread,
                                                        attachment->path, offset, &options));
}
