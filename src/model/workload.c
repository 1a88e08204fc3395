#include "model/workload.h"

Names batch_test_names = {"all-to-host", "host-to-all", "both-ways", "all-to-all",
                          "all-to-one",  "one-to-all",  nullptr};
Names sweep_test_names = {"host-to-device", "device-to-host", "within-device", nullptr};
Names fill_test_names = {"1d", "2d", "3d", nullptr};
Names latency_test_names = {"chase", "round-trip", nullptr};
Names element_type_names = {"float", "double", "complex-float", "complex-double", nullptr};
Names strided_step_names = {"h2d", "d2d", "d2h", "h2h", "ref", nullptr};

int workload_subject(const Machine *machine, const Transfer *transfer)
{
    int executor = transfer_executor(machine, transfer);
    const int candidates[] = {executor, transfer->src, transfer->dst};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (machine_is_gpu(machine, candidates[i]))
            return candidates[i];
    return executor;
}
