/* What the panes share for one drawing or one key: which devices are shown, and the words for results. */
#pragma once

#include "display/live/live.h"
#include "display/wiring.h"

typedef struct Scene {
    Live *live;
    const Report *report;
    const Machine *machine;
    Result *drawn; /* copies of the results that the wiring points to */
    Wiring wiring;
    int *shown; /* devices; the first partition stands for a folded package */
    int shown_count;
    int *place_of; /* for each device, the place in `shown` of the one that stands for it */
} Scene;

/* It also mends a selection that the machine no longer has. */
Scene scene_make(Live *live);
void scene_free(Scene *scene);

Selection selection_of(int src, int dst);

/* The link or the device that a finding with devices is about. */
Selection selection_of_finding(const Machine *machine, const Finding *finding);

/* The gravest of those that are warnings or worse, one with devices if possible; nullptr if there is none. */
const Finding *worst_finding(const Report *report);

/* Whether a transfer between these two, in either direction, is of the selected link or within the device. */
bool scene_is_selected(const Scene *scene, int src, int dst);
bool scene_is_running(const Scene *scene, int src, int dst);

/* Whether it was measured with the engine and the size that are now chosen. */
bool live_is_current(const Live *live, const Result *result);

bool scene_has_partitions(const Scene *scene, int device);

/* "GPU 3", or "GPU 2-9" while folded; and without the kind. */
Phrase scene_name(const Scene *scene, int device);
Phrase scene_number(const Scene *scene, int device);

/* "Gen4 x16", "xGMI x2", "memory", "none". */
Phrase scene_link_label(const Scene *scene, int src, int dst);

/* GB/s, or microseconds for a latency. */
double figure_of(const Result *result);
const char *unit_of(const Result *result);

/* Three digits or so: "1516", "48.1", "0.35". */
Phrase figure_text(double figure);

/* The figure, or why there is none: "48.1", "CORRUPT". */
Phrase outcome_text(const Result *result);

/* Colour is never the only signal, so each verdict has a mark too. */
const char *verdict_mark(ResultVerdict verdict);
Ink verdict_ink(ResultVerdict verdict);
Ink verdict_background(ResultVerdict verdict);
ResultVerdict verdict_of_finding(const Finding *finding);

/* The panes. Each fills its pen's clip. */
void diagram_draw(const Scene *scene, Pen pen);
void matrix_draw(const Scene *scene, Pen pen);
void detail_draw(const Scene *scene, Pen pen);
void help_draw(const Live *live, Pen pen);

/* The size that a pane would like. */
int diagram_rows(const Scene *scene, int columns, int most_rows);
int matrix_columns(const Scene *scene);

void diagram_move(const Scene *scene, int right, int down);
void matrix_move(const Scene *scene, int right, int down);

/* The selection in one line, for when its detail is out of sight. */
void detail_draw_summary(const Scene *scene, Pen pen);

void help_draw_keys(const Live *live, Pen pen);

/* Arrows at each edge past which a pane has more. */
void scene_mark_edges(const Scene *scene, Pen pen, Pane pane, bool more_right, bool more_below);
