#include "hsa/events.h"

#include <inttypes.h>

/* Event types after 5.2. The payload of every type begins with the agent. */
enum { EVENT_HARDWARE_EXCEPTION = 1 };

static void record(Rocr *rocr, Outcome outcome, hsa_agent_t agent, uint64_t address, hsa_status_t status)
{
    Trouble *trouble = &rocr->trouble;
    if (atomic_exchange(&trouble->claimed, true))
        return;
    trouble->agent = agent;
    trouble->address = address;
    trouble->status = status;
    atomic_store(&trouble->outcome, outcome);
    BackendAlarm *alarm = rocr->backend.alarm;
    Error why;
    if (alarm)
        alarm(rocr->backend.alarm_context, events_outcome(rocr, &why), why.message);
}

static hsa_status_t on_system_event(const hsa_amd_event_t *event, void *data)
{
    const hsa_amd_gpu_memory_fault_info_t *fault = &event->memory_fault;
    if (event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT)
        record(data, OUTCOME_MEMORY_FAULT, fault->agent, fault->virtual_address, HSA_STATUS_SUCCESS);
    else if ((int)event->event_type == EVENT_HARDWARE_EXCEPTION)
        record(data, OUTCOME_DEVICE_LOST, fault->agent, 0, HSA_STATUS_SUCCESS);
    else
        record(data, OUTCOME_ERROR, fault->agent, 0, HSA_STATUS_ERROR);
    return HSA_STATUS_SUCCESS;
}

bool events_watch(Rocr *rocr, Error *error)
{
    return runtime_check(&rocr->api, rocr->api.amd_register_system_event_handler(on_system_event, rocr),
                         "watch for GPU faults", error);
}

void events_queue_failed(hsa_status_t status, hsa_queue_t *, void *data)
{
    record(data, OUTCOME_ERROR, (hsa_agent_t){}, 0, status);
}

static Phrase culprit(const Rocr *rocr)
{
    for (int i = 0; i < rocr->machine->device_count; i++)
        if (rocr->agents[i].handle.handle == rocr->trouble.agent.handle)
            return device_label(rocr_device(rocr, i));
    return (Phrase){"a GPU"};
}

Outcome events_outcome(const Rocr *rocr, Error *error)
{
    const Trouble *trouble = &rocr->trouble;
    Outcome outcome = atomic_load(&trouble->outcome);
    if (outcome == OUTCOME_MEMORY_FAULT)
        error_set(error, "%s had a memory fault at address %#" PRIx64, culprit(rocr).text, trouble->address);
    else if (outcome == OUTCOME_DEVICE_LOST)
        error_set(error, "%s was reset, after a hang or an uncorrectable memory error", culprit(rocr).text);
    else if (outcome == OUTCOME_ERROR)
        (void)runtime_check(&rocr->api, trouble->status, "go on after an error on a GPU", error);
    return outcome;
}
