/* What the parts of the log reader share. Each `read` function starts at its block's first line. */
#pragma once

#include "model/log/line.h"
#include "model/log/log.h"

/* What the launch line says of a run, which its figures do not. */
typedef struct Launch {
    Transfer model; /* engine, memory and size; the size is 0 unless one was named */
    Clock clock;
    bool concurrent;
    bool version_only;
    int round;
} Launch;

typedef enum Content {
    CONTENT_LISTING = 1 << 0,
    CONTENT_LINKS = 1 << 1,
    CONTENT_ONE_WAY = 1 << 2,
    CONTENT_TWO_WAY = 1 << 3,
    CONTENT_VALIDATION = 1 << 4,
    CONTENT_TABLES = 1 << 5,
} Content;

typedef struct Log {
    Line line;
    Report *report;
    Error *error;
    Launch launch;
    bool ours;        /* rocm-bw printed it */
    bool run_is_bare; /* the latest run has had its heading, and nothing that it set out to print */
    unsigned content; /* Content bits */
    int rounds;

    bool kind_known[DEVICES_MAX];
    int pools[DEVICES_MAX]; /* of each device, where there is a listing */
    int listed;             /* the device whose stanza is being read, or UNKNOWN */
    int last_matrix;        /* the first result of the latest matrix of peaks */
} Log;

/* Sets the error, with the line's number. */
[[gnu::format(printf, 2, 3)]]
bool log_refuse(Log *log, const char *format, ...);

/* Whether the line begins a run, a matrix or a table. */
bool log_at_heading(const Log *log);

/* A copy as the launch line describes it, with no figure. nullptr if there are too many. */
Result *log_add_result(Log *log, int src, int dst, bool two_way, uint64_t bytes);

/* A rate as we count it. The log counts a copy within one memory twice. */
double log_rate(const Result *result, double printed_gb_s);

Launch launch_read(const char *command_line);

/* Adds devices up to this one. nullptr if the index cannot be one of this machine's. */
Device *devices_reach(Log *log, int index);
bool devices_set_kind(Log *log, int index, DeviceKind kind);

/* A line of the short list or of a stanza; any other line is passed over. */
bool devices_read(Log *log);

/* Works out what the log only implies: kinds, partitions, nearest nodes and link types. */
void devices_complete(Log *log);

bool matrix_begins(const Line *line);
bool matrix_read(Log *log);

bool table_begins(const Line *line);

/* It ends at a line that is not its own, and says in `more` whether there is one. */
bool table_read(Log *log, bool *more);
