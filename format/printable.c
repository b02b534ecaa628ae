#include "format/printable.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static locale_t utf8;

static void load_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static int is_shown(wchar_t c)
{
    int turns_direction = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return iswprint((wint_t)c) && !turns_direction;
}

char *wt_printable(char *out, size_t size, const char *text, size_t length)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8);
    locale_t before = uselocale(utf8);
    size_t used = 0;
    for (size_t left = strnlen(text, length); left;) {
        wchar_t c = 0;
        size_t bytes = mbrtowc(&c, text, left, &(mbstate_t){0});
        int shown = bytes <= left && is_shown(c);
        if (used + (shown ? bytes : 4) >= size)
            break;
        if (shown) {
            memcpy(out + used, text, bytes);
            used += bytes;
        } else {
            bytes = 1;
            used += (size_t)sprintf(out + used, "\\x%02x", (unsigned char)*text);
        }
        text += bytes;
        left -= bytes;
    }
    out[used] = '\0';
    uselocale(before);
    return out;
}
