#include "measure/controls.h"

#include "model/route.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Under the 1% that is promised, to leave room for what differs between two paths of one kind. */
#define TOLERANCE 0.0075

/* On a path this steady, one sample that agrees does not agree by chance. */
#define QUIET_SPREAD (TOLERANCE / 3)

static bool same_rate(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static bool same_kind_of_device(const Device *a, const Device *b)
{
    return a->kind == b->kind && strcmp(a->name, b->name) == 0;
}

bool same_kind_of_path(const Machine *machine, const Transfer *a, const Transfer *b)
{
    const Link *over_a = machine_link(machine, a->src, a->dst);
    const Link *over_b = machine_link(machine, b->src, b->dst);
    return a->op == b->op && a->bytes == b->bytes && a->two_way == b->two_way && a->engine == b->engine &&
           a->by == b->by && a->memory == b->memory && a->shape == b->shape && over_a->type == over_b->type &&
           over_a->weight == over_b->weight && same_rate(over_a->limit_gb_s, over_b->limit_gb_s) &&
           same_rate(over_a->nominal_gb_s, over_b->nominal_gb_s) &&
           machine_link(machine, a->dst, a->src)->weight == machine_link(machine, b->dst, b->src)->weight &&
           same_kind_of_device(&machine->devices[a->src], &machine->devices[b->src]) &&
           same_kind_of_device(&machine->devices[a->dst], &machine->devices[b->dst]);
}

/* The links that a routed xGMI copy takes cannot be seen, so only its own pair can speak for it. */
static bool speaks_for(const Machine *machine, const Transfer *control, const Transfer *transfer)
{
    bool routed =
        route_of(machine, transfer) == ROUTE_XGMI && !link_is_direct_xgmi(route_link(machine, transfer));
    return same_kind_of_path(machine, control, transfer) &&
           (!routed || (control->src == transfer->src && control->dst == transfer->dst));
}

static bool agree(const Result *result, const Result *control)
{
    return fabs(result->mean_gb_s / control->mean_gb_s - 1) <= TOLERANCE;
}

static Result *best_like(const Controls *controls, const Result *result)
{
    for (int i = 0; i < controls->count; i++)
        if (speaks_for(controls->machine, &controls->best[i].transfer, &result->transfer))
            return &controls->best[i];
    return nullptr;
}

void controls_add(Controls *controls, const Result *alone)
{
    if (alone->status != STATUS_OK || alone->clock != CLOCK_BY_DEVICE || alone->repeats > 1)
        return;
    Result *best = best_like(controls, alone);
    if (!best)
        *APPEND(controls->best, controls->count) = *alone;
    else if (alone->mean_gb_s > best->mean_gb_s)
        *best = *alone;
}

bool controls_vouch_for(const Controls *controls, const Result *result)
{
    const Result *best = best_like(controls, result);
    return best && agree(result, best);
}

bool controls_want_glance(const Controls *controls, const Result *result)
{
    return result->status == STATUS_OK && result->spread <= QUIET_SPREAD && !best_like(controls, result);
}

void controls_add_glance(Controls *controls, const Result *glance, const Result *result)
{
    if (agree(result, glance))
        controls_add(controls, glance);
}

void controls_free(Controls *controls)
{
    free(controls->best);
    controls->best = nullptr;
    controls->count = 0;
}
