#include "loader/probes/go.h"

#include <string.h>

#include "loader/probes/binary.h"

#define MAGIC 0xfffffff1
#define MOST_FUNCTIONS (1 << 22)
#define LONGEST_NAME 4096
#define TEXT_IN_MODULE 0xb0 /* of runtime.moduledata, which has its own section from Go 1.26 on */

struct header {
    uint32_t magic;
    uint8_t padding[3], pointer_size;
    uint64_t functions, files, text, names_at, units_at, files_at, values_at, functions_at;
};

struct entry {
    uint32_t start, facts_at;
};

static bool copy(void *to, size_t size, const struct wt_go_table *table, uint64_t at)
{
    return at <= table->size && size <= table->size - at && memcpy(to, table->bytes + at, size);
}

struct wt_go_table wt_go_table_from(const uint8_t *bytes, uint64_t size, uint64_t text)
{
    struct wt_go_table table = {.bytes = bytes, .size = size};
    struct header header;
    if (!copy(&header, sizeof header, &table, 0) || header.magic != MAGIC ||
        header.pointer_size != 8 || header.functions > MOST_FUNCTIONS || header.names_at > size ||
        header.functions_at > size ||
        header.functions > (size - header.functions_at) / sizeof(struct entry))
        return table;
    return (struct wt_go_table){bytes,
                                size,
                                header.functions,
                                header.text ? header.text : text,
                                header.names_at,
                                header.functions_at};
}

struct wt_go_table wt_go_table_of(Elf *elf)
{
    struct wt_binary binary = {elf, ""};
    struct wt_section table = wt_binary_section(&binary, ".gopclntab"),
                      module = wt_binary_section(&binary, ".go.module");
    uint64_t text = 0;
    if (!table.size)
        table = wt_binary_section(&binary, ".data.rel.ro.gopclntab");
    if (module.size >= TEXT_IN_MODULE + sizeof text)
        memcpy(&text, module.bytes + TEXT_IN_MODULE, sizeof text);
    struct wt_go_table found = wt_go_table_from(table.bytes, table.size, text);
    return found.text ? found : (struct wt_go_table){0};
}

bool wt_go_function_at(const struct wt_go_table *table, uint64_t index,
                       struct wt_go_function *function)
{
    struct {
        struct entry entry;
        uint32_t end;
    } row;
    uint32_t facts[2]; /* its start again, and its name */
    if (!copy(&row, sizeof row, table, table->functions + index * sizeof row.entry) ||
        !copy(facts, sizeof facts, table, table->functions + row.entry.facts_at) ||
        row.end < row.entry.start)
        return false;
    uint64_t name = table->names + facts[1], left = table->size - name;
    if (name >= table->size ||
        !memchr(table->bytes + name, 0, left < LONGEST_NAME ? left : LONGEST_NAME))
        return false;
    *function = (struct wt_go_function){(const char *)table->bytes + name,
                                        table->text + row.entry.start, row.end - row.entry.start};
    return true;
}
