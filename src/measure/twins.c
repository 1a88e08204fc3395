#include "measure/twins.h"

#include <stdlib.h>
#include <string.h>

static Transfer renamed(Transfer transfer, const Transfer *namesake)
{
    memcpy(transfer.test, namesake->test, sizeof transfer.test);
    transfer.by = namesake->by;
    transfer.ticket = namesake->ticket;
    return transfer;
}

/* All that the worker would be told, less the names, with `by` resolved to a device. The caller frees it. */
static char *describe_work(const Machine *machine, const Round *round)
{
    Transfer nameless = renamed(*round->transfers, &(Transfer){});
    Round work = *round;
    work.transfers = &nameless;
    json_t *json =
        json_pack("[oi]", record_to_json(&round_record, &work), transfer_executor(machine, round->transfers));
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    return text;
}

Twins twins_take_out(const Machine *machine, Plan *plan)
{
    Twins twins = {};
    json_t *first_with_work = json_object();
    int kept = 0;
    for (int i = 0; i < plan->round_count; i++) {
        Round round = plan->rounds[i];
        char *work =
            round.transfer_count == 1 && round.transfers->test[0] ? describe_work(machine, &round) : nullptr;
        const json_t *first = work ? json_object_get(first_with_work, work) : nullptr;
        const Transfer *original = first ? plan->rounds[json_integer_value(first)].transfers : nullptr;
        if (work && !first)
            json_object_set_new(first_with_work, work, json_integer(kept));
        free(work);
        if (original) {
            *APPEND(twins.items, twins.count) = (Twin){round.transfers->ticket, original->ticket};
            free(round.transfers);
        } else {
            plan->rounds[kept++] = round;
        }
    }
    plan->round_count = kept;
    json_decref(first_with_work);
    return twins;
}

Result twins_share(const Result *original, const Transfer *twin)
{
    Result result = *original;
    result.transfer = renamed(original->transfer, twin);
    return result;
}
