/* SPDX-License-Identifier: MIT OR GPL-2.0
 *
 * Naming what a thread waited on, while it still has that open.
 */
#include "bpf/kernel/thread.h"

#include <bpf/bpf_endian.h>

#define PATH_DEPTH 12
#define NAME_BYTES 128
#define S_IFMT 0170000
#define S_IFSOCK 0140000
#define AF_UNIX 1
#define AF_INET 2
#define AF_INET6 10

struct climb {
    struct wt_file_message *message;
    const struct dentry *dentry;
    const struct mount *mount;
    uint64_t used;
};

static __always_inline bool climb_once(struct climb *climb)
{
    const struct dentry *dentry = climb->dentry, *parent = BPF_CORE_READ(dentry, d_parent);
    const struct mount *mount = climb->mount;
    if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
        climb->dentry = BPF_CORE_READ(mount, mnt_mountpoint);
        climb->mount = BPF_CORE_READ(mount, mnt_parent);
        return climb->mount != mount;
    }
    uint64_t used = climb->used;
    barrier_var(used);
    if (used >= WT_PATH_BYTES)
        return false;
    long length = bpf_probe_read_kernel_str(climb->message->names + used, NAME_BYTES,
                                            BPF_CORE_READ(dentry, d_name.name));
    climb->used += (uint64_t)length & 0xff;
    climb->dentry = parent;
    return length > 0 && parent != dentry;
}

static __always_inline void read_path(struct wt_file_message *message, const struct file *file)
{
    const char *mount =
        (const char *)BPF_CORE_READ(file, f_path.mnt) - bpf_core_field_offset(struct mount, mnt);
    struct climb climb = {message, BPF_CORE_READ(file, f_path.dentry), (const struct mount *)mount,
                          0};
    for (int depth = 0; depth < PATH_DEPTH && climb_once(&climb); depth++)
        continue;
}

/* One end of a Unix socket has the name, if either does. */
static __always_inline void read_unix_name(struct wt_file_message *message,
                                           const struct unix_sock *socket)
{
    const struct unix_sock *peer = (const struct unix_sock *)BPF_CORE_READ(socket, peer);
    const struct unix_address *address = BPF_CORE_READ(peer, addr);
    if (!address)
        address = BPF_CORE_READ(socket, addr);
    uint64_t length = (uint64_t)BPF_CORE_READ(address, len) - sizeof(uint16_t);
    const char *path = (const char *)address + bpf_core_field_offset(struct unix_address, len) +
                       sizeof(int) + sizeof(uint16_t);
    barrier_var(length);
    if (length < NAME_BYTES && !bpf_probe_read_kernel(message->names, (uint32_t)length, path) &&
        !message->names[0])
        message->names[0] = '@';
}

static __always_inline void read_peer(struct wt_file_message *message, const struct file *file,
                                      bool is_the_peers)
{
    const struct socket *socket = BPF_CORE_READ(file, private_data);
    const struct sock_common *common = (const struct sock_common *)BPF_CORE_READ(socket, sk);
    message->family = BPF_CORE_READ(common, skc_family);
    message->port =
        is_the_peers ? bpf_htons(BPF_CORE_READ(common, skc_num)) : BPF_CORE_READ(common, skc_dport);
    if (message->family == AF_UNIX && bpf_core_type_exists(struct unix_sock))
        read_unix_name(message, (const struct unix_sock *)common);
    else if (message->family == AF_INET)
        *(uint32_t *)message->address =
            is_the_peers ? BPF_CORE_READ(common, skc_rcv_saddr) : BPF_CORE_READ(common, skc_daddr);
    else if (message->family == AF_INET6 && bpf_core_field_exists(common->skc_v6_daddr) &&
             is_the_peers)
        bpf_core_read(message->address, sizeof message->address, &common->skc_v6_rcv_saddr);
    else if (message->family == AF_INET6 && bpf_core_field_exists(common->skc_v6_daddr))
        bpf_core_read(message->address, sizeof message->address, &common->skc_v6_daddr);
}

__noinline int wt_send_file(uint32_t kind, uint32_t tid, uint64_t address, uint32_t is_the_peers)
{
    const struct file *file = (const struct file *)address;
    struct wt_capture *capture = the_capture();
    struct wt_file_message *message =
        capture ? reserve_context(capture, (uint16_t)kind, tid, sizeof *message) : NULL;
    if (!capture || !message)
        return 0;
    __builtin_memset(&message->mode, 0, sizeof *message - sizeof message->head);
    message->mode = BPF_CORE_READ(file, f_inode, i_mode);
    if ((message->mode & S_IFMT) == S_IFSOCK)
        read_peer(message, file, is_the_peers);
    else
        read_path(message, file);
    submit(capture, message, sizeof *message);
    return 0;
}
