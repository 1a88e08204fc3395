/* The rules about asynchronous copies: their arguments, signals and gates, and what must outlive them. */
#include "driver/engine.h"
#include "driver/process.h"
#include "driver/rules.h"

#include <amd_hsa_signal.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define GATED_COPIES_MAX 16
#define DEPENDENCIES_KEPT 4

/* One that a GPU has not finished. */
typedef struct Copy {
    Span dst;
    Span src;
    uint64_t executor;
    uint64_t completion;
    uint64_t dependencies[DEPENDENCIES_KEPT];
    bool saw_blocking_call;
    bool behind_gate;
} Copy;

static Copy *copies;
static int copy_count;

static atomic_bool profiles;
static atomic_bool has_profiled_copy;

hsa_signal_value_t signal_value(hsa_signal_t signal)
{
    return __atomic_load_n(&((const amd_signal_t *)as_pointer(signal.handle))->value, __ATOMIC_ACQUIRE);
}

bool agent_is_gpu(hsa_agent_t agent)
{
    hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
    RUNTIME(hsa_agent_get_info)(agent, HSA_AGENT_INFO_DEVICE, &type);
    return type == HSA_DEVICE_TYPE_GPU;
}

void rules_note_profiling(bool enabled)
{
    profiles = enabled;
}

void rules_forget_finished()
{
    int kept = 0;
    for (int i = 0; i < copy_count; i++)
        if (signal_value((hsa_signal_t){copies[i].completion}) > 0)
            copies[kept++] = copies[i];
    copy_count = kept;
}

static bool waits_for(const Copy *copy, uint64_t signal)
{
    for (int i = 0; i < DEPENDENCIES_KEPT; i++)
        if (copy->dependencies[i] == signal)
            return true;
    return false;
}

static bool completes_a_copy(uint64_t signal)
{
    for (int i = 0; i < copy_count; i++)
        if (copies[i].completion == signal)
            return true;
    return false;
}

static bool holds_up_a_copy(uint64_t signal)
{
    for (int i = 0; i < copy_count; i++)
        if (waits_for(&copies[i], signal))
            return true;
    return false;
}

void rules_note_blocking_call()
{
    pthread_mutex_lock(&driver_lock);
    for (int i = 0; i < copy_count; i++)
        copies[i].saw_blocking_call = true;
    pthread_mutex_unlock(&driver_lock);
}

void rules_note_refused_copy(hsa_signal_t completion)
{
    pthread_mutex_lock(&driver_lock);
    if (copy_count && copies[copy_count - 1].completion == completion.handle)
        copy_count--;
    pthread_mutex_unlock(&driver_lock);
}

void rules_check_not_in_flight(Span span, const char *action)
{
    for (int i = 0; i < copy_count; i++) {
        if (spans_overlap(span, copies[i].src) || spans_overlap(span, copies[i].dst)) {
            violation("in-flight", "the buffer at 0x%" PRIx64 " was %s before its copy had ended",
                      span.address, action);
            return;
        }
    }
}

static hsa_agent_t find_executor(const CopyCall *call)
{
    const char *reversed = getenv("HSA_REV_COPY_DIR");
    bool swaps = reversed && strcmp(reversed, "1") == 0;
    hsa_agent_t first = swaps ? call->dst_agent : call->src_agent;
    hsa_agent_t second = swaps ? call->src_agent : call->dst_agent;
    return agent_is_gpu(first) ? first : agent_is_gpu(second) ? second : (hsa_agent_t){};
}

void rules_check_copy(const CopyCall *call)
{
    if (!call->src_agent.handle || !call->dst_agent.handle || !call->completion.handle ||
        (call->dependency_count == 0) != (call->dependencies == nullptr)) {
        violation("copy-arguments",
                  "a copy needs two agents, a signal, and a list only if it has dependencies");
        return;
    }
    if (spans_overlap(call->src, call->dst))
        violation("overlap", "a copy's source and destination overlap at 0x%" PRIx64, call->dst.address);
    hsa_agent_t executor = find_executor(call);
    rules_check_span(call->src, executor);
    rules_check_span(call->dst, executor);
    has_profiled_copy = has_profiled_copy || profiles;

    Copy copy = {.dst = call->dst,
                 .src = call->src,
                 .executor = executor.handle,
                 .completion = call->completion.handle};
    for (uint32_t i = 0; i < MIN(call->dependency_count, DEPENDENCIES_KEPT); i++)
        copy.dependencies[i] = call->dependencies[i].handle;
    pthread_mutex_lock(&driver_lock);
    if (signal_value(call->completion) != 1 || completes_a_copy(copy.completion))
        violation("signal", "a copy's signal must be 1, and no other copy's");
    if (executor.handle)
        *APPEND(copies, copy_count) = copy;
    pthread_mutex_unlock(&driver_lock);
}

/* Only when the host opens it is a dependency known to be a gate, and not some kernel's signal. */
static void check_opening(uint64_t gate)
{
    for (int i = 0; i < copy_count; i++) {
        Copy *copy = &copies[i];
        copy->behind_gate = waits_for(copy, gate);
        int ahead = 0;
        for (const Copy *earlier = copies; earlier < copy; earlier++) {
            if (earlier->behind_gate) {
                copy->behind_gate |= waits_for(copy, earlier->completion);
                ahead += earlier->executor == copy->executor;
            }
        }
        if (copy->behind_gate && ahead == GATED_COPIES_MAX)
            violation("gate-depth", "more than %d copies of one GPU waited behind a gate", GATED_COPIES_MAX);
        if (copy->behind_gate && copy->saw_blocking_call && !ahead)
            violation("gate-blocking", "a blocking call was made while copies waited behind a gate");
    }
}

void rules_check_store(hsa_signal_t signal, hsa_signal_value_t value)
{
    const amd_signal_t *raw = as_pointer(signal.handle);
    pthread_mutex_lock(&driver_lock);
    if (raw->kind == AMD_SIGNAL_KIND_DOORBELL) {
        const Queue *queue = engine_queue_of_doorbell(raw->hardware_doorbell_ptr);
        if (queue && !aql_is_written(queue, (uint64_t)value))
            violation("doorbell", "the doorbell was rung for packet %" PRId64 ", which has no header yet",
                      value);
    } else if (completes_a_copy(signal.handle)) {
        violation("in-flight", "a signal was set before its copy had ended");
    } else if (holds_up_a_copy(signal.handle)) {
        if (value == 0)
            check_opening(signal.handle);
        else if (signal_value(signal) == 0)
            violation("gate", "a gate was closed again before its copies had ended");
    }
    pthread_mutex_unlock(&driver_lock);
}

void rules_check_destroy(hsa_signal_t signal)
{
    pthread_mutex_lock(&driver_lock);
    if (signal.handle && (completes_a_copy(signal.handle) || holds_up_a_copy(signal.handle)))
        violation("in-flight", "a signal was destroyed before its copy had ended");
    pthread_mutex_unlock(&driver_lock);
}

void rules_check_times(hsa_signal_t signal)
{
    pthread_mutex_lock(&driver_lock);
    if (completes_a_copy(signal.handle))
        violation("profiling", "a copy's times were read before it had ended");
    else if (!has_profiled_copy)
        violation("profiling", "a copy's times were read, but profiling was off when it was submitted");
    pthread_mutex_unlock(&driver_lock);
}

void rules_check_shut_down()
{
    pthread_mutex_lock(&driver_lock);
    int count;
    Queue *const *queues = engine_queues(&count);
    bool unfinished = copy_count > 0;
    for (int i = 0; i < count; i++)
        unfinished |= queues[i] && queues[i]->stopped;
    if (unfinished)
        violation("in-flight", "hsa_shut_down was called before all work had ended");
    copy_count = 0;
    rules_forget_allocations();
    pthread_mutex_unlock(&driver_lock);
}
