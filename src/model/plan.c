#include "model/plan.h"

Names clock_names = {"device", "host", nullptr};

static const Field timing_fields[] = {
    ENUM(Timing, clock, clock_names), FIELD(Timing, samples), FIELD(Timing, repeats),
    FIELD(Timing, await_each),        FIELD(Timing, brief),   FIELD(Timing, pause_us),
};
static const Record timing_record = RECORD(Timing, timing_fields);

static const Field round_fields[] = {
    LIST(Round, transfers, transfer_count, &transfer_record),
    INLINED(Round, timing, &timing_record),
    FIELD(Round, independent),
    FIELD(Round, chain),
};
const Record round_record = RECORD(Round, round_fields);

static const Field plan_fields[] = {LIST(Plan, rounds, round_count, &round_record)};
const Record plan_record = RECORD(Plan, plan_fields);

Round *plan_add_round(Plan *plan, Timing timing)
{
    Round *round = APPEND(plan->rounds, plan->round_count);
    *round = (Round){.timing = timing};
    return round;
}

void round_add(Round *round, const Transfer *transfer)
{
    *APPEND(round->transfers, round->transfer_count) = *transfer;
}

void plan_add(Plan *plan, const Transfer *transfer, Timing timing)
{
    round_add(plan_add_round(plan, timing), transfer);
}

int plan_transfer_count(const Plan *plan)
{
    int count = 0;
    for (int i = 0; i < plan->round_count; i++)
        count += plan->rounds[i].transfer_count;
    return count;
}

void plan_free(Plan *plan)
{
    record_free(&plan_record, plan);
}
