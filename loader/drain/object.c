#include "loader/drain/object.h"

#include <arpa/inet.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define KNOWN_CALLS 1024

static void name_socket(struct wt_ctx_object *object, const struct wt_file_message *message)
{
    char address[INET6_ADDRSTRLEN];
    if (message->family == AF_UNIX)
        snprintf(object->name, sizeof object->name, "%.128s", message->names);
    else if (message->port && inet_ntop(message->family, message->address, address, sizeof address))
        snprintf(object->name, sizeof object->name,
                 message->family == AF_INET ? "%s:%u" : "[%s]:%u", address, ntohs(message->port));
}

static void name_path(struct wt_ctx_object *object, const struct wt_file_message *message)
{
    GString *path = g_string_new(NULL);
    const char *end = message->names + sizeof message->names - 1;
    for (const char *name = message->names; name < end && *name;
         name += strnlen(name, (size_t)(end - name)) + 1)
        g_string_prepend_c(
            g_string_prepend_len(path, name, (gssize)strnlen(name, (size_t)(end - name))), '/');
    /* Of a long path, the end says more. */
    g_strlcpy(object->name, path->str + path->len - MIN(path->len, sizeof object->name - 1),
              sizeof object->name);
    g_string_free(path, TRUE);
}

struct wt_ctx_object *wt_name_file(const struct wt_file_message *message)
{
    struct wt_ctx_object *object = g_new0(struct wt_ctx_object, 1);
    object->kind = S_ISSOCK(message->mode)   ? WT_OBJECT_SOCKET
                   : S_ISFIFO(message->mode) ? WT_OBJECT_PIPE
                                             : WT_OBJECT_FILE;
    if (object->kind == WT_OBJECT_SOCKET) {
        name_socket(object, message);
    } else if (message->names[0] ==
               '[') { /* the kernel's name for what has no file, as "[eventfd]" */
        object->kind = WT_OBJECT_OTHER;
        snprintf(object->name, sizeof object->name, "%.*s",
                 (int)MIN(strcspn(message->names + 1, "]"), 64), message->names + 1);
    } else {
        name_path(object, message);
    }
    return object;
}

static const char *call_name(int32_t syscall)
{
    static const char *names[KNOWN_CALLS];
    if (syscall < 0 || syscall >= KNOWN_CALLS)
        return "";
    if (!names[syscall]) {
        char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, syscall);
        names[syscall] = g_intern_string(name ? name : "");
        free(name);
    }
    return names[syscall];
}

uint32_t wt_object_id(struct wt_dictionary *dictionary, const struct wt_ctx_object *file,
                      int32_t syscall)
{
    struct wt_ctx_object object = file ? *file : (struct wt_ctx_object){0};
    g_strlcpy(object.call, call_name(syscall), sizeof object.call);
    return file || *object.call ? wt_intern(dictionary, WT_CTX_OBJECT, &object) : 0;
}
