/* --expect-hosts: which machines should have sent a result. */
#pragma once

#include "model/report.h"

#define HOSTS_MAX 100000

typedef struct Hosts {
    Phrase *names;
    int count;
    uint64_t number; /* where only a number was given */
} Hosts;

/* A number; names joined by commas, with Slurm's ranges ("gpu[01-16,20]"); or a file of such names. */
[[nodiscard]] bool hosts_read(const char *text, Hosts *hosts, Error *error);

/* Adds a finding for each that is not among the report's sources. Letter case and domains do not count. */
void hosts_judge(const Hosts *hosts, Report *report);
