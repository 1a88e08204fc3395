/* A screen's worth of characters, and the pen that draws on it. Nothing here knows curses. */
#pragma once

#include <wchar.h>

#define HEAT_STEPS (INK_COUNT - INK_HEAT)

/* What a character means. The screen chooses the colours that the terminal has. */
typedef enum Ink {
    INK_PLAIN,
    INK_FAINT,
    INK_STRONG,
    INK_ACCENT,
    INK_GOOD,
    INK_WARN,
    INK_FAIL,
    INK_ON_GOOD, /* these three fill the background */
    INK_ON_WARN,
    INK_ON_FAIL,
    INK_BAR,
    INK_BAR_KEY,
    INK_CHOSEN,
    INK_HEAT, /* the coldest of HEAT_STEPS */
    INK_HEAT_2,
    INK_HEAT_3,
    INK_HEAT_4,
    INK_HEAT_5,
    INK_HEAT_6,
    INK_HEAT_7,
    INK_HEAT_8,
    INK_COUNT,
} Ink;

typedef struct Glyph {
    wchar_t character; /* 0 for the right half of a wide one */
    Ink ink;
} Glyph;

typedef struct Grid {
    int columns;
    int rows;
    bool ascii;
    Glyph *glyphs;
} Grid;

typedef struct Rect {
    int x;
    int y;
    int width;
    int height;
} Rect;

/* Draws within `clip`, counting from `x` and `y` on the grid. Whatever falls outside is dropped. */
typedef struct Pen {
    Grid *grid;
    Rect clip;
    int x;
    int y;
} Pen;

/* Blank. Free `glyphs`. */
Grid grid_make(int columns, int rows, bool ascii);
Glyph *grid_at(const Grid *grid, int x, int y);

Pen pen_on(Grid *grid);
Pen pen_within(Pen pen, Rect area);

void pen_put(Pen pen, int x, int y, Ink ink, wchar_t character);
void pen_fill(Pen pen, Rect area, Ink ink, wchar_t character);
void pen_box(Pen pen, Rect area, Ink ink);

/* The columns that text takes once its control characters are spelt out. */
int pen_measure(Pen pen, const char *text);

/* Any text is safe. It is cut to `width` with an ellipsis; returns the columns used. */
[[gnu::format(printf, 6, 7)]]
int pen_text(Pen pen, int x, int y, int width, Ink ink, const char *format, ...);
void pen_centred(Pen pen, int middle, int y, int width, Ink ink, const char *text);

/* Breaks lines between words; returns how many rows it took. */
int pen_wrapped(Pen pen, int x, int y, int width, Ink ink, const char *text);

/* The nearest `scroll` at which a window shows `length` from `start`, and nothing past `total`. */
int scroll_to_show(int scroll, int window, int total, int start, int length);
