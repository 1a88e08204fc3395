#include "display/live/screen.h"

#include "display/live/live.h"

#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <term.h>
#include <unistd.h>

/* term.h names each capability with a macro. */
#undef columns

#define ESCAPE_DELAY_MS 20
#define DEFAULT (-1)

typedef struct Paint {
    short rich[2]; /* text and background, of 256 colours */
    short basic[2];
    attr_t coloured;
    attr_t plain;
} Paint;

/* Heat is blue, so that red and yellow always mean trouble. The tints read on light and dark backgrounds. */
static const Paint paints[INK_COUNT] = {
    [INK_PLAIN] = {{DEFAULT, DEFAULT}, {DEFAULT, DEFAULT}, A_NORMAL, A_NORMAL},
    [INK_FAINT] = {{244, DEFAULT}, {DEFAULT, DEFAULT}, A_NORMAL, A_NORMAL},
    [INK_STRONG] = {{DEFAULT, DEFAULT}, {DEFAULT, DEFAULT}, A_BOLD, A_BOLD},
    [INK_ACCENT] = {{38, DEFAULT}, {COLOR_CYAN, DEFAULT}, A_BOLD, A_BOLD},
    [INK_GOOD] = {{35, DEFAULT}, {COLOR_GREEN, DEFAULT}, A_NORMAL, A_NORMAL},
    [INK_WARN] = {{172, DEFAULT}, {COLOR_YELLOW, DEFAULT}, A_BOLD, A_BOLD},
    [INK_FAIL] = {{203, DEFAULT}, {COLOR_RED, DEFAULT}, A_BOLD, A_BOLD},
    [INK_ON_GOOD] = {{231, 28}, {COLOR_BLACK, COLOR_GREEN}, A_NORMAL, A_BOLD},
    [INK_ON_WARN] = {{16, 220}, {COLOR_BLACK, COLOR_YELLOW}, A_NORMAL, A_REVERSE},
    [INK_ON_FAIL] = {{231, 160}, {COLOR_WHITE, COLOR_RED}, A_BOLD, A_REVERSE | A_BOLD},
    [INK_BAR] = {{252, 237}, {COLOR_WHITE, COLOR_BLUE}, A_NORMAL, A_NORMAL},
    [INK_BAR_KEY] = {{81, 237}, {COLOR_WHITE, COLOR_BLUE}, A_BOLD, A_REVERSE},
    [INK_CHOSEN] = {{16, 74}, {COLOR_BLACK, COLOR_CYAN}, A_NORMAL, A_REVERSE},
    [INK_HEAT] = {{250, 234}, {COLOR_CYAN, DEFAULT}, A_NORMAL, A_NORMAL},
    {{251, 236}, {COLOR_CYAN, DEFAULT}, A_NORMAL, A_NORMAL},
    {{252, 17}, {COLOR_CYAN, DEFAULT}, A_NORMAL, A_NORMAL},
    {{253, 18}, {COLOR_WHITE, COLOR_BLUE}, A_NORMAL, A_NORMAL},
    {{254, 23}, {COLOR_WHITE, COLOR_BLUE}, A_NORMAL, A_NORMAL},
    {{255, 24}, {COLOR_WHITE, COLOR_BLUE}, A_NORMAL, A_NORMAL},
    {{231, 25}, {COLOR_WHITE, COLOR_BLUE}, A_NORMAL, A_NORMAL},
    {{231, 31}, {COLOR_BLACK, COLOR_CYAN}, A_NORMAL, A_NORMAL},
};

static SCREEN *terminal;
static bool coloured;
static bool ascii;

static void choose_colours()
{
    coloured = start_color() == OK && use_default_colors() == OK && COLORS >= 8 && COLOR_PAIRS > INK_COUNT;
    for (int ink = 0; coloured && ink < INK_COUNT; ink++) {
        const short *pair = COLORS == 256 ? paints[ink].rich : paints[ink].basic;
        init_pair((short)(ink + 1), pair[0], pair[1]);
    }
}

/* Asked beforehand, because newterm takes a terminal that cannot move its cursor. */
static bool can_be_drawn_on()
{
    int status;
    if (setupterm(nullptr, STDOUT_FILENO, &status) != OK)
        return false;
    bool addressable = tigetstr("cup");
    del_curterm(cur_term);
    return addressable;
}

bool screen_open(const ViewOptions *view, Error *error)
{
    /* Only the character set: a locale's decimal commas would break the reports. */
    ascii = !view->unicode || !setlocale(LC_CTYPE, "");
    terminal = can_be_drawn_on() ? newterm(nullptr, stdout, stdin) : nullptr;
    if (!terminal) {
        const char *type = getenv("TERM");
        screen_close();
        return error_set(error, "cannot draw on a terminal of type '%s'; try TERM=xterm", type ? type : "");
    }
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    if (view->colour && has_colors())
        choose_colours();
    return true;
}

void screen_close()
{
    if (terminal) {
        endwin();
        delscreen(terminal);
    }
    terminal = nullptr;
    setlocale(LC_CTYPE, "C");
}

Grid screen_grid()
{
    return grid_make(COLS, LINES, ascii);
}

void screen_show(const Grid *grid)
{
    for (int y = 0; y < grid->rows; y++)
        for (int x = 0; x < grid->columns; x++) {
            const Glyph *glyph = grid_at(grid, x, y);
            cchar_t character;
            if (glyph->character == 0)
                continue;
            setcchar(&character, (wchar_t[]){glyph->character, 0},
                     coloured ? paints[glyph->ink].coloured : paints[glyph->ink].plain,
                     (short)(coloured && glyph->ink != INK_PLAIN ? glyph->ink + 1 : 0), nullptr);
            mvadd_wch(y, x, &character);
        }
    refresh();
}

int screen_key(int wait_ms)
{
    static const int keys[][2] = {{ERR, SCREEN_NO_KEY},       {KEY_RESIZE, SCREEN_RESIZED},
                                  {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},
                                  {KEY_LEFT, PRESS_LEFT},     {KEY_RIGHT, PRESS_RIGHT},
                                  {KEY_BTAB, PRESS_BACK_TAB}, {KEY_ENTER, '\n'}};
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    int key = getch();
    if (key == ERR && poll(&input, 1, wait_ms) != 0)
        key = getch();
    if (key == ERR && input.revents & (POLLHUP | POLLERR | POLLNVAL))
        return SCREEN_GONE;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (key == keys[i][0])
            return keys[i][1];
    return key;
}
