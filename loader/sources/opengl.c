/* The source for OpenGL, through GLX or EGL. */
#include <gelf.h>
#include <string.h>

#include "loader/sources/calls.h"

static const struct {
    const char *name;
    enum wt_call_detail detail;
} timed[] = {{"glCompileShader", WT_CALL_COMPILE},
             {"glLinkProgram", WT_CALL_LINK},
             {"glProgramBinary", WT_CALL_LINK},
             {"glFinish", WT_CALL_FINISH},
             {"glClientWaitSync", WT_CALL_WAIT}};

enum role {
    NONE,
    GLX,
    EGL,
    EXPORTS,
    DISPATCH
};

/* By name, since overlays define the same functions and go on to call these. So does libglvnd's
 * libGL, for the swap. */
static enum role role_of(const char *path)
{
    static const struct {
        const char *name;
        enum role role;
    } libraries[] = {{"libGLX.so", GLX},        {"libEGL.so", EGL},
                     {"libGL.so", EXPORTS},     {"libOpenGL.so", EXPORTS},
                     {"libGLESv2.so", EXPORTS}, {"libGLdispatch.so", DISPATCH}};
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (g_str_has_prefix(basename(path), libraries[i].name))
            return libraries[i].role;
    return NONE;
}

static void examine(const struct wt_binary *binary, const struct wt_options *options,
                    struct wt_probes *probes)
{
    (void)options;
    enum role role = role_of(binary->path);
    if (role)
        *probes = (struct wt_probes){.kinds = WT_KIND_BIT(WT_TRACE_ROWS),
                                     .name = "opengl",
                                     .how = role <= EGL ? "OpenGL's swap" : NULL,
                                     .details = role,
                                     .passive = true};
}

/* GetProcAddress gives a stub in libGLdispatch, which has no symbol. A table there pairs each name
 * with a slot, and on x86-64 the stub is the jump through that slot. */
static size_t dispatch_stub(const struct wt_binary *binary, const char *name)
{
    struct wt_section names = wt_binary_section(binary, ".rodata"),
                      table = wt_binary_section(binary, ".data.rel.ro"),
                      stubs = wt_binary_section(binary, "wtext");
    size_t length = strlen(name) + 1;
    for (size_t at = 0; at + 2 * sizeof(uint64_t) <= table.size; at += sizeof(uint64_t)) {
        uint64_t name_at;
        uint32_t slot;
        memcpy(&name_at, table.bytes + at, sizeof name_at);
        memcpy(&slot, table.bytes + at + sizeof name_at, sizeof slot);
        name_at -= names.address;
        if (name_at >= names.size || length > names.size - name_at ||
            memcmp(names.bytes + name_at, name, length) != 0)
            continue;
        uint8_t jump[7] = {0x41, 0xff, 0xa3}; /* jmp *OFFSET(%r11) */
        memcpy(jump + 3, &(uint32_t){slot * 8}, sizeof slot);
        const uint8_t *stub =
            stubs.size ? memmem(stubs.bytes, stubs.size, jump, sizeof jump) : NULL;
        return stub ? stubs.offset + (size_t)(stub - stubs.bytes) : 0;
    }
    return 0;
}

static int attach(void *state, const struct wt_attachment *attachment)
{
    struct wt_binary binary = wt_binary_open(attachment->fd, attachment->path);
    enum role role = attachment->probes->details;
    int error = role > EGL
                    ? 0
                    : wt_calls_attach(state, attachment,
                                      wt_binary_entry_site(&binary, role == GLX ? "glXSwapBuffers"
                                                                                : "eglSwapBuffers"),
                                      WT_CALL_SWAP);
    for (size_t i = 0; role > EGL && i < G_N_ELEMENTS(timed) && !error; i++) {
        size_t site =
            (role == DISPATCH ? dispatch_stub : wt_binary_entry_site)(&binary, timed[i].name);
        error = site ? wt_calls_attach(state, attachment, site, timed[i].detail) : 0;
    }
    wt_binary_close(&binary);
    return error;
}

static const struct wt_source opengl = {.rank = WT_RANK_ADAPTER,
                                        .examine = examine,
                                        .load = wt_calls_load,
                                        .attach = attach,
                                        .take = wt_calls_take,
                                        .forget = wt_calls_forget,
                                        .unload = wt_calls_unload};
WT_SOURCE(opengl);
