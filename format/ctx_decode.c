#include "format/ctx_decode.h"

#include <string.h>

#include "format/ctx_fields.h"

enum wire_type {
    VARINT = 0,
    FIXED_64 = 1,
    LENGTH_DELIMITED = 2,
    FIXED_32 = 5
};

struct bytes {
    const uint8_t *at, *end;
};

static size_t size_of(struct bytes bytes)
{
    return (size_t)(bytes.end - bytes.at);
}

/* Splits off up to `size` bytes. */
static struct bytes take(struct bytes *from, uint64_t size)
{
    struct bytes taken = {from->at, size < size_of(*from) ? from->at + size : from->end};
    from->at = taken.end;
    return taken;
}

bool wt_ctx_decoder_init(struct wt_ctx_decoder *decoder, uint32_t version)
{
    *decoder = (struct wt_ctx_decoder){.version = version};
    for (size_t i = 0; i < WT_CTX_MAX_FILE_CAUSES; i++)
        decoder->causes[i] =
            version == 1 && i < WT_N_BASIC_STATES ? wt_basic_states[i] : WT_NO_CAUSE;
    return version >= 1 && version <= WT_CTX_VERSION;
}

static uint32_t our_cause(const struct wt_ctx_decoder *decoder, uint64_t number)
{
    return number < WT_CTX_MAX_FILE_CAUSES ? decoder->causes[number] : WT_NO_CAUSE;
}

static uint32_t our_causes(const struct wt_ctx_decoder *decoder, uint64_t set)
{
    uint32_t ours = 0;
    for (size_t i = 0; i < WT_CTX_MAX_FILE_CAUSES; i++)
        if (set >> i & 1 && decoder->causes[i] != WT_NO_CAUSE)
            ours |= 1U << decoder->causes[i];
    return ours;
}

static void set_number(const struct wt_ctx_decoder *decoder, const struct wt_field *field,
                       void *body, uint64_t value)
{
    void *member = (char *)body + field->offset;
    if (field->type == WT_FIELD_CAUSE)
        value = our_cause(decoder, value);
    else if (field->type == WT_FIELD_CAUSE_SET)
        value = our_causes(decoder, value);
    if (field->size == 8)
        *(uint64_t *)member = value;
    else if (field->size == 4)
        *(uint32_t *)member = (uint32_t)value;
    else
        *(uint16_t *)member = (uint16_t)value;
}

static void set_item(const struct wt_ctx_decoder *decoder, const struct wt_field *field, void *body,
                     uint64_t index, uint64_t value)
{
    uint64_t *values = (void *)((char *)body + field->offset);
    if (field->type == WT_FIELD_BY_CAUSE)
        index = our_cause(decoder, index);
    if (index < field->size / sizeof *values)
        values[index] += value;
}

static void set_text(char *text, size_t size, struct bytes from)
{
    struct bytes kept = take(&from, size - 1);
    *(char *)mempcpy(text, kept.at, size_of(kept)) = '\0';
}

static void *begin_record(struct wt_ctx_record *record, uint64_t kind)
{
    record->kind = (enum wt_ctx_kind)kind;
    return memset(&record->id, 0, wt_layouts[kind].cleared);
}

/* ---- Version 1: a 16-bit kind and size, then fields of fixed sizes. A missing tail is zeros. ----
 */

static uint64_t take_fixed(struct bytes *from, size_t size)
{
    uint64_t value = 0;
    struct bytes taken = take(from, size);
    memcpy(&value, taken.at, size_of(taken));
    return value;
}

static void decode_v1_fields(const struct wt_ctx_decoder *decoder, struct bytes from,
                             const struct wt_layout *layout, void *body)
{
    for (size_t i = 0; i < layout->count && layout->fields[i].v1_size; i++) {
        const struct wt_field *field = &layout->fields[i];
        if (field->type == WT_FIELD_TEXT)
            set_text((char *)body + field->offset, field->size, take(&from, field->v1_size));
        else if (field->type < WT_FIELD_TEXT)
            set_number(decoder, field, body, take_fixed(&from, field->v1_size));
        else
            for (size_t item = 0; item < field->v1_size / 8U; item++)
                set_item(decoder, field, body, item, take_fixed(&from, 8));
    }
}

/* A line is "function (module)". */
static void parse_v1_frame(struct wt_ctx_frame *frame, struct bytes line)
{
    set_text(frame->function, sizeof frame->function, line);
    char *open = NULL, *end = frame->function + strlen(frame->function);
    for (char *at = frame->function; (at = strstr(at, " (")); at++)
        open = at;
    if (!open || end[-1] != ')' || end - open <= 3 || (size_t)(end - open) > sizeof frame->module)
        return;
    memcpy(frame->module, open + 2, (size_t)(end - open) - 3);
    *open = '\0';
}

/* Gives the next frame, and returns false; or after the last, gives the stack. */
static bool decode_v1_stack(struct wt_ctx_decoder *decoder, struct bytes from,
                            struct wt_ctx_record *record)
{
    uint32_t id = (uint32_t)take_fixed(&from, 4);
    take(&from, decoder->text_done);
    if (size_of(from) && *from.at && decoder->depth < WT_MAX_STACK_DEPTH) {
        const uint8_t *end = memchr(from.at, '\n', size_of(from));
        struct bytes line = {from.at, end ? end : from.end};
        parse_v1_frame(begin_record(record, WT_CTX_FRAME), line);
        record->id = ++decoder->last_frame_id;
        decoder->text_done += size_of(line) + 1;
        decoder->depth++;
        return false;
    }
    struct wt_ctx_stack *stack = begin_record(record, WT_CTX_STACK);
    stack->id = id;
    for (; stack->depth < decoder->depth; stack->depth++)
        stack->frames[stack->depth] = decoder->last_frame_id - decoder->depth + 1 + stack->depth;
    decoder->text_done = decoder->depth = 0;
    return true;
}

static bool decode_v1(struct wt_ctx_decoder *decoder, struct bytes *from, uint32_t kinds,
                      struct wt_ctx_record *record)
{
    struct bytes rest = *from;
    uint64_t kind = take_fixed(&rest, 2), size = take_fixed(&rest, 2);
    if (size_of(*from) < 4 + size)
        return false;
    struct bytes content = take(&rest, size);
    bool wanted = kind && kind <= WT_CTX_NOTE && kinds >> kind & 1;
    if (wanted && kind != WT_CTX_STACK)
        decode_v1_fields(decoder, content, &wt_layouts[kind], begin_record(record, kind));
    if (!wanted || kind != WT_CTX_STACK || decode_v1_stack(decoder, content, record))
        *from = rest;
    return true;
}

/* ---- Version 2: the wire format of Protocol Buffers. A record is a field of the file. ---- */

static bool take_varint(struct bytes *from, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; from->at < from->end && shift < 64; shift += 7) {
        *value |= (uint64_t)(*from->at & 0x7f) << shift;
        if (*from->at++ < 0x80)
            return true;
    }
    return false;
}

struct tagged {
    uint64_t number, value;
    enum wire_type type;
    struct bytes content;
};

static bool take_tagged(struct bytes *from, struct tagged *tagged)
{
    uint64_t tag;
    if (!take_varint(from, &tag))
        return false;
    tagged->number = tag >> 3;
    tagged->type = (enum wire_type)(tag & 7);
    tagged->value = tagged->type == FIXED_64 ? 8 : 4;
    if (tagged->type != FIXED_64 && tagged->type != FIXED_32 && !take_varint(from, &tagged->value))
        return false;
    uint64_t size = tagged->type == VARINT ? 0 : tagged->value;
    tagged->content = take(from, size);
    return size_of(tagged->content) == size;
}

static void set_list(const struct wt_ctx_decoder *decoder, const struct wt_field *field, void *body,
                     struct bytes from)
{
    uint32_t *cells = (void *)((char *)body + field->offset);
    size_t width = strlen(field->columns), count = 0;
    for (uint64_t value; count < field->size / sizeof *cells && take_varint(&from, &value); count++)
        cells[count] =
            field->columns[count % width] == 'c' ? our_cause(decoder, value) : (uint32_t)value;
    *wt_list_count(body, field) = (uint32_t)(count / width);
}

static void set_field(const struct wt_ctx_decoder *decoder, const struct wt_field *field,
                      void *body, struct tagged tagged)
{
    if (tagged.type != (field->type < WT_FIELD_TEXT ? VARINT : LENGTH_DELIMITED))
        return;
    void *member = (char *)body + field->offset;
    if (field->type == WT_FIELD_END)
        *(uint64_t *)member = ((uint64_t *)member)[-1] + tagged.value;
    else if (field->type < WT_FIELD_TEXT)
        set_number(decoder, field, body, tagged.value);
    else if (field->type == WT_FIELD_TEXT)
        set_text(member, field->size, tagged.content);
    else if (field->type == WT_FIELD_LIST)
        set_list(decoder, field, body, tagged.content);
    else
        for (uint64_t index, value;
             take_varint(&tagged.content, &index) && take_varint(&tagged.content, &value);)
            set_item(decoder, field, body, index, value);
}

static void decode_v2_fields(const struct wt_ctx_decoder *decoder, struct bytes from,
                             const struct wt_layout *layout, void *body)
{
    for (size_t i = 0; i < layout->count; i++) /* the file's cause 0 is left out, like any 0 */
        if (layout->fields[i].type == WT_FIELD_CAUSE)
            set_number(decoder, &layout->fields[i], body, 0);
    for (struct tagged tagged; take_tagged(&from, &tagged);)
        if (tagged.number - 1 < layout->count)
            set_field(decoder, &layout->fields[tagged.number - 1], body, tagged);
}

static bool decode_v2(struct wt_ctx_decoder *decoder, struct bytes *from, uint32_t kinds,
                      struct wt_ctx_record *record)
{
    struct tagged tagged;
    if (!take_tagged(from, &tagged))
        return false;
    uint64_t kind = tagged.number;
    if (tagged.type != LENGTH_DELIMITED || !kind || kind >= WT_CTX_KINDS_END ||
        !((kinds | WT_CTX_BIT(CAUSE)) >> kind & 1))
        return true;
    decode_v2_fields(decoder, tagged.content, &wt_layouts[kind], begin_record(record, kind));
    if (kind != WT_CTX_CAUSE)
        return true;
    if (record->cause.number < WT_CTX_MAX_FILE_CAUSES)
        decoder->causes[record->cause.number] = wt_cause_intern(&record->cause.row);
    record->kind = 0;
    return true;
}

bool wt_ctx_decode(struct wt_ctx_decoder *decoder, const uint8_t **at, size_t size, uint32_t kinds,
                   struct wt_ctx_record *record)
{
    struct bytes from = {*at, *at + (size < WT_CTX_MAX_RECORD ? size : WT_CTX_MAX_RECORD)};
    record->kind = 0;
    if (!(decoder->version == 1 ? decode_v1 : decode_v2)(decoder, &from, kinds, record))
        return false;
    *at = from.at;
    return true;
}
