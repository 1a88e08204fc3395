/* The packets of a copy engine, as ROCr's sdma_registers.h lays them out for gfx9 to gfx11. */
#include "base/clock.h"
#include "driver/contents.h"
#include "driver/events.h"
#include "driver/process.h"
#include "driver/work.h"

#include <string.h>

typedef enum Opcode {
    OP_NOP = 0,
    OP_COPY = 1,
    OP_FENCE = 5,
    OP_TRAP = 6,
    OP_POLL = 8,
    OP_ATOMIC = 10,
    OP_FILL = 11,
    OP_TIMESTAMP = 13,
    OP_CACHE_CONTROL = 17,
} Opcode;

/* The low half of a copy's header. */
#define LINEAR_COPY OP_COPY
#define WINDOW_COPY (4 << 8 | OP_COPY)
#define LINEAR_WORDS 7
#define WINDOW_WORDS 13
#define POLLS_MEMORY (1U << 31)

static uint64_t field(uint32_t word, unsigned first_bit, unsigned bits)
{
    return word >> first_bit & ((1U << bits) - 1);
}

static uint64_t address_at(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

static Span linear_source(const uint32_t *packet)
{
    return (Span){address_at(&packet[3]), field(packet[1], 0, 30) + 1};
}

/* ROCr may cut one copy into many packets, and they cost one start. Returns the words used. */
static size_t copy_linear(Queue *queue, const uint32_t *first, const uint32_t *end)
{
    Span src = linear_source(first);
    uint64_t dst = address_at(&first[5]);
    const uint32_t *next = first + LINEAR_WORDS;
    for (; next < end && field(next[0], 0, 16) == LINEAR_COPY; next += LINEAR_WORDS) {
        if (linear_source(next).address != src.address + src.bytes || address_at(&next[5]) != dst + src.bytes)
            break;
        src.bytes += linear_source(next).bytes;
    }
    work_start_copy(queue, dst, src);
    return (size_t)(next - first);
}

/* One end of a copy of a box, in bytes. */
typedef struct Window {
    Span span;
    uint64_t pitch;
    uint64_t slice;
} Window;

typedef struct Box {
    uint64_t width;
    uint64_t rows;
    uint64_t slices;
    Window src;
    Window dst;
} Box;

static Window read_window(const uint32_t *words, uint64_t element, const Box *box)
{
    Window window = {.pitch = (field(words[3], 13, 19) + 1) * element,
                     .slice = (field(words[4], 0, 28) + 1) * element};
    window.span.address = address_at(words) + field(words[2], 0, 14) * element +
                          field(words[2], 16, 14) * window.pitch + field(words[3], 0, 11) * window.slice;
    window.span.bytes = (box->slices - 1) * window.slice + (box->rows - 1) * window.pitch + box->width;
    return window;
}

static Box read_box(const uint32_t *packet)
{
    uint64_t element = UINT64_C(1) << field(packet[0], 29, 3);
    Box box = {.width = (field(packet[11], 0, 14) + 1) * element,
               .rows = field(packet[11], 16, 14) + 1,
               .slices = field(packet[12], 0, 11) + 1};
    box.src = read_window(&packet[1], element, &box);
    box.dst = read_window(&packet[6], element, &box);
    return box;
}

typedef struct Tiles {
    const uint32_t *first;
    const uint32_t *end;
} Tiles;

static void perform_boxes(Queue *, const Work *work)
{
    const Tiles *tiles = work->details;
    for (const uint32_t *packet = tiles->first; packet < tiles->end; packet += WINDOW_WORDS) {
        Box box = read_box(packet);
        const char *src = contents_bytes(box.src.span);
        char *dst = contents_bytes(box.dst.span);
        for (uint64_t slice = 0; slice < box.slices; slice++)
            for (uint64_t row = 0; row < box.rows; row++)
                memmove(dst + slice * box.dst.slice + row * box.dst.pitch,
                        src + slice * box.src.slice + row * box.src.pitch, box.width);
    }
}

static Span hull(Span a, Span b)
{
    uint64_t start = MIN(a.address, b.address);
    return (Span){start, MAX(a.address + a.bytes, b.address + b.bytes) - start};
}

/* Likewise for the tiles of one box. */
static size_t copy_windows(Queue *queue, const uint32_t *first, const uint32_t *end)
{
    Box box = read_box(first);
    Tiles tiles = {first, first};
    Work work = {.purpose = PURPOSE_COPY,
                 .src = box.src.span,
                 .dst = box.dst.span,
                 .result = {box.dst.span.address, box.width},
                 .perform = perform_boxes,
                 .details = &tiles};
    for (; tiles.end < end && field(tiles.end[0], 0, 16) == WINDOW_COPY; tiles.end += WINDOW_WORDS) {
        box = read_box(tiles.end);
        work.src = hull(work.src, box.src.span);
        work.dst = hull(work.dst, box.dst.span);
        work.bytes += box.width * box.rows * box.slices;
    }
    work_start(queue, &work);
    return (size_t)(tiles.end - first);
}

static void *operand(Queue *queue, const uint32_t *packet, uint64_t bytes)
{
    static _Atomic uint64_t nowhere; /* for a queue that this has just stopped */
    void *cell = work_reach(queue, (Span){address_at(&packet[1]), bytes});
    return cell ? cell : (void *)&nowhere;
}

static uint64_t skew_ticks(const Queue *queue)
{
    const Fault *fault = world_fault(shared_world(), FAULT_SKEW, queue->gpu, NONE);
    return fault ? (uint64_t)fault->values[0] * NS_PER_US / TICK_NS : 0;
}

/* Returns the words used: 0 if the packet must wait. */
static size_t run_packet(Queue *queue, const uint32_t *packet, const uint32_t *end)
{
    switch (field(packet[0], 0, 8)) {
    case OP_NOP:
        return 1 + field(packet[0], 16, 14);
    case OP_COPY:
        if (field(packet[0], 0, 16) == LINEAR_COPY)
            return copy_linear(queue, packet, end);
        if (field(packet[0], 0, 16) == WINDOW_COPY)
            return copy_windows(queue, packet, end);
        break;
    case OP_FENCE:
        *(_Atomic uint32_t *)operand(queue, packet, 4) = packet[3];
        return 4;
    case OP_TRAP:
        event_set((uint32_t)field(packet[1], 0, 28), true);
        return 2;
    case OP_POLL:
        if ((packet[0] & POLLS_MEMORY) &&
            (*(_Atomic uint32_t *)operand(queue, packet, 4) & packet[4]) != packet[3])
            return 0;
        return 6;
    case OP_ATOMIC:
        *(_Atomic uint64_t *)operand(queue, packet, 8) += address_at(&packet[3]);
        return 8;
    case OP_FILL:
        work_start_fill(queue, (Span){address_at(&packet[1]), field(packet[4], 0, 22) / 4 * 4 + 4},
                        packet[3]);
        return 5;
    case OP_TIMESTAMP:
        *(_Atomic uint64_t *)operand(queue, packet, 8) = timeline_ticks() + skew_ticks(queue);
        return 3;
    case OP_CACHE_CONTROL:
        return 5;
    default:
        break;
    }
    unsupported("unknown SDMA packet 0x%08x", packet[0]);
}

bool sdma_step(Queue *queue, uint64_t doorbell)
{
    if (queue->position >= doorbell)
        return false;
    /* ROCr pads to the end of the ring, so no packet wraps. */
    uint64_t offset = queue->position % queue->ring_bytes;
    const uint32_t *packet = (const uint32_t *)(queue->ring + offset);
    uint64_t ready_bytes = MIN(doorbell - queue->position, queue->ring_bytes - offset);
    size_t words = run_packet(queue, packet, (const uint32_t *)(queue->ring + offset + ready_bytes));
    queue->position += words * sizeof *packet;
    if (!queue->flow.running && !queue->stopped)
        *queue->read_pointer = queue->position;
    return words > 0;
}
