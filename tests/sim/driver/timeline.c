#include "driver/timeline.h"

#include "base/clock.h"
#include "driver/process.h"
#include "driver/queue.h"

#include <math.h>
#include <time.h>

/* Above a tick, so that rounding cannot make a GPU's span longer than the host's around it. */
#define CLOCK_READ_NS 25

/* Flows that end this close together end at once. */
#define INSTANT_NS 1e-3

static Flow *flows[QUEUES_MAX];
static int flow_count;

static int64_t origin_ns;
static _Atomic double elapsed_ns;
static _Atomic int64_t host_ns;
[[gnu::tls_model("initial-exec")]]
static thread_local bool sees_model;

void timeline_start()
{
    if (!origin_ns)
        origin_ns = clock_measure_ns();
    sees_model = true;
}

void timeline_charge_host(int64_t ns)
{
    host_ns += ns;
}

static int (*library_clock)(clockid_t, struct timespec *);

/* Never from the hook itself: an allocator may read the clock, and dlsym calls the allocator. */
[[gnu::constructor]]
static void find_library_clock()
{
    library_clock = NEXT(clock_gettime);
}

EXPORT int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!library_clock) /* only while libraries are being initialised; `syscall` is a hook too */
        return timespec_get(time, TIME_UTC) ? 0 : -1;
    if (clock != CLOCK_MONOTONIC_RAW || !sees_model)
        return library_clock(clock, time);
    int64_t ns = origin_ns + (int64_t)elapsed_ns + (host_ns += CLOCK_READ_NS);
    *time = (struct timespec){ns / NS_PER_S, ns % NS_PER_S};
    return 0;
}

uint64_t timeline_ticks()
{
    return (uint64_t)(origin_ns + (int64_t)elapsed_ns) / TICK_NS;
}

uint64_t timeline_sample_ticks()
{
    if (!flow_count)
        elapsed_ns = elapsed_ns + TICK_NS;
    return timeline_ticks();
}

void timeline_add(Flow *flow)
{
    flow->running = true;
    flows[flow_count++] = flow;
}

void timeline_remove(Flow *flow)
{
    for (int i = 0; i < flow_count; i++)
        if (flows[i] == flow)
            flows[i] = flows[--flow_count];
    flow->running = false;
}

static void account(Flow *const *moving, const double *gb_s, int count, double step_ns)
{
    World *world = shared_world();
    double step_ps = step_ns * PS_PER_NS;
    bool counted[RESOURCES_MAX] = {false};
    world->ledger.busy_ps += (uint64_t)step_ps;
    for (int i = 0; i < count; i++) {
        for (const Use *use = moving[i]->path.uses; use < moving[i]->path.uses + moving[i]->path.count;
             use++) {
            double load = gb_s[i] * use->weight / world->network.resources[use->resource].gb_s;
            world->ledger.resource_needed_ps[use->resource] += (uint64_t)(step_ps * load);
            if (!counted[use->resource])
                world->ledger.resource_busy_ps[use->resource] += (uint64_t)step_ps;
            counted[use->resource] = true;
        }
    }
}

bool timeline_advance()
{
    if (!flow_count)
        return false;
    static Flow *moving[QUEUES_MAX];
    static const Path *paths[QUEUES_MAX];
    static double gb_s[QUEUES_MAX];
    int count = 0;
    double step_ns = INFINITY;
    for (int i = 0; i < flow_count; i++) {
        if (flows[i]->wait_ns > 0) {
            step_ns = fmin(step_ns, flows[i]->wait_ns);
        } else {
            paths[count] = &flows[i]->path;
            moving[count++] = flows[i];
        }
    }
    network_share(&shared_world()->network, paths, count, gb_s);
    for (int i = 0; i < count; i++)
        step_ns = fmin(step_ns, moving[i]->bytes / gb_s[i]);

    elapsed_ns = elapsed_ns + step_ns;
    account(moving, gb_s, count, step_ns);
    for (int i = 0; i < flow_count; i++)
        flows[i]->wait_ns -= step_ns;
    for (int i = 0; i < count; i++) {
        moving[i]->bytes -= gb_s[i] * step_ns;
        if (moving[i]->bytes < gb_s[i] * INSTANT_NS)
            timeline_remove(moving[i]);
    }
    return true;
}
