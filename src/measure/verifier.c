#include "measure/verifier.h"

#include "measure/pattern.h"

#include <inttypes.h>
#include <string.h>

/* Guard bands and gaps. Each is the other's complement, so an overrun changes every byte it reaches. */
#define AROUND_SOURCE 0xA5
#define AROUND_DESTINATION 0x5A

/* The widest vector of any kernel. */
#define LINE_BYTES 64

/* What one slot should hold. */
typedef struct Image {
    const Area *area;
    uint64_t slot;
    Rows rows;
    uint64_t pitch;
    uint64_t offset;
    Pattern payload;
    Pattern around;
    bool chain; /* a chase's links instead of the payload */
} Image;

static Image source_image(const Flow *flow)
{
    Rows rows = transfer_rows(&flow->transfer);
    return (Image){&flow->src,
                   0,
                   rows,
                   rows.src_pitch,
                   flow->transfer.offset,
                   flow->pattern,
                   pattern_of_byte(AROUND_SOURCE),
                   flow->transfer.op == OP_CHASE};
}

static Image destination_image(const Flow *flow, int slot, Pattern payload)
{
    Rows rows = transfer_rows(&flow->transfer);
    return (Image){&flow->dst,
                   (uint64_t)slot,
                   rows,
                   rows.dst_pitch,
                   flow->transfer.offset,
                   payload,
                   pattern_of_byte(AROUND_DESTINATION),
                   false};
}

static uint64_t span_bytes(const Image *image)
{
    return image->rows.count * image->pitch;
}

/* The pattern starts afresh after these bytes, so that the rest is written and checked in whole vectors. */
static uint64_t head_bytes(const Image *image)
{
    return MIN((0 - image->offset) % LINE_BYTES, image->rows.width);
}

static uint64_t around_bytes(const Image *image)
{
    return 2 * GUARD_BYTES + span_bytes(image) - image->rows.count * image->rows.width;
}

static uint64_t tally_address(const Arena *arena, const Flow *flow, int slot, int device)
{
    const Area *area = machine_is_gpu(arena->dispatcher->machine, device) ? &flow->tallies : &flow->mirror;
    return arena_address(arena, area, 0, device) + (uint64_t)slot * TALLIES_PER_SLOT * sizeof(Tally);
}

uint64_t verifier_tally_address(const Arena *arena, const Flow *flow, int slot)
{
    return tally_address(arena, flow, slot, flow->checker);
}

static Tally *mirror_of(const Arena *arena, const Flow *flow, int slot)
{
    return (Tally *)(uintptr_t)tally_address(arena, flow, slot, flow->mirror.device);
}

static void launch(Arena *arena, const Flow *flow, KernelId kernel, int device, KernelArgs args)
{
    Work work = {.kernel = kernel,
                 .args = args,
                 .executor = device,
                 .src_device = device,
                 .dst_device = device,
                 .takes_turns = true};
    if (kernel == KERNEL_COLLECT)
        work.dst_device = flow->mirror.device;
    dispatcher_submit(arena->dispatcher, flow->lane, &work);
}

/* Writes the image, or checks it into the tallies of `tally_slot`, on the device that holds it. */
static void apply(Arena *arena, const Flow *flow, const Image *image, KernelId kernel, int tally_slot)
{
    int device = image->area->device;
    uint64_t start = arena_address(arena, image->area, image->slot, device) + PAYLOAD_OFFSET + image->offset;
    uint64_t head = head_bytes(image);
    const Rows *rows = &image->rows;
    const struct {
        uint64_t tally, address, width, rows, pitch;
    } parts[] = {
        {TALLY_PAYLOAD, start + head, rows->width - head, rows->count, image->pitch},
        {TALLY_HEAD, start, head, 1, head},
        {TALLY_AROUND, start - GUARD_BYTES, GUARD_BYTES, 2, GUARD_BYTES + span_bytes(image)},
        {TALLY_AROUND, start + rows->width, image->pitch - rows->width, rows->count, image->pitch},
    };
    for (size_t i = 0; i < (image->chain ? 1 : COUNT_OF(parts)); i++) {
        KernelArgs args = {.width = parts[i].width,
                           .rows = parts[i].rows,
                           .pattern = parts[i].tally == TALLY_AROUND ? image->around : image->payload};
        if (kernel == KERNEL_CHECK) {
            args.src = parts[i].address;
            args.src_pitch = parts[i].pitch;
            args.tally = tally_address(arena, flow, tally_slot, device) + parts[i].tally * sizeof(Tally);
        } else {
            args.dst = parts[i].address;
            args.dst_pitch = parts[i].pitch;
        }
        if (args.width)
            launch(arena, flow, image->chain ? KERNEL_CHAIN : kernel, device, args);
    }
}

static Image image_on_host(const Flow *flow, const Image *image)
{
    Image copy = *image;
    copy.area = &flow->readback;
    copy.slot = 0;
    return copy;
}

/* Copies a whole slot between a GPU and the host, after what the lane holds, and waits. */
static void ferry(Arena *arena, const Flow *flow, const Image *from, const Image *to, int gpu)
{
    uint64_t skipped = PAYLOAD_OFFSET + from->offset - GUARD_BYTES;
    Work work = {.kind = WORK_COPY,
                 .executor = gpu,
                 .src_device = from->area->device,
                 .dst_device = to->area->device,
                 .args = {.src = arena_address(arena, from->area, from->slot, gpu) + skipped,
                          .dst = arena_address(arena, to->area, to->slot, gpu) + skipped,
                          .width = span_bytes(from) + 2 * GUARD_BYTES,
                          .rows = 1}};
    dispatcher_wait(arena->dispatcher, flow->lane, nullptr);
    dispatcher_submit(arena->dispatcher, flow->lane, &work);
    dispatcher_wait(arena->dispatcher, flow->lane, nullptr);
}

static void write_image(Arena *arena, const Flow *flow, const Image *image)
{
    if (!area_needs_readback(arena->dispatcher->machine, image->area)) {
        apply(arena, flow, image, KERNEL_PATTERN, 0);
        return;
    }
    Image on_host = image_on_host(flow, image);
    apply(arena, flow, &on_host, KERNEL_PATTERN, 0);
    ferry(arena, flow, &on_host, image, image->area->device);
}

static void check_image(Arena *arena, const Flow *flow, const Image *image, int tally_slot)
{
    if (!area_needs_readback(arena->dispatcher->machine, image->area)) {
        apply(arena, flow, image, KERNEL_CHECK, tally_slot);
        return;
    }
    /* Poisoned too, or a read that brought nothing back would pass on what the host still held. */
    Image on_host = image_on_host(flow, image);
    Image poisoned = on_host;
    poisoned.payload = pattern_poison(image->payload);
    apply(arena, flow, &poisoned, KERNEL_PATTERN, 0);
    ferry(arena, flow, image, &on_host, image->area->device);
    apply(arena, flow, &on_host, KERNEL_CHECK, tally_slot);
}

void verifier_write_source(Arena *arena, const Flow *flow)
{
    Image image = source_image(flow);
    if (flow->src.slot_bytes)
        write_image(arena, flow, &image);
}

static uint64_t tally_bytes(int slots)
{
    return (uint64_t)slots * TALLIES_PER_SLOT * sizeof(Tally);
}

void verifier_poison(Arena *arena, const Flow *flow, int slots)
{
    memset(mirror_of(arena, flow, 0), 0, tally_bytes(slots));
    if (flow->tallies.slot_bytes)
        launch(arena, flow, KERNEL_PATTERN, flow->checker,
               (KernelArgs){
                   .dst = verifier_tally_address(arena, flow, 0), .width = tally_bytes(slots), .rows = 1});
    for (int slot = 0; flow->dst.slot_bytes && slot < slots; slot++) {
        Image image = destination_image(flow, slot, pattern_poison(flow->pattern));
        write_image(arena, flow, &image);
    }
}

void verifier_check(Arena *arena, const Flow *flow, int slots)
{
    for (int slot = 0; flow->dst.slot_bytes && slot < slots; slot++) {
        Image image = destination_image(flow, slot, flow->pattern);
        check_image(arena, flow, &image, slot);
    }
    if (flow->tallies.slot_bytes)
        launch(arena, flow, KERNEL_COLLECT, flow->checker,
               (KernelArgs){.src = verifier_tally_address(arena, flow, 0),
                            .dst = arena_address(arena, &flow->mirror, 0, flow->checker),
                            .width = tally_bytes(slots),
                            .rows = 1});
}

typedef struct Totals {
    uint64_t examined, sum, bad, poisoned, not_first;
} Totals;

static Totals add_up(const Tally *tally)
{
    Totals totals = {};
    for (int i = 0; i < TALLY_COLUMNS; i++) {
        totals.examined += tally->examined[i];
        totals.sum += tally->sum[i];
        totals.bad += tally->bad[i];
        totals.poisoned += tally->poisoned[i];
        totals.not_first = MAX(totals.not_first, tally->not_first[i]);
    }
    return totals;
}

static Verdict verdict_of(Status status)
{
    return (Verdict){.status = status, .bad_bytes = UNKNOWN, .first_bad_offset = UNKNOWN};
}

static Verdict incomplete(uint64_t examined, uint64_t wanted, const char *unit)
{
    Verdict verdict = verdict_of(STATUS_ERROR);
    error_set(&verdict.why, "the check covered %" PRIu64 " of %" PRIu64 " %s, so it proves nothing", examined,
              wanted, unit);
    return verdict;
}

static Verdict judge_image(const Tally *tallies, const Image *image)
{
    Totals head = add_up(&tallies[TALLY_HEAD]);
    Totals payload = add_up(&tallies[TALLY_PAYLOAD]);
    Totals around = add_up(&tallies[TALLY_AROUND]);
    uint64_t first_bad = head.bad ? ~head.not_first : head_bytes(image) + ~payload.not_first;
    payload.examined += head.examined;
    payload.bad += head.bad;
    payload.poisoned += head.poisoned;
    uint64_t bytes = image->rows.count * image->rows.width;
    if (payload.examined != bytes || around.examined != around_bytes(image))
        return incomplete(payload.examined + around.examined, bytes + around_bytes(image), "bytes");
    Verdict verdict = verdict_of(payload.bad || around.bad ? STATUS_CORRUPT : STATUS_OK);
    if (payload.bad) {
        verdict.bad_bytes = (int64_t)payload.bad;
        verdict.first_bad_offset = (int64_t)first_bad;
        const char *kind = payload.poisoned == bytes                            ? "nothing arrived"
                           : payload.poisoned == payload.bad && payload.bad > 1 ? "part never arrived"
                                                                                : "bits flipped";
        error_set(&verdict.why, "%s: %" PRIu64 " bad byte%s of %" PRIu64 ", the first at offset %" PRId64,
                  kind, payload.bad, payload.bad == 1 ? "" : "s", bytes, verdict.first_bad_offset);
    } else if (around.bad) {
        verdict.bad_bytes = (int64_t)around.bad;
        error_set(&verdict.why, "overrun: %" PRIu64 " bad byte%s in the guard bands and gaps around the data",
                  around.bad, around.bad == 1 ? "" : "s");
    }
    return verdict;
}

static Verdict judge_sum(const Tally *tally, uint64_t examined, const char *unit, uint64_t sum)
{
    Totals totals = add_up(tally);
    if (totals.examined != examined)
        return incomplete(totals.examined, examined, unit);
    Verdict verdict = verdict_of(totals.sum == sum ? STATUS_OK : STATUS_CORRUPT);
    if (totals.sum != sum)
        error_set(&verdict.why, "what was read does not add up to what was written");
    return verdict;
}

Verdict verifier_verdict(const Arena *arena, const Flow *flow, int slot, uint64_t repeats)
{
    const Transfer *transfer = &flow->transfer;
    const Tally *tallies = mirror_of(arena, flow, slot);
    if (transfer->op == OP_READ)
        return judge_sum(tallies, repeats * transfer->bytes, "bytes",
                         repeats * pattern_sum(flow->pattern, transfer->bytes));
    if (transfer->op == OP_CHASE) {
        Walk walk = chain_walk(transfer_rows(transfer).count, flow_chase_start(flow, slot), transfer->hops);
        return judge_sum(tallies, repeats * transfer->hops, "links", repeats * walk.sum);
    }
    Image image = destination_image(flow, slot, flow->pattern);
    return judge_image(tallies, &image);
}

Verdict verifier_prove_readback(Arena *arena, const Flow *flow)
{
    const Machine *machine = arena->dispatcher->machine;
    Image images[] = {source_image(flow), destination_image(flow, 0, flow->pattern)};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        Image *image = &images[i];
        if (!area_needs_readback(machine, image->area))
            continue;
        image->chain = false;
        memset(mirror_of(arena, flow, 0), 0, tally_bytes(1));
        write_image(arena, flow, image);
        check_image(arena, flow, image, 0);
        dispatcher_wait(arena->dispatcher, flow->lane, nullptr);
        Verdict verdict = judge_image(mirror_of(arena, flow, 0), image);
        if (verdict.status == STATUS_OK)
            continue;
        error_set(&verdict.why, "data sent from CPU %d to %s and back was damaged (%s)",
                  flow->readback.device, device_label(&machine->devices[image->area->device]).text,
                  verdict.why.message);
        if (!transfer_uses(&flow->transfer, flow->readback.device)) {
            verdict.status = STATUS_ERROR;
            error_set(&verdict.why, "cannot be verified: %s", verdict.why.message);
        }
        return verdict;
    }
    return verdict_of(STATUS_OK);
}
