#include "model/finding.h"

Names finding_kind_names = {
    "narrow-link",   "slow-link",       "noisy-link", "no-peer-access",  "small-bar",
    "corruption",    "impossible-rate", "hang",       "memory-fault",    "out-of-memory",
    "no-permission", "missing-gpu",     "hidden-gpu", "memoryless-node", "busy",
    "regression",    "outlier",         nullptr,
};
Names severity_names = {"info", "warn", "fail", nullptr};

static const Field finding_fields[] = {
    ENUM(Finding, kind, finding_kind_names),
    ENUM(Finding, severity, severity_names),
    LIST(Finding, devices, device_count, nullptr),
    RARE(Finding, host),
    FIELD(Finding, message),
    FIELD(Finding, remedy),
    FIELD(Finding, derived),
};
const Record finding_record = RECORD(Finding, finding_fields);

bool finding_names_device(const Finding *finding, int device)
{
    for (int i = 0; i < finding->device_count; i++)
        if (finding->devices[i] == device)
            return true;
    return false;
}

void finding_add_device(Finding *finding, int device)
{
    if (!finding_names_device(finding, device))
        *APPEND(finding->devices, finding->device_count) = device;
}
