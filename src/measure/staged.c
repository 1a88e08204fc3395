#include "measure/staged.h"

/* Below this, hand-overs cost more than they overlap. */
#define SMALLEST_CHUNK (512 * KIB)

/* Measured on an H100: smaller chunks gain a tenth on the way to a GPU, and lose a third on the way back. */
#define LARGEST_CHUNK_TO_GPU (4 * MIB)
#define FEWEST_CHUNKS_TO_GPU 16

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
 * The threads are the slower leg, and the link's time for one chunk is not hidden behind them: the last on
 * the way to a GPU, the first on the way back. So chunks shrink towards that end. One past the last is empty.
 */
static Chunk chunk_at(const Pipeline *pipeline, uint64_t number, uint64_t offset)
{
    uint64_t bytes = pipeline->whole->args.width;
    uint64_t left = bytes - offset;
    bool to_gpu = pipeline->whole->dst_device == pipeline->flow->executor;
    uint64_t largest_to_gpu = MIN(bytes / FEWEST_CHUNKS_TO_GPU, LARGEST_CHUNK_TO_GPU);
    uint64_t tapered = to_gpu ? MIN(left / 3, largest_to_gpu) : offset / 2;
    uint64_t wanted = MAX(roundup(tapered, PAGE_BYTES), SMALLEST_CHUNK);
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
