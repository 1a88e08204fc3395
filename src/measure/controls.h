/*
 * Keeps figures from independent rounds honest. The topology may hide a bottleneck, so such a figure stands
 * only if it agrees with the best one that was measured alone on a path of the same kind.
 */
#pragma once

#include "model/result.h"

typedef struct Controls {
    const Machine *machine;
    Result *best; /* one for each kind of path */
    int count;
} Controls;

bool same_kind_of_path(const Machine *machine, const Transfer *a, const Transfer *b);

/* Takes note of a result that was measured alone. */
void controls_add(Controls *controls, const Result *alone);

bool controls_vouch_for(const Controls *controls, const Result *result);

/*
 * A glance is one sample of a transfer alone. Where a kind of path has no control yet and its figure is
 * steady, a glance that agrees with that figure is control enough. One that does not proves nothing, and is
 * dropped.
 */
bool controls_want_glance(const Controls *controls, const Result *result);
void controls_add_glance(Controls *controls, const Result *glance, const Result *result);

void controls_free(Controls *controls);
