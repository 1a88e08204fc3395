/* Something that the user should know about the machine: what was seen, and what to do about it. */
#pragma once

#include "model/machine.h"

typedef enum FindingKind : int {
    FINDING_NARROW_LINK,
    FINDING_SLOW_LINK,
    FINDING_NOISY_LINK,
    FINDING_NO_PEER_ACCESS,
    FINDING_SMALL_BAR,
    FINDING_CORRUPTION,
    FINDING_IMPOSSIBLE_RATE,
    FINDING_HANG,
    FINDING_MEMORY_FAULT,
    FINDING_OUT_OF_MEMORY,
    FINDING_NO_PERMISSION,
    FINDING_MISSING_GPU,
    FINDING_HIDDEN_GPU,
    FINDING_MEMORYLESS_NODE,
    FINDING_BUSY,
    FINDING_REGRESSION,
    FINDING_OUTLIER,
} FindingKind;
extern Names finding_kind_names;

typedef enum Severity : int { SEVERITY_INFO, SEVERITY_WARN, SEVERITY_FAIL } Severity;
extern Names severity_names;

typedef struct Finding {
    FindingKind kind;
    Severity severity;
    int *devices; /* indices */
    int device_count;
    char host[256]; /* only in a fleet, where the indices are this host's */
    char message[768];
    char remedy[512];
    bool derived; /* from the rest of the report, by the judge, which replaces it when it runs again */
} Finding;

extern const Record finding_record;

bool finding_names_device(const Finding *finding, int device);

/* A device that is already named is not named again. */
void finding_add_device(Finding *finding, int device);
