/* What is worth telling beside a change in the figures: versions, settings, links, BARs and the IOMMU. */
#pragma once

#include "model/report.h"

typedef enum Fact {
    FACT_PROGRAM,
    FACT_KERNEL,
    FACT_DRIVER,
    FACT_RUNTIME,
    FACT_RUNTIME_FILE,
    FACT_SETTINGS,
    FACT_NODES,
    FACT_GPUS,
    FACT_XGMI_PAIRS,

    FACT_MODEL, /* this and what follows are of one GPU */
    FACT_PARTITIONS,
    FACT_MODE,
    FACT_SLOT,
    FACT_LINK,
    FACT_BAR,
    FACT_IOMMU,

    FACT_ADDRESS, /* which may differ between healthy machines */
    FACT_COUNT,
} Fact;

extern Names fact_names;

typedef struct FactText {
    char text[sizeof((Change *)0)->after]; /* empty if it is not known */
} FactText;

/* `gpu` counts only from FACT_MODEL on. */
FactText fact_of(const Report *report, Fact fact, int gpu);

/* For a fact of one GPU, each value that any has, in the order of the alphabet. */
FactText fact_of_machine(const Report *report, Fact fact);

/* An entry for the report's list of sources. The host is unknown for a log. */
Source source_of(const Report *report, const char *file);

/* The finding that the report fails by, or else nullptr. */
const Finding *own_failure(const Report *report);
