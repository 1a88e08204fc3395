#include "daemon/guard.h"

#include "base/clock.h"
#include "system/system.h"

#include <stdlib.h>
#include <sys/wait.h>

#define LOOK_NS (20 * NS_PER_MS)
#define PAUSE_NS (5 * NS_PER_MS)
#define RELEASE_NS (2 * NS_PER_S)
#define DEATH_NS (10 * NS_PER_S)

#define JOB "another process began to use the GPUs"

static bool lists(const Pids *pids, int pid)
{
    for (int i = 0; i < pids->count; i++)
        if (pids->items[i] == pid)
            return true;
    return false;
}

/*
 * The driver lists processes by their PID on the host, which inside a PID namespace is not one that we know.
 * So the first newcomer is taken for the worker, and a second for a job, whichever is which: a job that came
 * first is noticed the moment that the worker opens the driver, before that has used any GPU.
 */
static const char *look_at_amd(Guard *guard)
{
    Pids now;
    bool known = activity_list_users("/", &now);
    bool stranger = false;
    for (int i = 0; i < now.count; i++) {
        if (lists(&guard->before, now.items[i]) || now.items[i] == guard->own_pid)
            continue;
        stranger |= guard->own_pid != 0;
        guard->own_pid = guard->own_pid ? guard->own_pid : now.items[i];
    }
    free(now.items);
    if (stranger)
        return JOB;
    if (!known || !system_mark_busy("/", guard->own_pid, &guard->machine))
        return "the driver no longer says who is using the GPUs";
    for (int i = 0; i < guard->machine.device_count; i++)
        if (guard->chosen[i] && guard->machine.devices[i].busy)
            return JOB;
    return nullptr;
}

/* Likewise by count. */
static const char *look_at_nvidia(Guard *guard)
{
    Sentry *sentry = &guard->watch->sentry;
    if (!sentry_poll(sentry))
        return sentry->error.message;
    for (int i = 0; i < guard->machine.device_count; i++) {
        if (!guard->chosen[i] || !machine_is_gpu(&guard->machine, i))
            continue;
        const NvmlGpu *gpu = nvml_find(&sentry->survey, guard->machine.devices[i].bdf);
        if (!gpu || gpu->processes == UNKNOWN)
            return "NVML no longer says who is using the GPU";
        if (nvml_in_use(gpu, guard->has_context))
            return JOB;
    }
    return nullptr;
}

static BackendKind backend_of(const Guard *guard)
{
    return guard->watch->board->reading.environment.backend;
}

static const char *look(Guard *guard)
{
    if (!board_beat(guard->watch->board))
        return "the daemon is stopping";
    if (turn_sees(&guard->turn, PARTY_COMMAND))
        return "a rocm-bw command is measuring";
    if (clock_deadline_ns() - guard->looked_ns < LOOK_NS || backend_of(guard) == BACKEND_HOST)
        return nullptr;
    const char *intruder = backend_of(guard) == BACKEND_HSA ? look_at_amd(guard) : look_at_nvidia(guard);
    guard->looked_ns = clock_deadline_ns();
    return intruder;
}

bool guard_allows(Guard *guard)
{
    if (!guard->intruder)
        guard->intruder = look(guard);
    return !guard->intruder;
}

bool guard_begin(Guard *guard, Watch *watch, const bool *chosen)
{
    const Machine *read = &watch->board->reading.machine;
    *guard = (Guard){.watch = watch, .chosen = chosen, .machine = *read};
    guard->machine.devices = DUPLICATE(read->devices, read->device_count);
    if (backend_of(guard) == BACKEND_CUDA)
        sentry_ask(&watch->sentry, &(Watcher){.context = watch->board, .tick = board_beat});
    turn_take(&guard->turn, PARTY_PROBE);
    activity_list_users("/", &guard->before);
    if (turn_sees(&guard->turn, PARTY_PROBE))
        guard->intruder = "another daemon is probing";
    return guard_allows(guard);
}

bool guard_reap()
{
    /* Only this thread's children: the process may have inherited others, or be a container's first. */
    pid_t ended;
    while ((ended = waitpid(-1, nullptr, WNOHANG | __WNOTHREAD)) > 0)
        ;
    return ended < 0;
}

static bool driver_lists_worker(const Guard *guard)
{
    Pids now;
    activity_list_users("/", &now);
    bool listed = guard->own_pid && lists(&now, guard->own_pid);
    free(now.items);
    return listed;
}

bool guard_end(Guard *guard)
{
    int64_t start_ns = clock_deadline_ns();
    sentry_close(&guard->watch->sentry);
    while (!guard_reap() && clock_deadline_ns() - start_ns < DEATH_NS)
        clock_sleep_ns(PAUSE_NS);
    /* The driver frees a dead process's memory later, and a waiting command would take it for a job's. */
    while (driver_lists_worker(guard) && clock_deadline_ns() - start_ns < RELEASE_NS)
        clock_sleep_ns(PAUSE_NS);
    turn_end(&guard->turn);
    free(guard->before.items);
    free(guard->machine.devices);
    return guard_reap();
}
