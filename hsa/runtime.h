/* ROCr's library: finding it, and the functions that we call. All of them are in ROCr 5.2. */
#pragma once

#include "model/report.h"

#include <hsa.h>
#include <hsa_ext_amd.h>

#define RUNTIME_FUNCTIONS(X)                                                                                 \
    X(init)                                                                                                  \
    X(shut_down)                                                                                             \
    X(status_string)                                                                                         \
    X(system_get_info)                                                                                       \
    X(iterate_agents)                                                                                        \
    X(agent_get_info)                                                                                        \
    X(amd_agent_iterate_memory_pools)                                                                        \
    X(amd_agent_memory_pool_get_info)                                                                        \
    X(amd_memory_pool_get_info)                                                                              \
    X(amd_memory_pool_allocate)                                                                              \
    X(amd_memory_pool_free)                                                                                  \
    X(amd_agents_allow_access)                                                                               \
    X(amd_memory_async_copy)                                                                                 \
    X(amd_memory_async_copy_rect)                                                                            \
    X(amd_memory_fill)                                                                                       \
    X(memory_copy)                                                                                           \
    X(signal_create)                                                                                         \
    X(signal_destroy)                                                                                        \
    X(signal_store_screlease)                                                                                \
    X(signal_wait_scacquire)                                                                                 \
    X(queue_create)                                                                                          \
    X(queue_destroy)                                                                                         \
    X(queue_load_read_index_scacquire)                                                                       \
    X(queue_add_write_index_relaxed)                                                                         \
    X(code_object_reader_create_from_memory)                                                                 \
    X(code_object_reader_destroy)                                                                            \
    X(executable_create_alt)                                                                                 \
    X(executable_load_agent_code_object)                                                                     \
    X(executable_freeze)                                                                                     \
    X(executable_get_symbol_by_name)                                                                         \
    X(executable_symbol_get_info)                                                                            \
    X(executable_destroy)                                                                                    \
    X(amd_profiling_async_copy_enable)                                                                       \
    X(amd_profiling_set_profiler_enabled)                                                                    \
    X(amd_profiling_get_async_copy_time)                                                                     \
    X(amd_profiling_get_dispatch_time)                                                                       \
    X(amd_register_system_event_handler)

#define RUNTIME_MEMBER(name) typeof(hsa_##name) *(name);
typedef struct Runtime {
    RUNTIME_FUNCTIONS(RUNTIME_MEMBER)
} Runtime;
#undef RUNTIME_MEMBER

/* Agent attributes that came after 5.2. An older runtime refuses them, and its headers lack their names. */
enum {
    AGENT_INFO_MEMORY_AVAIL = 0xA015,      /* 5.3 */
    AGENT_INFO_DRIVER_UID = 0xA112,        /* 5.7 */
    AGENT_INFO_NEAREST_CPU = 0xA113,       /* 6.0 */
    AGENT_INFO_MEMORY_PROPERTIES = 0xA114, /* 6.1 */
};

/* Loads the library for good, without starting it, and names its file and version in the environment. */
[[nodiscard]] bool runtime_load(Runtime *runtime, Report *report, Error *error);

/* False if the runtime does not know the attribute, which may be HSA's own, AMD's, or one of those above. */
bool runtime_query(const Runtime *runtime, hsa_agent_t agent, int attribute, void *value);

/* True on success. Otherwise the error reads "cannot ACTION: the runtime's own words". */
[[nodiscard]] bool runtime_check(const Runtime *runtime, hsa_status_t status, const char *action,
                                 Error *error);

/* Whether a variable that steers the runtime has exactly this value, which is how ROCr reads them. */
bool runtime_setting_is(const char *name, const char *value);
