#include "measure/arena.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static bool is_host_pool(Pool pool)
{
    return pool != POOL_DEVICE && pool != POOL_DEVICE_FINE;
}

static bool needs_pinning(const Dispatcher *dispatcher, Pool pool)
{
    return is_host_pool(pool) && pool != POOL_PAGEABLE && dispatcher->gpu && dispatcher->gpu->ops->pin;
}

static Backend *allocator(const Dispatcher *dispatcher, Pool pool)
{
    bool by_host = !dispatcher->gpu || pool == POOL_PAGEABLE || needs_pinning(dispatcher, pool);
    return by_host ? dispatcher->host : dispatcher->gpu;
}

void arena_init(Arena *arena, Dispatcher *dispatcher)
{
    size_t count = (size_t)dispatcher->machine->device_count;
    *arena = (Arena){.dispatcher = dispatcher,
                     .held = allocate(count, sizeof *arena->held),
                     .expected = footprint_make(dispatcher->machine),
                     .users = allocate(count * count, sizeof(bool))};
}

static void release(Arena *arena, Held *held)
{
    Buffer *buffer = &held->buffer;
    if (buffer->bytes == 0)
        return;
    Backend *gpu = arena->dispatcher->gpu;
    Backend *backend = allocator(arena->dispatcher, buffer->pool);
    dispatcher_allow(arena->dispatcher, buffer->bytes);
    if (needs_pinning(arena->dispatcher, buffer->pool))
        gpu->ops->unpin(gpu, buffer);
    backend->ops->release(backend, buffer);
    buffer->bytes = 0;
}

static void mark_users(const Machine *machine, const Flow *flow, bool *users)
{
    /* Both GPUs of a copy get access where they can, since HSA_REV_COPY_DIR has the other one work. */
    const int devices[] = {flow->transfer.src, flow->transfer.dst, flow->executor};
    for (size_t i = 0; i < FLOW_AREAS; i++) {
        const Area *area = flow_area(flow, i);
        int owner = area->device;
        for (size_t k = 0; area->slot_bytes && k < COUNT_OF(devices); k++) {
            int user = devices[k];
            bool may_work = user == flow->executor || machine_is_gpu(machine, user);
            if (may_work && machine_link(machine, user, owner)->access)
                users[owner * machine->device_count + user] = true;
        }
    }
}

void arena_expect(Arena *arena, const Plan *plan)
{
    const Machine *machine = arena->dispatcher->machine;
    size_t count = (size_t)machine->device_count;
    bool *users = allocate(count * count, sizeof(bool));
    footprint_free(&arena->expected);
    arena->expected = footprint_make(machine);
    for (int i = 0; i < plan->round_count; i++) {
        Flows flows = flows_make(machine, &plan->rounds[i]);
        footprint_cover(&arena->expected, &flows.footprint);
        for (int k = 0; k < flows.count; k++)
            mark_users(machine, &flows.items[k], users);
        flows_free(&flows);
    }
    for (size_t owner = 0; owner < count; owner++) {
        users[owner * count + owner] = true;
        bool same_users = memcmp(&users[owner * count], &arena->users[owner * count], count) == 0;
        for (int pool = 0; pool < POOL_COUNT; pool++)
            if (!same_users || arena->held[owner][pool].buffer.bytes != arena->expected.bytes[owner][pool])
                release(arena, &arena->held[owner][pool]);
    }
    memcpy(arena->users, users, count * count);
    free(users);
}

/* One back end's part of arena_provide. */
typedef struct Order {
    Arena *arena;
    const Footprint *needed;
    const bool (*lacking)[POOL_COUNT];
    Backend *backend;
} Order;

static void *fill_order(void *argument)
{
    const Order *order = argument;
    Arena *arena = order->arena;
    int count = order->needed->device_count;
    for (int i = 0; i < count * POOL_COUNT; i++) {
        int device = i / POOL_COUNT;
        Pool pool = (Pool)(i % POOL_COUNT);
        if (!order->lacking[device][pool] || allocator(arena->dispatcher, pool) != order->backend)
            continue;
        /* Where the size for all rounds cannot be had, this round's may be. */
        uint64_t least = order->needed->bytes[device][pool];
        uint64_t sizes[] = {MAX(arena->expected.bytes[device][pool], least), least};
        Held *held = &arena->held[device][pool];
        for (size_t k = 0; k < COUNT_OF(sizes) && held->buffer.bytes == 0; k++) {
            *held = (Held){
                .buffer = {device, pool, sizes[k], .users = &arena->users[(size_t)device * (size_t)count]}};
            if (!order->backend->ops->allocate(order->backend, &held->buffer, &held->exhausted, &held->error))
                held->buffer.bytes = 0;
        }
    }
    return nullptr;
}

static void finish_host_buffer(Arena *arena, Held *held)
{
    Backend *gpu = arena->dispatcher->gpu;
    Backend *host = arena->dispatcher->host;
    if (needs_pinning(arena->dispatcher, held->buffer.pool) &&
        !gpu->ops->pin(gpu, &held->buffer, &held->error)) {
        host->ops->release(host, &held->buffer);
        held->buffer.bytes = 0;
        return;
    }
    held->misplaced = !host_confirms_placement(host, &held->buffer);
}

void arena_provide(Arena *arena, const Footprint *needed)
{
    Dispatcher *dispatcher = arena->dispatcher;
    bool (*lacking)[POOL_COUNT] = allocate((size_t)needed->device_count, sizeof *lacking);
    uint64_t bytes = 0;
    for (int device = 0; device < needed->device_count; device++)
        for (int pool = 0; pool < POOL_COUNT; pool++)
            if (arena->held[device][pool].buffer.bytes < needed->bytes[device][pool]) {
                release(arena, &arena->held[device][pool]);
                lacking[device][pool] = true;
                bytes += MAX(arena->expected.bytes[device][pool], needed->bytes[device][pool]);
            }
    if (bytes) {
        /* A GPU's first allocation starts its context, which takes longer than touching the host's pages. */
        dispatcher_allow(dispatcher, bytes + GIB * (uint64_t)needed->device_count);
        Order for_host = {arena, needed, (const bool (*)[POOL_COUNT])lacking, dispatcher->host};
        Order for_gpu = {arena, needed, for_host.lacking, dispatcher->gpu};
        pthread_t thread;
        bool threaded = pthread_create(&thread, nullptr, fill_order, &for_host) == 0;
        fill_order(&for_gpu);
        if (threaded)
            pthread_join(thread, nullptr);
        else
            fill_order(&for_host);
    }
    for (int device = 0; device < needed->device_count; device++)
        for (int pool = 0; pool < POOL_COUNT; pool++)
            if (lacking[device][pool] && is_host_pool((Pool)pool) && arena->held[device][pool].buffer.bytes)
                finish_host_buffer(arena, &arena->held[device][pool]);
    free(lacking);
}

const Held *arena_held(const Arena *arena, const Area *area)
{
    return &arena->held[area->device][area->pool];
}

uint64_t arena_address(const Arena *arena, const Area *area, uint64_t slot, int executor)
{
    const Buffer *buffer = &arena_held(arena, area)->buffer;
    bool as_gpu = machine_is_gpu(arena->dispatcher->machine, executor) && area->pool != POOL_PAGEABLE;
    return (as_gpu ? buffer->address : (uintptr_t)buffer->host) + area->offset + slot * area->slot_bytes;
}
