#include "cli/classic/planner.h"

#include <inttypes.h>
#include <stdlib.h>

/* Its bytes all differ, so no memory can compress it to one, and a misplaced byte shows. */
static constexpr uint32_t WRITE_VALUE = 0x9E3779B9;

/* Transfers that lack only their size. */
typedef struct Pairs {
    const Run *run;
    const Request *request;
    const Machine *machine;
    Round list;
} Pairs;

static void add_pair(Pairs *pairs, Op op, int src, int dst, bool two_way)
{
    const Request *request = pairs->request;
    Transfer transfer =
        run_transfer(pairs->run, op, src, dst, op == OP_COPY ? ENGINE_COPY : ENGINE_KERNEL, 0);
    transfer.two_way = two_way;
    transfer.fixed_size = request->sizes_named;
    transfer.coarse_host = request->coarse_host;
    if (request->fine_device)
        transfer.memory = MEMORY_FINE;
    if (request->has_value) {
        transfer.value_bytes = sizeof request->value;
        transfer.value_low = request->value[0];
        transfer.value_high = request->value[1];
    } else if (op == OP_FILL) {
        transfer.value_bytes = sizeof(uint32_t);
        transfer.value_low = WRITE_VALUE;
    }
    round_add(&pairs->list, &transfer);
}

/* Pairs without a path stay in, so that the report can say why their cells are empty. */
static void add_matrix(Pairs *pairs, bool two_way)
{
    const Machine *machine = pairs->machine;
    bool host_only = machine_count(machine, DEVICE_GPU) == 0;
    /* Asked for nothing else, a lone node copies both ways within its memory. */
    bool lone = machine->device_count == 1 && pairs->request->mode == MODE_TWO_WAY_MATRIX;
    for (int src = 0; src < machine->device_count; src++)
        for (int dst = two_way ? src + !lone : 0; dst < machine->device_count; dst++)
            if (pairs->run->chosen[src] && pairs->run->chosen[dst] &&
                (host_only || machine_is_gpu(machine, src) || machine_is_gpu(machine, dst)))
                add_pair(pairs, OP_COPY, src, dst, two_way);
}

static bool is_listed(const Pairs *pairs, Op op, int src, int dst)
{
    for (int i = 0; i < pairs->list.transfer_count; i++) {
        const Transfer *listed = &pairs->list.transfers[i];
        if (listed->op == op && ((listed->src == src && listed->dst == dst) ||
                                 (listed->two_way && listed->src == dst && listed->dst == src)))
            return true;
    }
    return false;
}

/* A list of first,second,first,second,... For a write, data flows from the second, which does the work. */
static void add_listed(Pairs *pairs, const NumberList *list, Op op, bool two_way)
{
    for (int i = 0; i + 1 < list->count; i += 2) {
        int src = (int)list->items[op == OP_FILL ? i + 1 : i];
        int dst = (int)list->items[op == OP_FILL ? i : i + 1];
        if (!(two_way && src == dst) && !is_listed(pairs, op, src, dst))
            add_pair(pairs, op, src, dst, two_way);
    }
}

/* Only the lists of the one mode have anything in them. */
static void add_named(Pairs *pairs, const ClassicOptions *flags)
{
    for (int i = 0; i < flags->sources.count; i++)
        for (int k = 0; k < flags->destinations.count; k++)
            add_pair(pairs, OP_COPY, (int)flags->sources.items[i], (int)flags->destinations.items[k], false);
    for (int i = 0; i < flags->between.count; i++)
        for (int k = i + 1; k < flags->between.count; k++)
            add_pair(pairs, OP_COPY, (int)flags->between.items[i], (int)flags->between.items[k], true);
    add_listed(pairs, &flags->together, OP_COPY, false);
    add_listed(pairs, &flags->together_two_way, OP_COPY, true);
    add_listed(pairs, &flags->reads, OP_READ, false);
    add_listed(pairs, &flags->writes, OP_FILL, false);
}

static bool check_devices(const Run *run, const char *flag, const NumberList *list, Error *error)
{
    const Machine *machine = &run->report.machine;
    for (int i = 0; i < list->count; i++) {
        uint64_t index = list->items[i];
        if (index >= (uint64_t)machine->device_count)
            return error_set(error, "%s: there is no device %" PRIu64 "; the last is %d (-e lists them)",
                             flag, index, machine->device_count - 1);
        if (!run->chosen[index])
            return error_set(error, "%s: --gpus leaves out %s", flag,
                             device_label(&machine->devices[index]).text);
    }
    return true;
}

static bool choose_named(Pairs *pairs, Error *error)
{
    const Run *run = pairs->run;
    const ClassicOptions *flags = &run->options->classic;
    if (!check_devices(run, "-s", &flags->sources, error) ||
        !check_devices(run, "-d", &flags->destinations, error) ||
        !check_devices(run, "-b", &flags->between, error) ||
        !check_devices(run, "-k", &flags->together, error) ||
        !check_devices(run, "-K", &flags->together_two_way, error) ||
        !check_devices(run, "-r", &flags->reads, error) || !check_devices(run, "-w", &flags->writes, error))
        return false;
    add_named(pairs, flags);
    for (int i = 0; i < pairs->list.transfer_count; i++) {
        const Transfer *transfer = &pairs->list.transfers[i];
        if (!transfer_has_path(pairs->machine, transfer, error))
            return error_set(error, "no path from device %d to device %d: %s", transfer->src, transfer->dst,
                             error->message);
    }
    return pairs->list.transfer_count > 0 || error_set(error, "-K needs a pair of two different devices");
}

static Transfer sized(const Pairs *pairs, int pair, int size)
{
    Transfer transfer = pairs->list.transfers[pair];
    if (pairs->request->sizes.items[size])
        transfer.bytes = pairs->request->sizes.items[size];
    return transfer;
}

/* Rounds stand in the order of the report: a matrix for each size, or a table for each pair. */
static void add_rounds(Pairs *pairs, Plan *plan)
{
    const Request *request = pairs->request;
    Timing timing = run_timing(pairs->run);
    timing.samples = request->samples;
    timing.pause_us = request->pause_us;
    bool together = request->mode == MODE_TOGETHER || request->mode == MODE_TOGETHER_TWO_WAY;
    bool size_by_size = together || request_is_matrix(request);
    int pair_count = pairs->list.transfer_count;
    int size_count = request->sizes.count;
    Round *round = nullptr;
    for (int outer = 0; outer < (size_by_size ? size_count : pair_count); outer++)
        for (int inner = 0; inner < (size_by_size ? pair_count : size_count); inner++) {
            Transfer transfer = size_by_size ? sized(pairs, inner, outer) : sized(pairs, outer, inner);
            if (!together || inner == 0)
                round = plan_add_round(plan, timing);
            round_add(round, &transfer);
        }
    free(pairs->list.transfers);
    pairs->list = (Round){};
}

bool classic_plan(const Run *run, Plan *plan, Error *error)
{
    const Request *request = run->context;
    Pairs pairs = {.run = run, .request = request, .machine = &run->report.machine};
    if (!request_is_matrix(request)) {
        bool chosen = choose_named(&pairs, error);
        if (chosen)
            add_rounds(&pairs, plan);
        free(pairs.list.transfers);
        return chosen;
    }
    if (request->mode != MODE_TWO_WAY_MATRIX) {
        add_matrix(&pairs, false);
        add_rounds(&pairs, plan);
    }
    if (request->mode != MODE_ONE_WAY_MATRIX) {
        add_matrix(&pairs, true);
        add_rounds(&pairs, plan);
    }
    return true;
}
