#include "loader/stacks/symbols.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "loader/process/mappings.h"
#include "loader/process/target.h"

struct update {
    struct wt_symbols *symbols;
    struct wt_file_view *view;
    bool has_clash; /* other code is now where a known module was */
};

/* The vdso is no file, but ours is the same as the target's. */
static int copy_own_vdso(void)
{
    const Elf64_Ehdr *vdso = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    int fd = vdso ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (fd >= 0 && write(fd, vdso, vdso->e_shoff + vdso->e_shnum * sizeof(Elf64_Shdr)) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

/* The latest first: on arm64 the vdso can lie in the hole between the segments of ld.so. */
struct wt_module *wt_module_at(const struct wt_symbols *symbols, uint64_t address)
{
    for (size_t i = symbols->modules ? symbols->modules->len : 0; i--;) {
        struct wt_module *module = symbols->modules->pdata[i];
        if (address >= module->start && address < module->end)
            return module;
    }
    return NULL;
}

/* Wine maps only the header of a binary whose sections are not aligned, and reads the rest in. */
static bool report_pe(const struct wt_mapping *mapping, struct wt_symbols *symbols)
{
    const char *ending = strrchr(mapping->path, '.');
    if (!ending || (strcasecmp(ending, ".exe") != 0 && strcasecmp(ending, ".dll") != 0))
        return false;
    int fd = mapping->start != mapping->base || wt_module_at(symbols, mapping->start)
                 ? -1
                 : wt_mapping_open(mapping);
    struct wt_module *module =
        fd < 0 ? NULL : wt_module_new_pe(fd, mapping->path, mapping->ino, mapping->base);
    if (module)
        g_ptr_array_add(symbols->modules, module);
    if (fd >= 0)
        close(fd);
    return true;
}

static void report_mapping(const struct wt_mapping *mapping, void *context)
{
    struct update *update = context;
    struct wt_symbols *symbols = update->symbols;
    if (report_pe(mapping, symbols))
        return;
    const struct wt_module *known =
        mapping->executable ? wt_module_at(symbols, mapping->start) : NULL;
    if (known && known->ino && !mapping->ino)
        known = NULL;
    update->has_clash |= known && (known->ino != mapping->ino || known->base != mapping->base);
    int fd = known || !mapping->executable ? -1
             : mapping->ino                ? wt_mapping_open(mapping)
                                           : copy_own_vdso();
    struct wt_module *added = fd < 0 ? NULL
                                     : wt_module_new(symbols->dwfl, fd, mapping->path, mapping->ino,
                                                     mapping->base, update->view);
    if (!added)
        return;
    g_ptr_array_add(symbols->modules, added);
    symbols->has_driver |= added->kind >= WT_CODE_COMPILER;
}

static void begin(struct wt_symbols *symbols)
{
    wt_symbols_free(symbols);
    symbols->dwfl = wt_modules_begin();
    symbols->modules = g_ptr_array_new_with_free_func(wt_module_free);
    symbols->addresses = g_new0(struct wt_address, WT_ADDRESS_SLOTS);
}

static struct update add_modules(struct wt_symbols *symbols, pid_t thread)
{
    struct update update = {symbols, wt_file_view_of(thread), false};
    guint known = symbols->modules->len;
    dwfl_report_begin_add(symbols->dwfl);
    wt_each_mapping(thread, report_mapping, &update);
    dwfl_report_end(symbols->dwfl, NULL, NULL);
    if (symbols->modules->len > known)
        wt_file_view_confirm(update.view, thread);
    g_clear_pointer(&update.view, wt_file_view_release);
    return update;
}

bool wt_symbols_update(struct wt_symbols *symbols)
{
    pid_t thread = wt_live_thread(symbols->pid);
    if (!thread || (symbols->dwfl && !add_modules(symbols, thread).has_clash))
        return false;
    begin(symbols);
    add_modules(symbols, thread);
    return true;
}

void wt_symbols_free(struct wt_symbols *symbols)
{
    if (symbols->dwfl) {
        dwfl_end(symbols->dwfl);
        g_ptr_array_unref(symbols->modules);
        g_free(symbols->addresses);
    }
    *symbols = (struct wt_symbols){.pid = symbols->pid};
}

static struct wt_address *slot_of(struct wt_symbols *symbols, uint64_t address)
{
    struct wt_address *slot = &symbols->addresses[(address ^ address >> 13) % WT_ADDRESS_SLOTS];
    if (slot->address != address)
        *slot = (struct wt_address){.address = address};
    return slot;
}

const uint32_t *wt_frames_at(struct wt_symbols *symbols, struct wt_dictionary *dictionary,
                             uint64_t address)
{
    struct wt_address *slot = slot_of(symbols, address);
    bool is_known = slot->frames[0];
    for (size_t i = 0; i < WT_MAX_INLINED && slot->frames[i]; i++)
        is_known &= wt_dictionary_use(dictionary, slot->frames[i]);
    if (is_known)
        return slot->frames;
    struct wt_ctx_frame frames[WT_MAX_INLINED] = {{.function = "[generated code]"}};
    struct wt_module *module = wt_module_at(symbols, address);
    size_t count = module ? wt_module_frames(module, address, frames) : 1;
    for (size_t i = 0; i < WT_MAX_INLINED; i++)
        slot->frames[i] = i < count ? wt_intern(dictionary, WT_CTX_FRAME, &frames[i]) : 0;
    if (!module) /* a library may yet be found there */
        slot->address = 0;
    return slot->frames;
}

bool wt_spins_at(struct wt_symbols *symbols, uint64_t address)
{
    if (!symbols->dwfl)
        return false;
    struct wt_address *slot = slot_of(symbols, address);
    const struct wt_module *module = slot->spins ? NULL : wt_module_at(symbols, address);
    if (module)
        slot->spins = wt_module_spins_at(module, address) ? 1 : -1;
    return slot->spins > 0;
}
