#include "measure/staged.h"

/* Below this, hand-overs cost more than they overlap. */
#define SMALLEST_CHUNK (512 * KIB)

typedef enum Leg { LEG_INTO_RING, LEG_OUT_OF_RING } Leg;

typedef struct Pipeline {
    Arena *arena;
    const Flow *flow;
    const Work *whole;
} Pipeline;

typedef struct Chunk {
    uint64_t number;
    uint64_t offset;
    uint64_t bytes;
} Chunk;

static int lane_of(Leg leg, uint64_t chunk)
{
    return (int)(chunk % STAGED_CHUNKS) * 2 + (int)leg;
}

static void submit_leg(const Pipeline *pipeline, Leg leg, Chunk chunk)
{
    const Flow *flow = pipeline->flow;
    Work work = *pipeline->whole;
    work.pageable = false;
    work.args.width = chunk.bytes;
    int far_end = leg == LEG_INTO_RING ? work.src_device : work.dst_device;
    if (!machine_is_gpu(pipeline->arena->dispatcher->machine, far_end)) {
        work.kind = WORK_KERNEL;
        work.kernel = KERNEL_COPY;
        work.executor = far_end;
        work.beside_caller = true;
    }
    uint64_t in_ring =
        arena_address(pipeline->arena, &flow->ring, chunk.number % STAGED_CHUNKS, work.executor) +
        flow->transfer.offset;
    if (leg == LEG_INTO_RING) {
        work.args.src += chunk.offset;
        work.args.dst = in_ring;
        work.dst_device = flow->ring.device;
    } else {
        work.args.src = in_ring;
        work.args.dst += chunk.offset;
        work.src_device = flow->ring.device;
    }
    dispatcher_submit(pipeline->arena->dispatcher, lane_of(leg, chunk.number), &work);
}

/*
 * One leg is idle during the first chunk and the other during the last, so chunks are small at both ends. In
 * between they grow, since each costs the link a few microseconds. One past the last is empty.
 */
static Chunk chunk_at(const Pipeline *pipeline, uint64_t number, uint64_t offset)
{
    uint64_t left = pipeline->whole->args.width - offset;
    uint64_t wanted = MAX(roundup(MIN(offset, left / 2), PAGE_BYTES), SMALLEST_CHUNK);
    return (Chunk){number, offset, MIN(MIN(wanted, left), STAGED_CHUNK_BYTES)};
}

void staged_copy(Arena *arena, const Flow *flow, const Work *work)
{
    Pipeline pipeline = {arena, flow, work};
    Chunk previous = {};
    for (Chunk next = chunk_at(&pipeline, 0, 0); next.bytes || previous.bytes;) {
        if (next.bytes) {
            dispatcher_wait(arena->dispatcher, lane_of(LEG_OUT_OF_RING, next.number),
                            nullptr); /* frees its place */
            submit_leg(&pipeline, LEG_INTO_RING, next);
        }
        if (previous.bytes) {
            dispatcher_wait(arena->dispatcher, lane_of(LEG_INTO_RING, previous.number), nullptr);
            submit_leg(&pipeline, LEG_OUT_OF_RING, previous);
        }
        previous = next;
        next = chunk_at(&pipeline, next.number + 1, next.offset + next.bytes);
    }
    dispatcher_wait_all(arena->dispatcher);
}
