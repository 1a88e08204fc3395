#include "daemon/reading.h"

#include "base/clock.h"
#include "system/activity.h"
#include "system/system.h"

#include <stdlib.h>
#include <string.h>

/* The whole machine is read when the census changes, before a probe, and this often besides. */
#define SURVEY_NS (300 * NS_PER_S)

bool reading_share_a_reset(const Device *a, const Device *b)
{
    return a->kind == DEVICE_GPU && b->kind == DEVICE_GPU &&
           (strcmp(a->bdf, b->bdf) == 0 || (a->hive && a->hive == b->hive));
}

/* A sandbox may show no PCI bus, and sysfs knows no UUID of NVIDIA's. */
static void add_nvidia_gpus(const NvmlSurvey *survey, Machine *machine)
{
    for (const NvmlGpu *seen = survey->gpus; seen < survey->gpus + survey->gpu_count; seen++) {
        Device wanted = {.kind = DEVICE_GPU, .partition = UNKNOWN};
        TEXT_SET(wanted.bdf, seen->bdf);
        int index = machine_find(machine, &wanted);
        if (index == UNKNOWN && machine->witnesses.bus > 0)
            continue;
        Device *gpu = index == UNKNOWN ? machine_add_device(machine, DEVICE_GPU) : &machine->devices[index];
        TEXT_SET(gpu->bdf, seen->bdf);
        TEXT_SET(gpu->name, seen->name);
        TEXT_SET(gpu->uuid, seen->uuid);
        gpu->display |= seen->display;
    }
    Error ignored;
    (void)machine_validate(machine, &ignored); /* lays the links out anew */
}

static void survey_machine(Watch *watch, bool ask_nvml, Report *reading)
{
    Machine *machine = &reading->machine;
    Error error;
    report_init(reading);
    reading->environment.backend = watch->settings.backend;
    if (!system_read_topology("/", reading, &error))
        TEXT_SET(reading->obstacle, error.message);
    if (reading->environment.backend == BACKEND_CUDA) {
        if (ask_nvml)
            sentry_ask(&watch->sentry, &(Watcher){.context = watch->board, .tick = board_beat});
        add_nvidia_gpus(&watch->sentry.survey, machine);
    }
    for (int i = 0, count = 0; i < machine->device_count; i++)
        if (machine_is_gpu(machine, i))
            machine->devices[i].runtime_index = count++;
}

static Standing nvidia_standing(const Sentry *sentry, const Device *gpu)
{
    const NvmlGpu *seen = sentry->failed ? nullptr : nvml_find(&sentry->survey, gpu->bdf);
    if (!seen || seen->processes == UNKNOWN)
        return STANDING_UNKNOWN;
    if (nvml_in_use(seen, 0))
        return STANDING_BUSY;
    return seen->exclusive ? STANDING_EXCLUSIVE : STANDING_IDLE;
}

static Standing own_standing(const Watch *watch, const Report *reading, const Device *gpu, bool users_known,
                             bool thorough)
{
    const KnownGpu *known = roster_find(&watch->board->history.roster, gpu);
    if (known && known->quarantine[0])
        return STANDING_QUARANTINED;
    if (gpu->display)
        return STANDING_DISPLAY;
    if (reading->environment.backend == BACKEND_CUDA)
        return nvidia_standing(&watch->sentry, gpu);
    if (gpu->busy || (thorough && gpu->partition <= 0 && activity_has_load("/", gpu)))
        return STANDING_BUSY;
    return users_known && gpu->kfd_node != UNKNOWN ? STANDING_IDLE : STANDING_UNKNOWN;
}

static void leave_out_unchosen(const Watch *watch, const Machine *machine, GpuWatch *gpus)
{
    bool chosen[DEVICES_MAX] = {};
    char list[sizeof watch->settings.gpus];
    TEXT_SET(list, watch->settings.gpus);
    /* Item by item, so that a GPU that has gone does not take the rest of the list with it. */
    for (char *rest = list, *item; watch->settings.gpus[0] && (item = strsep(&rest, ","));) {
        bool named[DEVICES_MAX] = {};
        Error ignored;
        watch->hooks->choose(machine, item, named, &ignored);
        for (int i = 0; i < machine->device_count; i++)
            chosen[i] |= named[i];
    }
    for (int i = 0; watch->settings.gpus[0] && i < machine->device_count; i++)
        if (!chosen[i])
            gpus[i].standing = STANDING_UNCHOSEN;
}

static GpuWatch *assess(const Watch *watch, Report *reading, bool thorough)
{
    Machine *machine = &reading->machine;
    GpuWatch *gpus = allocate((size_t)machine->device_count, sizeof *gpus);
    bool users_known = reading->environment.backend == BACKEND_HSA && system_mark_busy("/", 0, machine);
    for (int i = 0; i < machine->device_count; i++) {
        if (!machine_is_gpu(machine, i))
            continue;
        Standing own = own_standing(watch, reading, &machine->devices[i], users_known, thorough);
        for (int k = 0; k < machine->device_count; k++)
            if (reading_share_a_reset(&machine->devices[i], &machine->devices[k]))
                gpus[k].standing = MAX(gpus[k].standing, own);
    }
    for (int i = 0; i < machine->device_count; i++)
        machine->devices[i].busy |= gpus[i].standing == STANDING_BUSY;
    leave_out_unchosen(watch, machine, gpus);
    return gpus;
}

/* Time in which a probe was due to find the GPU free counts, whether or not the daemon could tell. */
static void age(const Board *board, const Machine *machine, GpuWatch *gpus, int64_t elapsed_ns)
{
    for (int i = 0; i < machine->device_count; i++) {
        const KnownGpu *known = roster_find(&board->history.roster, &machine->devices[i]);
        int before = machine_find(&board->reading.machine, &machine->devices[i]);
        gpus[i].good_at = known ? known->good_at : UNKNOWN;
        if (before == UNKNOWN || board->gpus[before].good_at != gpus[i].good_at)
            continue;
        bool unused =
            gpus[i].standing <= STANDING_UNKNOWN && board->gpus[before].standing <= STANDING_UNKNOWN;
        gpus[i].stale_ns = board->gpus[before].stale_ns + (unused ? elapsed_ns : 0);
    }
}

/* The board's reading with devices of its own, in which the links and counters have been read again. */
static Report read_links(const Board *board)
{
    Report reading = board->reading;
    Machine *machine = &reading.machine;
    machine->devices = DUPLICATE(machine->devices, machine->device_count);
    system_refresh_links("/", machine);
    return reading;
}

static void take(Watch *watch, bool thorough)
{
    Board *board = watch->board;
    int64_t now_ns = clock_deadline_ns();
    int64_t census = activity_census("/");
    bool first = !watch->read_ns;
    bool whole = thorough || first || census != watch->census || now_ns - watch->surveyed_ns >= SURVEY_NS;
    Report reading;
    if (whole) {
        survey_machine(watch, thorough || first, &reading);
        watch->census = census;
        watch->surveyed_ns = now_ns;
    } else {
        reading = read_links(board);
    }
    GpuWatch *gpus = assess(watch, &reading, thorough);
    age(board, &reading.machine, gpus, now_ns - watch->read_ns);
    watch->read_ns = now_ns;
    WITH_BOARD(board, SWAP(board->reading, reading); SWAP(board->gpus, gpus));
    if (whole)
        report_free(&reading);
    else
        free(reading.machine.devices);
    free(gpus);
}

void reading_take(Watch *watch)
{
    take(watch, false);
    sentry_close(&watch->sentry);
}

void reading_take_thoroughly(Watch *watch)
{
    take(watch, true);
}
