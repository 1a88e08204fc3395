/* The whole screen: the title, the verdict, as many panes as fit, what is being done, and the keys. */
#include "display/live/chart.h"
#include "display/live/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COLUMNS_MIN 40
#define ROWS_MIN 10
#define SIDE_BY_SIDE_COLUMNS 150
#define DETAIL_COLUMNS_MIN 80
#define LOWER_ROWS_MIN 15
#define GAUGE_COLUMNS 12

static Names pane_names = {"Topology", "Matrix", "Detail"};

void live_init(Live *live, const Report *report, LiveMode mode)
{
    *live = (Live){.report = report, .mode = mode, .selection = selection_of(0, 0)};
    live->focus = mode == LIVE_WATCHING ? PANE_MATRIX : PANE_DIAGRAM;
}

void live_free(Live *live)
{
    traces_free(&live->traces);
    free(live->spots);
}

void live_note_result(Live *live, const Result *result)
{
    if (!result_was_tried(result))
        return;
    if (live_is_current(live, result))
        traces_add(&live->traces, (int)live_metric_of(result), &result->transfer, figure_of(result));
    if (!live->metric_chosen)
        live->metric = live_metric_of(result);
}

static void draw_title(const Scene *scene, Pen pen)
{
    const Live *live = scene->live;
    int width = pen.clip.width;
    pen_fill(pen, (Rect){0, 0, width, 1}, INK_BAR, L' ');
    int x = pen_text(pen, 0, 0, width, INK_BAR, " rocm-bw %s  ",
                     live->mode == LIVE_WATCHING ? scene->report->command : "top");
    for (Pane pane = 0; pane < PANE_COUNT; pane++)
        x += pen_text(pen, x, 0, width - x, pane == live->focus ? INK_CHOSEN : INK_BAR,
                      pane == live->focus ? "[%d %s]" : " %d %s ", pane + 1, pane_names[pane]);
    char setting[128];
    bool has_gpu = machine_count(scene->machine, DEVICE_GPU) > 0;
    if (live->mode == LIVE_IN_CHARGE)
        TEXT_FORMAT(setting, "%s engine · %s ", engine_names[has_gpu ? live->engine : ENGINE_CPU],
                    live->bytes ? text_bytes(live->bytes).text : "auto size");
    else
        TEXT_FORMAT(setting, "%s%s ", live->mode == LIVE_SAVED ? "saved " : "", scene->report->time);
    int columns = pen_measure(pen, setting);
    if (x + columns < width)
        pen_text(pen, width - columns, 0, columns, INK_BAR, "%s", setting);
}

/* The badge, then up to two rows of text. Returns the rows used. */
static int draw_banner(Pen pen, ResultVerdict verdict, const char *badge, const char *text)
{
    int x = badge[0] ? pen_text(pen, 0, 0, 24, verdict_background(verdict), " %s %s ", verdict_mark(verdict),
                                badge)
                     : 0;
    int rows = pen_wrapped(pen, x + 1, 0, pen.clip.width - x - 2, verdict_ink(verdict), text);
    if (rows > pen.clip.height)
        pen_put(pen, pen.clip.width - 1, pen.clip.height - 1, verdict_ink(verdict), L'…');
    return MIN(rows, pen.clip.height);
}

/* A message less what it has in brackets, such as PCI addresses, for which a banner has no room. */
static void shorten(const char *message, char *text, size_t size)
{
    text[0] = '\0';
    for (const char *open, *close; (open = strstr(message, " (")) && (close = strchr(open, ')'));
         message = close + 1)
        text_append(text, size, "%.*s", (int)(open - message), message);
    text_append(text, size, "%s", message);
}

static int draw_verdict(const Scene *scene, Pen pen)
{
    const Report *report = scene->report;
    const Finding *worst = worst_finding(report);
    char text[1024];
    int arrived = 0;
    int passed = 0;
    int failed = 0;
    int troubles = 0;
    for (int i = 0; i < report->result_count; i++) {
        arrived += report->results[i].status == STATUS_OK;
        passed += report->results[i].verdict == VERDICT_PASS;
        failed += result_failed(&report->results[i]);
    }
    for (int i = 0; i < report->finding_count; i++)
        troubles += report->findings[i].severity > SEVERITY_INFO;
    if (worst && (worst->severity == SEVERITY_FAIL || !report->obstacle[0])) {
        Phrase badge;
        TEXT_SET(badge.text, worst->severity == SEVERITY_FAIL ? "FAULT" : "WARNING");
        if (troubles > 1)
            TEXT_APPEND(badge.text, " 1 of %d", troubles);
        shorten(worst->message, text, sizeof text);
        return draw_banner(pen, verdict_of_finding(worst), badge.text, text);
    }
    if (report->obstacle[0])
        return draw_banner(pen, VERDICT_WARN, "CANNOT MEASURE", report->obstacle);
    TEXT_FORMAT(text, "%d result%s verified", arrived, arrived == 1 ? "" : "s");
    if (passed)
        TEXT_APPEND(text, "; %d held to an expected rate, and met it", passed);
    if (failed)
        TEXT_APPEND(text, "; %d could not be measured", failed);
    if (arrived + failed > 0)
        return draw_banner(pen, failed ? VERDICT_WARN : VERDICT_PASS,
                           failed                                                      ? "INCOMPLETE"
                           : scene->live->activity.text[0] && !scene->live->continuous ? "SO FAR"
                                                                                       : "NO FAULT",
                           text);
    static Names hints = {"Nothing measured yet. Press a to measure every link.",
                          "Waiting for the first result.", "This holds no measurements."};
    return draw_banner(pen, VERDICT_NONE, "", hints[scene->live->mode]);
}

static void draw_machine_name(const Scene *scene, Pen pen, int from_x)
{
    const Machine *machine = scene->machine;
    int first_gpu = machine_count(machine, DEVICE_CPU);
    char name[512];
    TEXT_FORMAT(name, "%s · %s", machine->hostname,
                first_gpu < machine->device_count ? machine->devices[first_gpu].name : "no GPU");
    int columns = MIN(pen_measure(pen, name), pen.clip.width - from_x - 3);
    if (columns == pen_measure(pen, name) || from_x <= 1)
        pen_text(pen, pen.clip.width - columns - 1, 0, columns, INK_FAINT, "%s", name);
}

static void draw_activity(const Scene *scene, Pen pen)
{
    const Live *live = scene->live;
    const Activity *activity = &live->activity;
    int width = pen.clip.width;
    int x = 1;
    if (live->paused || live->continuous)
        x += 1 + pen_text(pen, x, 0, width - x, INK_CHOSEN, live->paused ? " PAUSED " : " REPEATING ");
    if (live->message[0]) {
        x += pen_text(pen, x, 0, width - x, INK_STRONG, "%s", live->message);
    } else if (activity->text[0] && !live->paused) {
        if (activity->total > 0) {
            chart_gauge(pen, x, 0, GAUGE_COLUMNS, INK_ACCENT, (double)activity->done / activity->total);
            x += GAUGE_COLUMNS;
            x += pen_text(pen, x, 0, width - x, INK_ACCENT, " %d/%d ", activity->done, activity->total);
        }
        if (activity->waited_s > 1)
            x += pen_text(pen, x, 0, width - x, INK_WARN, "waiting %d s: ", activity->waited_s);
        x += pen_text(pen, x, 0, width - x, INK_PLAIN, "%s", activity->text);
    }
    draw_machine_name(scene, pen, x);
}

/* A pane that is out of sight gets no width. Returns whether there are several. */
static bool arrange(const Scene *scene, int columns, int rows, Rect areas[PANE_COUNT])
{
    const Live *live = scene->live;
    int upper = diagram_rows(scene, columns - 2, rows - LOWER_ROWS_MIN - 2) + 2;
    bool stacked = !live->zoomed && upper + LOWER_ROWS_MIN <= rows;
    bool beside =
        !live->zoomed && columns >= SIDE_BY_SIDE_COLUMNS && (stacked || live->focus != PANE_DIAGRAM);
    Rect rest = {0, stacked ? upper : 0, columns, stacked ? rows - upper : rows};
    if (stacked)
        areas[PANE_DIAGRAM] = (Rect){0, 0, columns, upper};
    if (beside) {
        int width = MIN(MAX(matrix_columns(scene) + 3, 72), columns - DETAIL_COLUMNS_MIN);
        areas[PANE_MATRIX] = (Rect){0, rest.y, width, rest.height};
        areas[PANE_DETAIL] = (Rect){width, rest.y, columns - width, rest.height};
    } else {
        areas[stacked && live->focus == PANE_DIAGRAM ? PANE_MATRIX : live->focus] = rest;
    }
    return stacked || beside;
}

static void draw_panes(const Scene *scene, Pen pen)
{
    static void (*const draw[])(const Scene *, Pen) = {diagram_draw, matrix_draw, detail_draw};
    Rect areas[PANE_COUNT] = {};
    int columns = pen.clip.width;
    int rows = pen.clip.height;
    bool framed = arrange(scene, columns, rows, areas);
    scene->live->matrix_in_sight = areas[PANE_MATRIX].width > 0;
    if (areas[PANE_DETAIL].width == 0)
        detail_draw_summary(scene, pen_within(pen, (Rect){0, rows - 1, columns, 1}));
    for (Pane pane = 0; pane < PANE_COUNT; pane++) {
        Rect area = areas[pane];
        bool focused = pane == scene->live->focus;
        if (area.width == 0)
            continue;
        area.height -= areas[PANE_DETAIL].width == 0 && area.y + area.height == rows;
        if (framed) {
            pen_box(pen, area, focused ? INK_ACCENT : INK_FAINT);
            pen_text(pen, area.x + 2, area.y, area.width - 4, focused ? INK_ACCENT : INK_FAINT, " %d %s ",
                     pane + 1, pane_names[pane]);
            area = (Rect){area.x + 1, area.y + 1, area.width - 2, area.height - 2};
        }
        draw[pane](scene, pen_within(pen, area));
    }
}

void live_draw(Live *live, Grid *grid)
{
    Pen pen = pen_on(grid);
    int columns = grid->columns;
    int rows = grid->rows;
    if (columns < COLUMNS_MIN || rows < ROWS_MIN) {
        pen_wrapped(pen, 0, 0, columns, INK_PLAIN, "Too small. Enlarge the terminal, or press q.");
        return;
    }
    Scene scene = scene_make(live);
    draw_title(&scene, pen);
    int top = 1 + draw_verdict(&scene, pen_within(pen, (Rect){0, 1, columns, 2}));
    Pen body = pen_within(pen, (Rect){0, top, columns, rows - top - 2});
    if (scene.shown_count > 0)
        draw_panes(&scene, body);
    draw_activity(&scene, pen_within(pen, (Rect){0, rows - 2, columns, 1}));
    help_draw_keys(live, pen_within(pen, (Rect){0, rows - 1, columns, 1}));
    if (live->helping)
        help_draw(live, pen_within(pen, (Rect){0, 1, columns, rows - 2}));
    scene_free(&scene);
}
