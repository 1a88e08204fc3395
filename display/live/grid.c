#include "display/live/grid.h"

#include "base/memory.h"
#include "base/text.h"
#include "display/escape.h"

#include <stdlib.h>

#define TEXT_MAX 1536

Grid grid_make(int columns, int rows, bool ascii)
{
    Grid grid = {columns, rows, ascii, allocate((size_t)columns * (size_t)rows, sizeof(Glyph))};
    for (int i = 0; i < columns * rows; i++)
        grid.glyphs[i].character = L' ';
    return grid;
}

Glyph *grid_at(const Grid *grid, int x, int y)
{
    return &grid->glyphs[y * grid->columns + x];
}

Pen pen_on(Grid *grid)
{
    return (Pen){grid, {0, 0, grid->columns, grid->rows}, 0, 0};
}

Pen pen_within(Pen pen, Rect area)
{
    int x = pen.x + area.x;
    int y = pen.y + area.y;
    int left = MAX(x, pen.clip.x);
    int top = MAX(y, pen.clip.y);
    int right = MIN(x + area.width, pen.clip.x + pen.clip.width);
    int bottom = MIN(y + area.height, pen.clip.y + pen.clip.height);
    return (Pen){pen.grid, {left, top, MAX(right - left, 0), MAX(bottom - top, 0)}, x, y};
}

/* What the terminal can show in its place, in one column or two. */
static wchar_t printable(const Grid *grid, wchar_t character)
{
    static const wchar_t drawn[] = L"─━┄│┃╭╮╰╯┬┴├┤┗●○✓✗→←↔↑↓‹›▸▾…·×µ█▁▂▃▄▅▆▇";
    static const char plain[] = "-=.|#+++++++++*o+X><-^v<>>v~.xu#__..:::";
    static_assert(COUNT_OF(drawn) == COUNT_OF(plain), "one for each");
    if (character < 0x7F)
        return character;
    if (!grid->ascii)
        return wcwidth(character) > 0 ? character : L'?';
    const wchar_t *found = wcschr(drawn, character);
    return found ? (wchar_t)(unsigned char)plain[found - drawn] : L'?';
}

static int columns_of(const Grid *grid, wchar_t character)
{
    return character < 0x7F ? 1 : wcwidth(printable(grid, character));
}

/* Half a wide character cannot be shown, so covering either half blanks the other. */
static void overwrite(Grid *grid, int x, int y, Glyph glyph)
{
    Glyph *place = grid_at(grid, x, y);
    if (place->character == 0 && glyph.character != 0)
        place[-1].character = L' ';
    if (x + 1 < grid->columns && place[1].character == 0)
        place[1].character = L' ';
    *place = glyph;
}

void pen_put(Pen pen, int x, int y, Ink ink, wchar_t character)
{
    int width = columns_of(pen.grid, character);
    x += pen.x;
    y += pen.y;
    if (x < pen.clip.x || x + width > pen.clip.x + pen.clip.width || y < pen.clip.y ||
        y >= pen.clip.y + pen.clip.height)
        return;
    overwrite(pen.grid, x, y, (Glyph){printable(pen.grid, character), ink});
    if (width > 1)
        overwrite(pen.grid, x + 1, y, (Glyph){0, ink});
}

void pen_fill(Pen pen, Rect area, Ink ink, wchar_t character)
{
    Rect seen = pen_within(pen, area).clip;
    for (int y = seen.y; y < seen.y + seen.height; y++)
        for (int x = seen.x; x < seen.x + seen.width; x++)
            pen_put(pen, x - pen.x, y - pen.y, ink, character);
}

void pen_box(Pen pen, Rect area, Ink ink)
{
    int right = area.x + area.width - 1;
    int bottom = area.y + area.height - 1;
    pen_fill(pen, (Rect){area.x, area.y, area.width, 1}, ink, L'─');
    pen_fill(pen, (Rect){area.x, bottom, area.width, 1}, ink, L'─');
    pen_fill(pen, (Rect){area.x, area.y, 1, area.height}, ink, L'│');
    pen_fill(pen, (Rect){right, area.y, 1, area.height}, ink, L'│');
    pen_put(pen, area.x, area.y, ink, L'╭');
    pen_put(pen, right, area.y, ink, L'╮');
    pen_put(pen, area.x, bottom, ink, L'╰');
    pen_put(pen, right, bottom, ink, L'╯');
}

/* By hand, since mbrtowc refuses UTF-8 under LANG=C. Returns the count of characters. */
static int decode(const char *text, wchar_t characters[TEXT_MAX])
{
    char *safe = escape_controls(text);
    int count = 0;
    for (const unsigned char *at = (const unsigned char *)safe; *at && count < TEXT_MAX;) {
        int more = *at >= 0xF0 ? 3 : *at >= 0xE0 ? 2 : *at >= 0xC0;
        int code = *at++ & (more ? 0x3F >> more : 0xFF);
        for (; more > 0 && (*at & 0xC0) == 0x80; more--)
            code = code << 6 | (*at++ & 0x3F);
        characters[count++] = (wchar_t)(more || code < ' ' ? '?' : code);
    }
    free(safe);
    return count;
}

static int columns_in(Pen pen, const wchar_t *characters, int count)
{
    int columns = 0;
    for (int i = 0; i < count; i++)
        columns += columns_of(pen.grid, characters[i]);
    return columns;
}

int pen_measure(Pen pen, const char *text)
{
    wchar_t characters[TEXT_MAX];
    return columns_in(pen, characters, decode(text, characters));
}

static int put_line(Pen pen, int x, int y, int width, Ink ink, const wchar_t *characters, int count)
{
    bool cut = columns_in(pen, characters, count) > width;
    int used = 0;
    for (int i = 0; i < count && used + columns_of(pen.grid, characters[i]) <= width - cut; i++) {
        pen_put(pen, x + used, y, ink, characters[i]);
        used += columns_of(pen.grid, characters[i]);
    }
    if (cut && width > 0)
        pen_put(pen, x + used++, y, ink, L'…');
    return used;
}

int pen_text(Pen pen, int x, int y, int width, Ink ink, const char *format, ...)
{
    char text[TEXT_MAX];
    wchar_t characters[TEXT_MAX];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    return put_line(pen, x, y, width, ink, characters, decode(text, characters));
}

void pen_centred(Pen pen, int middle, int y, int width, Ink ink, const char *text)
{
    int columns = pen_measure(pen, text);
    pen_text(pen, middle - MIN(columns, width) / 2, y, width, ink, "%s", text);
}

int pen_wrapped(Pen pen, int x, int y, int width, Ink ink, const char *text)
{
    wchar_t characters[TEXT_MAX];
    int count = decode(text, characters);
    int rows = 0;
    for (int start = 0; start < count; rows++) {
        int end = start + 1;
        for (int used = columns_of(pen.grid, characters[start]); end < count; end++) {
            used += columns_of(pen.grid, characters[end]);
            if (used > width)
                break;
        }
        int space = end;
        while (end < count && space > start && characters[space] != L' ')
            space--;
        end = space > start ? space : end;
        put_line(pen, x, y + rows, width, ink, characters + start, end - start);
        start = end + (end < count && characters[end] == L' ');
    }
    return rows;
}

int scroll_to_show(int scroll, int window, int total, int start, int length)
{
    scroll = MIN(MAX(scroll, start + length - window), start);
    return MAX(MIN(scroll, total - window), 0);
}
