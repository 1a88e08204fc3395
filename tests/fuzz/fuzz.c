#include "fuzz.h"

#include "display/display.h"
#include "display/live/live.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void fuzz_require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "fuzz: %s\n", what);
        abort();
    }
}

char *fuzz_text(const uint8_t *data, size_t size)
{
    return memcpy(allocate(size + 1, 1), data, size);
}

Phrase fuzz_file(int slot, const void *data, size_t size)
{
    static int descriptors[FUZZ_FILES_MAX];
    if (!descriptors[slot])
        descriptors[slot] = memfd_create("input", MFD_CLOEXEC);
    int fd = descriptors[slot];
    fuzz_require(ftruncate(fd, 0) == 0 && pwrite(fd, data, size, 0) == (ssize_t)size,
                 "cannot save the input");
    Phrase path;
    TEXT_FORMAT(path.text, "/proc/self/fd/%d", fd);
    return path;
}

static void require_loads(const char *text)
{
    Report report;
    Error error = {"what was saved is not JSON"};
    json_t *json = json_loads(text, 0, nullptr);
    fuzz_require(json && report_from_json(json, &report, &error), error.message);
    report_free(&report);
    json_decref(json);
}

static void display_as(const Report *report, ViewOptions view)
{
    char *text = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    display_report(out, report, &view);
    fclose(out);
    fuzz_require(strlen(text) == size, "a zero byte was printed");
    fuzz_require(view.colour || !strpbrk(text, "\a\b\033"), "a control character was printed");
    if (view.format == FORMAT_JSON)
        require_loads(text);
    free(text);
}

static void draw_live(const Report *report)
{
    Live live;
    live_init(&live, report, LIVE_SAVED);
    for (const int *key = (const int[]){PRESS_DOWN, '\t', PRESS_RIGHT, '\n', 'q', 0}; *key; key++) {
        Grid grid = grid_make(100, 30, false);
        live_draw(&live, &grid);
        live_press(&live, *key);
        free(grid.glyphs);
    }
    live_free(&live);
}

void fuzz_display(const Report *report)
{
    if (report->machine.device_count > 0)
        draw_live(report);
    for (int format = 0; format_names[format]; format++)
        display_as(report, (ViewOptions){.format = (Format)format});
    display_as(report, (ViewOptions){.quiet = true});
    display_as(report, (ViewOptions){.terminal = true, .columns = 20, .mean = true});
    display_as(report, (ViewOptions){.terminal = true, .colour = true, .unicode = true, .columns = 120});
}
