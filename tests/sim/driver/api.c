/*
 * ROCr's entry points, wrapped so that the engine knows when the program waits and the rules see what it
 * asks. Every call goes on to the real runtime.
 */
#include "driver/contents.h"
#include "driver/engine.h"
#include "driver/kfd.h"
#include "driver/process.h"
#include "driver/rules.h"

#include <dlfcn.h>
#include <string.h>

#define SUBMIT_NS 1000
#define WAKE_UP_NS 2000

static hsa_status_t checked(const char *name, hsa_status_t status)
{
    if (status == HSA_STATUS_ERROR_NOT_INITIALIZED)
        violation("initialised", "%s was called before hsa_init or after hsa_shut_down", name);
    if (kfd_belongs_to_parent())
        violation("fork", "%s was called in a child of the process that started ROCr", name);
    return status;
}

#define CALL(name, ...) checked(#name, RUNTIME(name)(__VA_ARGS__))

static hsa_status_t end_blocking(hsa_status_t status)
{
    engine_end_hurry();
    timeline_charge_host(SUBMIT_NS + WAKE_UP_NS);
    return status;
}

#define CALL_BLOCKING(name, ...)                                                                             \
    (rules_note_blocking_call(), engine_begin_hurry(), end_blocking(CALL(name, __VA_ARGS__)))

typedef struct Awaited {
    hsa_signal_t signal;
    hsa_signal_condition_t condition;
    hsa_signal_value_t value;
} Awaited;

static bool has_come(const void *context)
{
    const Awaited *awaited = context;
    hsa_signal_value_t value = signal_value(awaited->signal);
    switch (awaited->condition) {
    case HSA_SIGNAL_CONDITION_EQ:
        return value == awaited->value;
    case HSA_SIGNAL_CONDITION_NE:
        return value != awaited->value;
    case HSA_SIGNAL_CONDITION_LT:
        return value < awaited->value;
    default:
        return value >= awaited->value;
    }
}

static void await(Awaited awaited)
{
    engine_hold_back();
    if (has_come(&awaited))
        return;
    engine_run(has_come, &awaited);
    if (has_come(&awaited))
        timeline_charge_host(WAKE_UP_NS);
}

EXPORT hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                                    hsa_signal_value_t value, uint64_t timeout,
                                                    hsa_wait_state_t state)
{
    if (timeout == UINT64_MAX && !process_is_runtime_code(__builtin_return_address(0)))
        rules_check_endless_wait();
    await((Awaited){signal, condition, value});
    return RUNTIME(hsa_signal_wait_scacquire)(signal, condition, value, timeout, state);
}
ALSO_CALLED(hsa_signal_wait_relaxed, hsa_signal_wait_scacquire);
ALSO_CALLED(hsa_signal_wait_acquire, hsa_signal_wait_scacquire);

EXPORT hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal)
{
    await((Awaited){signal, HSA_SIGNAL_CONDITION_LT, 1});
    return RUNTIME(hsa_signal_load_scacquire)(signal);
}
ALSO_CALLED(hsa_signal_load_relaxed, hsa_signal_load_scacquire);

EXPORT void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value)
{
    engine_hold_back();
    rules_check_store(signal, value);
    RUNTIME(hsa_signal_store_screlease)(signal, value);
}
ALSO_CALLED(hsa_signal_store_relaxed, hsa_signal_store_screlease);
ALSO_CALLED(hsa_signal_store_release, hsa_signal_store_screlease);

EXPORT hsa_status_t hsa_signal_destroy(hsa_signal_t signal)
{
    rules_check_destroy(signal);
    return CALL(hsa_signal_destroy, signal);
}

static hsa_status_t end_submission(hsa_status_t status, hsa_signal_t completion)
{
    if (status != HSA_STATUS_SUCCESS)
        rules_note_refused_copy(completion);
    engine_hold_back();
    timeline_charge_host(SUBMIT_NS);
    return status;
}

EXPORT hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dst_agent, const void *src,
                                              hsa_agent_t src_agent, size_t bytes, uint32_t count,
                                              const hsa_signal_t *dependencies, hsa_signal_t completion)
{
    if (!bytes)
        violation("copy-size", "a copy of no bytes succeeds, and never signals");
    else
        rules_check_copy(&(CopyCall){{(uintptr_t)dst, bytes},
                                     {(uintptr_t)src, bytes},
                                     dst_agent,
                                     src_agent,
                                     count,
                                     dependencies,
                                     completion});
    return end_submission(CALL(hsa_amd_memory_async_copy, dst, dst_agent, src, src_agent, bytes, count,
                               dependencies, completion),
                          completion);
}

EXPORT hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *dst, const hsa_dim3_t *dst_offset,
                                                   const hsa_pitched_ptr_t *src, const hsa_dim3_t *src_offset,
                                                   const hsa_dim3_t *range, hsa_agent_t agent,
                                                   hsa_amd_copy_direction_t direction, uint32_t count,
                                                   const hsa_signal_t *dependencies, hsa_signal_t completion)
{
    if (range && !(range->x && range->y && range->z))
        violation("copy-size", "a copy of an empty box succeeds, and never signals");
    else
        rules_check_copy(&(CopyCall){{0, 0}, {0, 0}, agent, agent, count, dependencies, completion});
    return end_submission(CALL(hsa_amd_memory_async_copy_rect, dst, dst_offset, src, src_offset, range, agent,
                               direction, count, dependencies, completion),
                          completion);
}

EXPORT hsa_status_t hsa_amd_memory_fill(void *pointer, uint32_t word, size_t count)
{
    rules_check_fill((Span){(uintptr_t)pointer, count * sizeof word}, word);
    return CALL_BLOCKING(hsa_amd_memory_fill, pointer, word, count);
}

EXPORT hsa_status_t hsa_memory_copy(void *dst, const void *src, size_t bytes)
{
    return CALL_BLOCKING(hsa_memory_copy, dst, src, bytes);
}

EXPORT hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char *options)
{
    return CALL_BLOCKING(hsa_executable_freeze, executable, options);
}

/* ROCr carves small buffers from blocks that it has already, so the driver alone cannot refuse them all. */
static bool is_on_exhausted_gpu(Span span)
{
    pthread_mutex_lock(&driver_lock);
    const Buffer *buffer = memory_find(span);
    bool exhausted = buffer && world_fault(shared_world(), FAULT_OOM, buffer->node, NONE);
    pthread_mutex_unlock(&driver_lock);
    return exhausted;
}

EXPORT hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags,
                                                 void **pointer)
{
    if (!bytes)
        violation("allocation-size", "an allocation of no bytes");
    hsa_status_t status = CALL(hsa_amd_memory_pool_allocate, pool, bytes, flags, pointer);
    if (status != HSA_STATUS_SUCCESS)
        return status;
    Span span = {(uintptr_t)*pointer, bytes};
    if (is_on_exhausted_gpu(span)) {
        RUNTIME(hsa_amd_memory_pool_free)(*pointer);
        *pointer = nullptr;
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    rules_note_allocation(span, pool);
    return status;
}

EXPORT hsa_status_t hsa_amd_memory_pool_free(void *pointer)
{
    rules_check_release((uintptr_t)pointer);
    return CALL(hsa_amd_memory_pool_free, pointer);
}

EXPORT hsa_status_t hsa_memory_free(void *pointer)
{
    rules_check_release((uintptr_t)pointer);
    return CALL(hsa_memory_free, pointer);
}

EXPORT hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *agents,
                                                const uint32_t *flags, const void *pointer)
{
    for (uint32_t i = 0; agents && i < count; i++) {
        if (agent_is_gpu(agents[i]))
            continue;
        pthread_mutex_lock(&driver_lock);
        Buffer *buffer = memory_find((Span){(uintptr_t)pointer, 1});
        if (buffer)
            contents_grant_to_cpu(buffer);
        pthread_mutex_unlock(&driver_lock);
    }
    rules_check_grant((uintptr_t)pointer, agents, agents ? count : 0);
    return CALL(hsa_amd_agents_allow_access, count, agents, flags, pointer);
}

EXPORT hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable)
{
    rules_note_profiling(enable);
    return CALL(hsa_amd_profiling_async_copy_enable, enable);
}

EXPORT hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                          hsa_amd_profiling_async_copy_time_t *time)
{
    rules_check_times(signal);
    return CALL(hsa_amd_profiling_get_async_copy_time, signal, time);
}

EXPORT hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t handler, void *data)
{
    rules_note_handler();
    return CALL(hsa_amd_register_system_event_handler, handler, data);
}

EXPORT hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                                     void (*callback)(hsa_status_t, hsa_queue_t *, void *), void *data,
                                     uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **queue)
{
    if (!callback)
        rules_note_queue_without_callback();
    return CALL(hsa_queue_create, agent, size, type, callback, data, private_bytes, group_bytes, queue);
}

EXPORT hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data)
{
    return CALL(hsa_iterate_agents, visit, data);
}

/* The header declares it without a prototype. */
hsa_status_t hsa_shut_down(); /* NOLINT(readability-redundant-declaration) */

EXPORT hsa_status_t hsa_shut_down()
{
    rules_check_shut_down();
    return checked("hsa_shut_down", RUNTIME(hsa_shut_down)());
}

/* A program that opens ROCr itself asks that library for its functions, and would pass this one by. */
[[gnu::noinline]]
static void *find_wrapper(const char *name)
{
    Dl_info own;
    dladdr((void *)find_wrapper, &own);
    void *wrapper = process_dlsym()(dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
    dlerror();
    return wrapper;
}

EXPORT void *dlsym(void *library, const char *name)
{
    if (strncmp(name, "hsa_", strlen("hsa_")) == 0 && process_dlsym()(library, name)) {
        void *wrapper = find_wrapper(name);
        if (wrapper)
            return wrapper;
    }
    /* RTLD_NEXT goes by the caller's address, so this must be a jump: the library is always optimised. */
    return process_dlsym()(library, name);
}
