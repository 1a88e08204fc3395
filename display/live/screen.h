/* The terminal, through curses: it shows a grid and reads keys. There is one at a time. */
#pragma once

#include "base/error.h"
#include "display/display.h"
#include "display/live/grid.h"

enum { SCREEN_NO_KEY = -1, SCREEN_RESIZED = -2, SCREEN_GONE = -3 };

/* Catch SIGINT and SIGTERM first, or curses will. Curses itself sees to Ctrl-Z. */
[[nodiscard]] bool screen_open(const ViewOptions *view, Error *error);
void screen_close();

/* Blank, and of the terminal's size. Free its glyphs. */
Grid screen_grid();
void screen_show(const Grid *grid);

/* A key for live_press, or one of the values above. A signal ends the wait. */
int screen_key(int wait_ms);
