#include "hsa/channel.h"

#include "hsa/code.h"
#include "hsa/events.h"
#include "hsa/pools.h"

#include <stdlib.h>

/* As many as can stand behind one gate. With the runtime's own, that still fits an Instinct's 24 slots. */
#define QUEUES_MAX GATED_WORK_MAX

/* The driver gives a process 1024 queues over all its GPUs, and the runtime's copies need theirs. */
#define PROCESS_QUEUES_MAX 512

#define QUEUE_PACKETS (4 * LANE_WORK_MAX)

static bool add_queue(Rocr *rocr, Agent *agent, Error *error)
{
    hsa_queue_t *queue = nullptr;
    hsa_status_t status = rocr->api.queue_create(agent->handle, QUEUE_PACKETS, HSA_QUEUE_TYPE_SINGLE,
                                                 events_queue_failed, rocr, 0, 0, &queue);
    if (status == HSA_STATUS_SUCCESS)
        status = rocr->api.amd_profiling_set_profiler_enabled(queue, 1);
    if (status == HSA_STATUS_SUCCESS)
        *APPEND(agent->queues, agent->queue_count) = queue;
    else if (queue)
        rocr->api.queue_destroy(queue);
    return runtime_check(&rocr->api, status, "create a queue", error);
}

static int count_claims(const Agent *agent, const hsa_queue_t *queue)
{
    int claims = 0;
    for (int i = 0; i < agent->channel_count; i++) {
        const Channel *channel = agent->channels[i];
        claims += channel->borrowed && !channel->takes_turns && channel->queue == queue;
    }
    return claims;
}

static hsa_queue_t *find_queue(Rocr *rocr, Agent *agent, bool takes_turns, Error *error)
{
    if (!agent->queue_count && !add_queue(rocr, agent, error))
        return nullptr;
    hsa_queue_t *quietest = agent->queues[0];
    if (takes_turns)
        return quietest;
    for (int i = 1; i < agent->queue_count; i++)
        if (count_claims(agent, agent->queues[i]) < count_claims(agent, quietest))
            quietest = agent->queues[i];
    int most = MIN(QUEUES_MAX, PROCESS_QUEUES_MAX / machine_count(rocr->machine, DEVICE_GPU));
    bool may_add = count_claims(agent, quietest) && agent->queue_count < most;
    return may_add && add_queue(rocr, agent, error) ? agent->queues[agent->queue_count - 1] : quietest;
}

static bool add_channel(Rocr *rocr, int gpu, Error *error)
{
    char *arguments = pools_allocate_arguments(rocr, gpu, (size_t)LANE_WORK_MAX * ARGUMENT_SLOT_BYTES, error);
    if (!arguments)
        return false;
    Channel *channel = allocate(1, sizeof *channel);
    channel->arguments = arguments;
    *APPEND(rocr->agents[gpu].channels, rocr->agents[gpu].channel_count) = channel;
    return true;
}

Channel *channel_borrow(Rocr *rocr, int gpu, bool takes_turns, Error *error)
{
    Agent *agent = &rocr->agents[gpu];
    int index = 0;
    while (index < agent->channel_count && agent->channels[index]->borrowed)
        index++;
    if (index == agent->channel_count && !add_channel(rocr, gpu, error))
        return nullptr;
    Channel *channel = agent->channels[index];
    channel->queue = find_queue(rocr, agent, takes_turns, error);
    channel->takes_turns = takes_turns;
    channel->borrowed = channel->queue != nullptr;
    return channel->borrowed ? channel : nullptr;
}

void channel_destroy_all(Rocr *rocr, int gpu)
{
    Agent *agent = &rocr->agents[gpu];
    for (int i = 0; i < agent->queue_count; i++)
        rocr->api.queue_destroy(agent->queues[i]);
    for (int i = 0; i < agent->channel_count; i++) {
        rocr->api.amd_memory_pool_free(agent->channels[i]->arguments);
        free(agent->channels[i]);
    }
    free((void *)agent->queues);
    free((void *)agent->channels);
}
