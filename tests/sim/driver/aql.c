/* The packets of a compute queue. They run strictly one after another. */
#include "driver/dispatch.h"
#include "driver/events.h"
#include "driver/process.h"
#include "driver/work.h"

#include <amd_hsa_signal.h>

typedef union Packet {
    _Atomic uint16_t header;
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier; /* every type has its signal in the same place */
} Packet;

static Packet *packet_at(const Queue *queue, uint64_t index)
{
    return (Packet *)queue->ring + index % (queue->ring_bytes / sizeof(Packet));
}

static unsigned type_of(const Packet *packet)
{
    return packet->header & ((1U << HSA_PACKET_HEADER_WIDTH_TYPE) - 1);
}

bool aql_is_written(const Queue *queue, uint64_t index)
{
    return index < queue->position || type_of(packet_at(queue, index)) != HSA_PACKET_TYPE_INVALID;
}

static amd_signal_t *reach_signal(Queue *queue, hsa_signal_t signal)
{
    return signal.handle ? work_reach(queue, (Span){signal.handle, sizeof(amd_signal_t)}) : nullptr;
}

static bool barrier_is_open(Queue *queue, const Packet *packet)
{
    unsigned open = 0;
    unsigned closed = 0;
    for (size_t i = 0; i < COUNT_OF(packet->barrier.dep_signal); i++) {
        const amd_signal_t *signal = reach_signal(queue, packet->barrier.dep_signal[i]);
        if (signal)
            (*(__atomic_load_n(&signal->value, __ATOMIC_ACQUIRE) == 0 ? &open : &closed))++;
    }
    return !queue->stopped && (type_of(packet) == HSA_PACKET_TYPE_BARRIER_OR ? open > 0 : closed == 0);
}

static bool is_profiled(const Queue *queue)
{
    const char *start = (const char *)queue->read_pointer - offsetof(amd_queue_t, read_dispatch_id);
    return ((const amd_queue_t *)start)->queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING;
}

static void retire(Queue *queue, Packet *packet, uint64_t doorbell)
{
    amd_signal_t *signal = reach_signal(queue, packet->barrier.completion_signal);
    /* Only a packet that was waiting already can have overlapped this one. */
    const Packet *next = packet_at(queue, queue->position + 1);
    queue->overlaps = queue->dispatched && doorbell > queue->position &&
                      type_of(next) == HSA_PACKET_TYPE_KERNEL_DISPATCH &&
                      !(next->header & (1U << HSA_PACKET_HEADER_BARRIER));
    queue->dispatched = false;
    packet->header = HSA_PACKET_TYPE_INVALID;
    *queue->read_pointer = ++queue->position;
    if (!signal)
        return;
    if (is_profiled(queue)) {
        signal->start_ts = queue->start_ticks;
        signal->end_ts = timeline_ticks();
    }
    /* The program may destroy the signal as soon as its value changes. */
    uint32_t event = signal->event_mailbox_ptr ? signal->event_id : 0;
    __atomic_fetch_sub(&signal->value, 1, __ATOMIC_SEQ_CST);
    event_set(event, true);
}

bool aql_step(Queue *queue, uint64_t doorbell)
{
    Packet *packet = packet_at(queue, queue->position);
    if (!queue->dispatched) {
        if (queue->position > doorbell)
            return false;
        queue->start_ticks = timeline_ticks();
        switch (type_of(packet)) {
        case HSA_PACKET_TYPE_INVALID:
            return false;
        case HSA_PACKET_TYPE_KERNEL_DISPATCH:
            queue->dispatched = true;
            dispatch_start(queue, &packet->dispatch);
            return true;
        case HSA_PACKET_TYPE_BARRIER_AND:
        case HSA_PACKET_TYPE_BARRIER_OR:
            if (!barrier_is_open(queue, packet))
                return false;
            break;
        case HSA_PACKET_TYPE_VENDOR_SPECIFIC: /* ROCr's cache flush after it loads code */
            break;
        default:
            unsupported("unknown AQL packet type %u", type_of(packet));
        }
    }
    retire(queue, packet, doorbell);
    return true;
}
