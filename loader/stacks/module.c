#include "loader/stacks/module.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "loader/probes/go.h"
#include "loader/probes/names.h"
#include "loader/stacks/debug_file.h"
#include "loader/stacks/elf_limits.h"
#include "loader/stacks/spin.h"

#define MOST_RANGES (1 << 22)
#define MOST_NAME_BYTES (64 << 20) /* of a Windows binary, whose symbols may all share one */
#define LONGEST_SYMBOL 4096

/* A function, or a unit of compilation. */
struct range {
    uint64_t start, end;
    const char *name;
    Dwarf_Off unit;
};

static enum wt_code_kind kind_of(const char *name)
{
    static const struct {
        const char *prefix;
        enum wt_code_kind kind;
    } known[] = {
        {"[vdso]", WT_CODE_SYSTEM},
        {"libc.so", WT_CODE_SYSTEM},
        {"libpthread.so", WT_CODE_SYSTEM},
        {"libomp.", WT_CODE_OPENMP},
        {"libomp-", WT_CODE_OPENMP},
        {"libiomp5", WT_CODE_OPENMP},
        {"libgomp", WT_CODE_OPENMP},
        {"libLLVM", WT_CODE_COMPILER},
        {"libnvidia-gpucomp", WT_CODE_COMPILER},
        {"libnvidia-glvkspirv", WT_CODE_COMPILER},
        {"libshaderc", WT_CODE_COMPILER},
        {"libcuda.so", WT_CODE_GPU_DRIVER},
        {"libamdhip64.so", WT_CODE_GPU_DRIVER},
        {"libhsa-runtime64.so", WT_CODE_GPU_DRIVER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_has_prefix(name, known[i].prefix))
            return known[i].kind;
    return WT_CODE_OTHER;
}

static const char *name_of(const struct wt_module *module)
{
    const char *slash = strrchr(module->path, '/');
    return slash ? slash + 1 : module->path;
}

Dwfl *wt_modules_begin(void)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = wt_find_debug_file};
    return dwfl_begin(&callbacks);
}

static bool is_fit_for_libdw(int fd)
{
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    bool is_fit =
        wt_elf_is_within_limits(elf) && gelf_getehdr(elf, &header) && header.e_type != ET_REL;
    elf_end(elf);
    return is_fit;
}

struct wt_module *wt_module_new(Dwfl *all, int fd, const char *path, uint64_t ino, uint64_t base,
                                struct wt_file_view *view)
{
    Dwfl_Module *dwfl =
        is_fit_for_libdw(fd) ? dwfl_report_elf(all, path, path, fd, base, false) : NULL;
    if (!dwfl) {
        close(fd);
        return NULL;
    }
    struct wt_module *module = g_new(struct wt_module, 1);
    void **data;
    *module = (struct wt_module){.ino = ino,
                                 .base = base,
                                 .dwfl = dwfl,
                                 .path = g_strdup(path),
                                 .view = wt_file_view_hold(view)};
    module->kind = kind_of(name_of(module));
    dwfl_module_info(dwfl, &data, &module->start, &module->end, NULL, NULL, NULL, NULL);
    return *data = module;
}

struct wt_module *wt_module_new_pe(int fd, const char *path, uint64_t ino, uint64_t base)
{
    GMappedFile *file = g_mapped_file_new_from_fd(fd, FALSE, NULL);
    struct wt_pe pe = file ? wt_pe_open((const uint8_t *)g_mapped_file_get_contents(file),
                                        g_mapped_file_get_length(file))
                           : (struct wt_pe){0};
    if (!pe.image_size) {
        g_clear_pointer(&file, g_mapped_file_unref);
        return NULL;
    }
    struct wt_module module = {.start = base,
                               .end = base + pe.image_size,
                               .ino = ino,
                               .base = base,
                               .file = file,
                               .pe = pe,
                               .names = g_string_chunk_new(4096),
                               .path = g_strdup(path)};
    return g_memdup2(&module, sizeof module);
}

void wt_module_free(void *freed)
{
    struct wt_module *module = freed;
    wt_array_free(&module->functions);
    wt_array_free(&module->units);
    g_clear_pointer(&module->file, g_mapped_file_unref);
    g_clear_pointer(&module->names, g_string_chunk_free);
    g_clear_pointer(&module->view, wt_file_view_release);
    dwarf_end(module->shared_dwarf);
    g_free(module->debug_path);
    g_free(module->path);
    g_free(module);
}

static int underscores(const char *name)
{
    int count = 0;
    while (count < 8 && name[count] == '_')
        count++;
    return count;
}

/* Of aliases, the one with the fewest leading underscores comes last, and so is found. */
static int by_start(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return a->start != b->start || !a->name ? WT_ORDER(a->start, b->start)
                                            : WT_ORDER(underscores(b->name), underscores(a->name));
}

static const struct range *range_at(const GArray *ranges, uint64_t address)
{
    size_t low = 0, high = wt_count(ranges);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (WT_AT(ranges, struct range, middle).start > address)
            high = middle;
        else
            low = middle + 1;
    }
    const struct range *range = low ? &WT_AT(ranges, struct range, low - 1) : NULL;
    return range && address < range->end ? range : NULL;
}

/* libdw's own look-ups go through every symbol, and need a table that clang does not write. */
static void index_functions(struct wt_module *module)
{
    GElf_Addr bias;
    Elf *elf = dwfl_module_getelf(module->dwfl, &bias);
    int count = wt_mini_debug_is_within_limits(elf) ? dwfl_module_getsymtab(module->dwfl) : 0;
    count = MIN(count, MOST_RANGES);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(module->dwfl, i, &symbol, &address, NULL, NULL, NULL);
        if (name && *name && symbol.st_size && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            WT_ADD(&module->functions, struct range) =
                (struct range){address, address + symbol.st_size, name, 0};
    }
    struct wt_go_table go = wt_go_table_of(elf);
    struct wt_go_function function;
    for (uint64_t i = 0; i < go.count; i++)
        if (wt_go_function_at(&go, i, &function))
            WT_ADD(&module->functions, struct range) = (struct range){
                function.address + bias, function.address + function.size + bias, function.name, 0};
    wt_array_sort(module->functions, by_start);
}

static void add_pe_function(const char *name, uint32_t address, void *context)
{
    struct wt_module *module = context;
    module->name_bytes += strlen(name) + 1;
    if (module->name_bytes > MOST_NAME_BYTES)
        return;
    WT_ADD(&module->functions, struct range) = (struct range){
        module->start + address, module->end, g_string_chunk_insert(module->names, name), 0};
}

static void index_units(struct wt_module *module)
{
    Dwarf_Addr bias, base, start, end;
    Dwarf *dwarf = wt_open_dwarf(module, &bias);
    if (!dwarf)
        return;
    size_t header;
    Dwarf_Die unit;
    for (Dwarf_Off at = 0, next; !dwarf_nextcu(dwarf, at, &next, &header, NULL, NULL, NULL) &&
                                 dwarf_offdie(dwarf, at + header, &unit);
         at = next)
        for (ptrdiff_t i = 0; wt_count(module->units) < MOST_RANGES &&
                              (i = dwarf_ranges(&unit, i, &base, &start, &end)) > 0;)
            if (start)
                WT_ADD(&module->units, struct range) =
                    (struct range){start + bias, end + bias, NULL, at + header};
    wt_array_sort(module->units, by_start);
}

/* Without its parameters, its version, or the suffix of a copy that the compiler made. */
static void set_function(struct wt_ctx_frame *frame, const char *symbol)
{
    static const char *const suffixes[] = {"@",           ".cold",      ".part.", ".isra.",
                                           ".constprop.", ".lto_priv.", ".llvm.", "._omp_fn."};
    char *plain = g_strndup(symbol, LONGEST_SYMBOL), *cut;
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (*plain && (cut = strstr(plain + 1, suffixes[i])))
            *cut = '\0';
    char *demangled = wt_demangle(plain);
    g_strlcpy(frame->function, demangled, 161);
    g_free(demangled);
    g_free(plain);
}

static void set_source(struct wt_ctx_frame *frame, const char *path, uint64_t line)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    g_strlcpy(frame->file, !path || !line ? "" : slash ? slash + 1 : path, sizeof frame->file);
    frame->line = (uint32_t)line;
}

static const char *name_in(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *mangled =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return mangled ? mangled : dwarf_diename(function);
}

static uint64_t number_in(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

/* frames[0] is the function with the symbol. Puts those that were inlined before it; of many, the
 * outermost, which are the program's own rather than a header's. */
static size_t add_source(struct wt_module *module, uint64_t address, struct wt_ctx_frame *frames)
{
    const struct range *range = range_at(module->units, address);
    Dwarf_Addr bias;
    Dwarf_Die unit, *scopes = NULL, *nested = NULL;
    Dwarf_Files *files;
    if (!range || !dwarf_offdie(dwfl_module_getdwarf(module->dwfl, &bias), range->unit, &unit) ||
        dwarf_getsrcfiles(&unit, &files, NULL))
        return 1;
    int depth = dwarf_getscopes(&unit, address - bias, &scopes) > 0
                    ? dwarf_getscopes_die(scopes, &nested)
                    : 0,
        line = 0;
    Dwarf_Line *row = dwarf_getsrc_die(&unit, address - bias);
    dwarf_lineno(row, &line);
    struct wt_ctx_frame outer = frames[0];
    set_source(&frames[0], dwarf_linesrc(row, NULL, NULL), (uint64_t)line);
    size_t count = 1;
    for (int i = 0; i < depth; i++) {
        if (dwarf_tag(&nested[i]) != DW_TAG_inlined_subroutine || !name_in(&nested[i]))
            continue;
        set_function(&frames[count - 1], name_in(&nested[i]));
        if (count == WT_MAX_INLINED)
            memmove(frames, frames + 1, --count * sizeof *frames);
        frames[count] = outer;
        set_source(&frames[count++],
                   dwarf_filesrc(files, number_in(&nested[i], DW_AT_call_file), NULL, NULL),
                   number_in(&nested[i], DW_AT_call_line));
    }
    free(scopes);
    free(nested);
    return count;
}

size_t wt_module_frames(struct wt_module *module, uint64_t address,
                        struct wt_ctx_frame frames[static WT_MAX_INLINED])
{
    if (!module->is_indexed && module->dwfl) {
        index_functions(module);
        index_units(module);
    } else if (!module->is_indexed) {
        wt_pe_each_function(&module->pe, add_pe_function, module);
        wt_array_sort(module->functions, by_start);
    }
    module->is_indexed = true;
    const struct range *function = range_at(module->functions, address);
    /* A Windows symbol has no size, so the one before may be another function's. */
    if (function && !module->dwfl &&
        function->start <
            module->start + wt_pe_function_start(&module->pe, (uint32_t)(address - module->start)))
        function = NULL;
    frames[0] = (struct wt_ctx_frame){0};
    g_strlcpy(frames[0].module, name_of(module), sizeof frames[0].module);
    if (function)
        set_function(&frames[0], function->name);
    else
        snprintf(frames[0].function, sizeof frames[0].function, "0x%" PRIx64,
                 address - module->start);
    return add_source(module, address, frames);
}

bool wt_module_spins_at(const struct wt_module *module, uint64_t address)
{
    if (module->kind == WT_CODE_OPENMP) /* LLVM's loop is long, and calls functions */
        return true;
    GElf_Addr bias = 0;
    GElf_Phdr segment;
    size_t size;
    Elf *elf = module->dwfl ? dwfl_module_getelf(module->dwfl, &bias) : NULL;
    const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &size);
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t at = address - bias - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && at < segment.p_filesz && segment.p_offset < size &&
            segment.p_filesz <= size - segment.p_offset)
            return wt_is_spin_loop(file + segment.p_offset, segment.p_filesz, at);
    }
    return false;
}
