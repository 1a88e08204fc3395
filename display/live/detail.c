/* The detail pane: findings, then measured against expected. */
#include "display/live/detail.h"

#include "display/live/chart.h"
#include "model/route.h"

#include <math.h>
#include <string.h>

#define WAYS_MAX 12
#define TWO_COLUMNS_FROM 150

void detail_heading(Column *column, const char *text)
{
    column->y += column->y > 0;
    int used = pen_text(column->pen, 0, column->y, column->width, INK_ACCENT, "%s ", text);
    pen_fill(column->pen, (Rect){used, column->y++, column->width - used, 1}, INK_FAINT, L'─');
}

void detail_text(Column *column, Ink ink, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    column->y += pen_wrapped(column->pen, 0, column->y, column->width, ink, text);
}

static Phrase pair_name(const Scene *scene, int src, int dst, const char *arrow)
{
    Phrase name;
    TEXT_FORMAT(name.text, "%s %s %s", scene_name(scene, src).text, arrow, scene_name(scene, dst).text);
    return scene->place_of[src] == scene->place_of[dst] ? scene_name(scene, src) : name;
}

/* Returns the columns used. */
static int draw_title(const Scene *scene, Pen pen, int width)
{
    Selection chosen = scene->live->selection;
    const Piece *piece = chosen.piece == UNKNOWN ? nullptr : &scene->wiring.pieces[chosen.piece];
    int x = pen_text(pen, 0, 0, width, INK_STRONG, "%s  ",
                     piece ? piece->name : pair_name(scene, chosen.src, chosen.dst, "↔").text);
    if (piece)
        return x + pen_text(pen, x, 0, width - x, INK_PLAIN, "%s  %s  ", piece->bdf, piece->uplink.label);
    if (chosen.src == chosen.dst)
        return x +
               pen_text(pen, x, 0, width - x, INK_PLAIN, "%s  ", scene->machine->devices[chosen.src].name);
    return x + pen_text(pen, x, 0, width - x, INK_PLAIN, "%s  ",
                        scene_link_label(scene, chosen.src, chosen.dst).text);
}

static bool is_shown(const Scene *scene, const Result *result)
{
    return result->cause != CAUSE_CUT_SHORT &&
           scene_is_selected(scene, result->transfer.src, result->transfer.dst);
}

/* Trouble first; then what the matrix's selected cell is of. */
static int relevance(const Scene *scene, const Result *result)
{
    const Live *live = scene->live;
    Metric metric = live->metric > METRIC_LATENCY ? METRIC_ONE_WAY : live->metric;
    return 8 * (result->verdict >= VERDICT_WARN) + 4 * (live_metric_of(result) == metric) +
           2 * live_is_current(live, result) +
           (scene->place_of[result->transfer.src] == scene->place_of[live->selection.src]);
}

static bool is_more_relevant(const Scene *scene, const Result *result, const Result *other)
{
    int lead = other ? relevance(scene, result) - relevance(scene, other) : 1;
    return lead ? lead > 0 : result_is_more_telling(result, other);
}

static const Result *chief_result(const Scene *scene)
{
    const Result *chief = nullptr;
    for (int i = 0; i < scene->report->result_count; i++) {
        const Result *result = &scene->report->results[i];
        if (is_shown(scene, result) && is_more_relevant(scene, result, chief))
            chief = result;
    }
    return chief;
}

static Phrase way_name(const Scene *scene, const Result *result)
{
    return pair_name(scene, result->transfer.src, result->transfer.dst, result->transfer.two_way ? "↔" : "→");
}

static void add_result(Column *column, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    Pen pen = column->pen;
    Ink ink = verdict_ink(result->verdict);
    double share = result_share_of_expected(result);
    int y = column->y++;
    pen_text(pen, 0, y, 1, ink, "%s", verdict_mark(result->verdict));
    pen_text(pen, 2, y, 21, INK_PLAIN, "%s", way_name(column->scene, result).text);
    pen_text(pen, 24, y, 15, INK_FAINT, "%s %s",
             transfer->op == OP_COPY ? engine_names[transfer->engine] : op_names[transfer->op],
             text_bytes(transfer->bytes).text);
    pen_text(pen, 40, y, 13, ink == INK_PLAIN ? INK_STRONG : ink, "%5s%s", outcome_text(result).text,
             unit_of(result));
    if (!isnan(share)) {
        pen_text(pen, 52, y, 13, ink, "%3.0f%% of %s", 100 * share, figure_text(result->expected_gb_s).text);
        chart_gauge(pen, 66, y, MIN(column->width - 66, 30), ink, share);
    }
    if (result->status != STATUS_OK)
        detail_text(column, INK_FAINT, "  %s", result->note);
    else if (transfer->caveats)
        detail_text(column, INK_FAINT, "  caveat: %s", caveat_names[__builtin_ctz(transfer->caveats)]);
}

/* One line for each way of doing the work, whatever sizes it was done at. */
static void add_results(Column *column)
{
    const Scene *scene = column->scene;
    const Result *ways[WAYS_MAX];
    int count = 0;
    for (int i = 0; i < scene->report->result_count; i++) {
        const Result *result = &scene->report->results[i];
        if (!is_shown(scene, result))
            continue;
        int k = 0;
        while (k < count && !(transfer_same_way(&ways[k]->transfer, &result->transfer) &&
                              live_metric_of(ways[k]) == live_metric_of(result)))
            k++;
        if (k == count && count < WAYS_MAX)
            ways[count++] = result;
        else if (is_more_relevant(scene, result, ways[MIN(k, count - 1)]))
            ways[MIN(k, count - 1)] = result;
    }
    if (count > 0)
        detail_heading(column, "Measured against expected");
    for (int i = 0; i < count; i++)
        add_result(column, ways[i]);
    if (count == 0 && scene->live->mode == LIVE_IN_CHARGE)
        detail_text(column, INK_FAINT, "Not measured yet: press m.");
}

static void add_finding(Column *column, const Finding *finding, bool with_remedy)
{
    ResultVerdict verdict = verdict_of_finding(finding);
    detail_text(column, verdict_ink(verdict), "%s %s: %s",
                verdict == VERDICT_NONE ? "·" : verdict_mark(verdict), finding_kind_names[finding->kind],
                finding->message);
    if (with_remedy && finding->remedy[0])
        detail_text(column, INK_PLAIN, "Remedy: %s", finding->remedy);
}

static bool is_about_selection(const Scene *scene, const Finding *finding)
{
    Selection chosen = scene->live->selection;
    bool names_src = false;
    bool names_dst = false;
    if (finding->device_count == 0 || chosen.piece != UNKNOWN)
        return false;
    for (int i = 0; i < finding->device_count; i++) {
        names_src |= scene->place_of[finding->devices[i]] == scene->place_of[chosen.src];
        names_dst |= scene->place_of[finding->devices[i]] == scene->place_of[chosen.dst];
    }
    Selection its = selection_of_finding(scene->machine, finding);
    return (names_src && names_dst) || scene_is_selected(scene, its.src, its.dst);
}

/* Those of the selection; or all the others, with the notes. */
static void add_findings(Column *column, bool selected)
{
    const Report *report = column->scene->report;
    const char *heading = selected ? "Findings" : "The rest of the machine";
    for (int i = 0; i < report->finding_count + (selected ? 0 : report->note_count); i++) {
        const Finding *finding = i < report->finding_count ? &report->findings[i] : nullptr;
        if (finding && is_about_selection(column->scene, finding) != selected)
            continue;
        if (heading)
            detail_heading(column, heading);
        heading = nullptr;
        if (finding)
            add_finding(column, finding, selected || finding->device_count == 0);
        else
            detail_text(column, INK_FAINT, "%s", report->notes[i - report->finding_count].text);
    }
}

/* Returns the rows that it takes. */
static int draw_from(const Scene *scene, Pen pen, int scroll)
{
    bool split = pen.clip.width >= TWO_COLUMNS_FROM;
    Column text = {scene, pen, split ? pen.clip.width / 2 - 2 : pen.clip.width - 2, 1};
    text.pen.x += 1;
    text.pen.y -= scroll;
    Column charts = text;
    charts.pen.x += text.width + 3;
    charts.y = 0;
    draw_title(scene, text.pen, text.width);
    if (scene->report->obstacle[0])
        detail_text(&text, INK_WARN, "%s", scene->report->obstacle);
    if (scene->machine->device_count > 0 && scene->live->selection.piece == UNKNOWN) {
        add_findings(&text, true);
        add_results(&text);
        detail_add_charts(split ? &charts : &text, chief_result(scene),
                          split ? MAX(pen.clip.height / 2 - 3, 4) : MAX(pen.clip.height / 5, 5));
    }
    detail_add_facts(&text);
    add_findings(&text, false);
    return MAX(text.y, charts.y);
}

void detail_draw(const Scene *scene, Pen pen)
{
    int *scroll = &scene->live->scroll_y[PANE_DETAIL];
    Pen dry = pen;
    dry.y = pen.grid->rows;
    int rows = draw_from(scene, dry, 0);
    *scroll = MAX(MIN(*scroll, rows - pen.clip.height), 0);
    draw_from(scene, pen, *scroll);
    scene_mark_edges(scene, pen, PANE_DETAIL, false, *scroll + pen.clip.height < rows);
}

void detail_draw_summary(const Scene *scene, Pen pen)
{
    const Result *result = chief_result(scene);
    int width = pen.clip.width - 3;
    pen_put(pen, 1, 0, INK_ACCENT, L'▸');
    pen.x += 3;
    int x = draw_title(scene, pen, width);
    if (!result)
        return;
    Ink ink = verdict_ink(result->verdict);
    double share = result_share_of_expected(result);
    x += pen_text(pen, x, 0, width - x, ink, "%s%s%s%s", verdict_mark(result->verdict),
                  result->verdict == VERDICT_NONE ? "" : " ", outcome_text(result).text, unit_of(result));
    if (!isnan(share))
        pen_text(pen, x, 0, width - x, ink, ", %.0f%% of the %s expected", 100 * share,
                 figure_text(result->expected_gb_s).text);
}
