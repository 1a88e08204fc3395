/* The GPUs that a history has seen: which are gone, which are being probed, and which must not be. */
#pragma once

#include "daemon/database.h"
#include "model/report.h"

typedef struct KnownGpu {
    char bdf[PCI_ADDRESS_SIZE];
    char uuid[48];
    char name[128];
    int64_t good_at;      /* when it last passed a probe; may be UNKNOWN */
    char quarantine[256]; /* why; empty if it is not */
} KnownGpu;

typedef struct Roster {
    KnownGpu *gpus;
    int count;
} Roster;

/* Why an intent that nobody settled is a quarantine. */
#define ROSTER_UNFINISHED "a probe never finished: it hung, or the machine or the daemon went down during it"

/* All that take a database work within the caller's transaction. */
void roster_read(Database *database, Roster *roster);
void roster_free(Roster *roster);

/* By address or, where the bus has been renumbered, by UUID. nullptr if it is not known. */
const KnownGpu *roster_find(const Roster *roster, const Device *gpu);

void roster_learn(Database *database, const Machine *machine);

/* Marks the chosen GPUs as about to be probed. */
void roster_intend(Database *database, const Machine *machine, const bool *chosen);

/* Ends every intent: in a quarantine, unless the reason is empty. */
void roster_settle(Database *database, const char *quarantine);

/* For one address, or for all if it is nullptr. Each returns how many GPUs that changed. */
int roster_release(Database *database, const char *bdf);
int roster_forget(Database *database, const char *bdf);

/* Adds missing-gpu for each known GPU that the report's machine lacks. */
void roster_report_missing(const Roster *roster, Report *report);

/* Adds a finding for each reason for a quarantine. */
void roster_report_quarantines(const Roster *roster, Report *report);
