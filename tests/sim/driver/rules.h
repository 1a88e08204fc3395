/*
 * The rules of using HSA that show in its calls, and that real hardware punishes only now and then. A broken
 * one goes to the ledger, and the call goes ahead. docs/simulator.md lists them.
 */
#pragma once

#include "driver/memory.h"

#include <elf.h>
#include <hsa_ext_amd.h>

typedef struct CopyCall {
    Span dst; /* both are empty for a box */
    Span src;
    hsa_agent_t dst_agent;
    hsa_agent_t src_agent;
    uint32_t dependency_count;
    const hsa_signal_t *dependencies;
    hsa_signal_t completion;
} CopyCall;

/* These need the driver's lock. */
void rules_forget_allocations();
void rules_check_not_in_flight(Span span, const char *action);
void rules_forget_finished();
void rules_check_dispatch(const hsa_kernel_dispatch_packet_t *packet, const Elf64_Ehdr *object,
                          const KernelArgs *args);
void rules_note_write(int gpu, Span span);
void rules_check_flushed(int gpu, Span span);

/* The rest take the lock themselves. Those that check come before the call. */
void rules_note_allocation(Span span, hsa_amd_memory_pool_t pool);
void rules_note_handler();
void rules_note_queue_without_callback();
void rules_note_profiling(bool enabled);
void rules_note_blocking_call();
void rules_note_refused_copy(hsa_signal_t completion);

void rules_check_grant(uint64_t address, const hsa_agent_t *agents, uint32_t count);
void rules_check_release(uint64_t address);
void rules_check_span(Span span, hsa_agent_t executor);
void rules_check_copy(const CopyCall *call);
void rules_check_fill(Span span, uint32_t word);
void rules_check_store(hsa_signal_t signal, hsa_signal_value_t value);
void rules_check_destroy(hsa_signal_t signal);
void rules_check_endless_wait();
void rules_check_times(hsa_signal_t signal);
void rules_check_shut_down();

hsa_signal_value_t signal_value(hsa_signal_t signal);
bool agent_is_gpu(hsa_agent_t agent);
