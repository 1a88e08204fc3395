#include "model/transfer.h"

Names op_names = {"copy", "fill", "read", "chase", nullptr};
Names engine_names = {"copy", "kernel", "cpu", "staged", nullptr};
Names by_names = {"src", "dst", nullptr};
Names memory_kind_names = {"pinned", "pageable", "fine", nullptr};
Names shape_names = {"linear", "pitched", "strided", nullptr};
Names caveat_names = {"reduced", "cached", "misplaced", "throttled", "busy", nullptr};

static const Field transfer_fields[] = {
    ENUM(Transfer, op, op_names),
    REQUIRED(Transfer, src),
    REQUIRED(Transfer, dst),
    FIELD(Transfer, two_way),
    REQUIRED(Transfer, bytes),
    FIELD(Transfer, offset),
    ENUM(Transfer, engine, engine_names),
    ENUM(Transfer, by, by_names),
    FIELD(Transfer, via),
    ENUM(Transfer, memory, memory_kind_names),
    FIELD(Transfer, coarse_host),
    ENUM(Transfer, shape, shape_names),
    FIELD(Transfer, width),
    FIELD(Transfer, src_pitch),
    FIELD(Transfer, dst_pitch),
    FIELD(Transfer, depth),
    FIELD(Transfer, hops),
    FIELD(Transfer, value_bytes),
    HEX(Transfer, value_low),
    HEX(Transfer, value_high),
    FIELD(Transfer, test),
    FIELD(Transfer, fixed_size),
    FLAGS(Transfer, caveats, caveat_names),
};
const Record transfer_record = RECORD(Transfer, transfer_fields);

Transfer transfer_make(const Machine *machine, Op op, int src, int dst, Engine engine, uint64_t bytes)
{
    Transfer transfer = {.op = op, .src = src, .dst = dst, .via = UNKNOWN, .engine = engine, .bytes = bytes};
    if (!machine_is_gpu(machine, transfer_executor(machine, &transfer)))
        transfer.engine = ENGINE_CPU;
    return transfer;
}

Transfer transfer_reversed(const Transfer *transfer)
{
    Transfer reversed = *transfer;
    reversed.src = transfer->dst;
    reversed.dst = transfer->src;
    reversed.src_pitch = transfer->dst_pitch;
    reversed.dst_pitch = transfer->src_pitch;
    return reversed;
}

int transfer_executor(const Machine *machine, const Transfer *transfer)
{
    if (transfer->via > 0)
        return transfer->via;
    if (transfer->op != OP_COPY)
        return transfer->op == OP_FILL ? transfer->src : transfer->dst;
    int preferred = transfer->by == BY_SRC ? transfer->src : transfer->dst;
    int other = transfer->by == BY_SRC ? transfer->dst : transfer->src;
    bool wants_gpu = transfer->engine != ENGINE_CPU;
    bool other_suits_better =
        machine_is_gpu(machine, preferred) != wants_gpu && machine_is_gpu(machine, other) == wants_gpu;
    return other_suits_better ? other : preferred;
}

static bool has_path_one_way(const Machine *machine, const Transfer *transfer, Error *why)
{
    int executor = transfer_executor(machine, transfer);
    int other = executor == transfer->src ? transfer->dst : transfer->src;
    bool holds_data[] = {transfer->op != OP_FILL, transfer->op == OP_FILL || transfer->op == OP_COPY};
    const Device *ends[] = {&machine->devices[transfer->src], &machine->devices[transfer->dst]};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (holds_data[i] && ends[i]->memory_bytes == 0)
            return error_set(why, "%s has no memory", device_label(ends[i]).text);
    if (machine_link(machine, executor, other)->access)
        return true;
    const Device *owner = &machine->devices[other];
    error_set(why, "%s has no access to the memory of %s", device_label(&machine->devices[executor]).text,
              device_label(owner).text);
    if (device_has_small_bar(owner))
        TEXT_APPEND(why->message, ", whose BAR covers only %s",
                    text_bytes((uint64_t)device_window_bytes(owner)).text);
    return false;
}

bool transfer_has_path(const Machine *machine, const Transfer *transfer, Error *why)
{
    Transfer back = transfer_reversed(transfer);
    return has_path_one_way(machine, transfer, why) &&
           (!transfer->two_way || has_path_one_way(machine, &back, why));
}

bool transfer_same_way(const Transfer *a, const Transfer *b)
{
    return a->src == b->src && a->dst == b->dst && a->op == b->op && a->two_way == b->two_way &&
           a->engine == b->engine && a->by == b->by && a->memory == b->memory && a->shape == b->shape;
}

int transfer_classic_factor(const Transfer *transfer)
{
    return transfer->op == OP_COPY && transfer->src == transfer->dst ? 2 : 1;
}

bool transfer_uses(const Transfer *transfer, int device)
{
    return transfer->src == device || transfer->dst == device ||
           (transfer->via > 0 && transfer->via == device);
}

Phrase transfer_label(const Machine *machine, const Transfer *transfer)
{
    Phrase label = device_label(&machine->devices[transfer->src]);
    if (transfer->src == transfer->dst)
        TEXT_APPEND(label.text, " to itself");
    else
        TEXT_APPEND(label.text, " %s %s", transfer->two_way ? "to and from" : "to",
                    device_label(&machine->devices[transfer->dst]).text);
    if (transfer->via > 0)
        TEXT_APPEND(label.text, " by %s", device_label(&machine->devices[transfer->via]).text);
    return label;
}
