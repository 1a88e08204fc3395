/* All that a command has to say. Its JSON form is the document that users store. */
#pragma once

#include "model/comparison.h"
#include "model/curve.h"
#include "model/finding.h"
#include "model/result.h"

#define REPORT_SCHEMA 1

typedef enum BackendKind : int { BACKEND_ANY = UNKNOWN, BACKEND_HSA, BACKEND_CUDA, BACKEND_HOST } BackendKind;
extern Names backend_kind_names;

typedef struct Setting {
    char name[64];
    char value[256];
} Setting;

typedef struct Environment {
    char version[32];     /* ours */
    char log_version[32]; /* rocm_bandwidth_test's, or "unknown", in a report that was read from a text log */
    char kernel[128];
    char driver[64];
    char missing_options[64]; /* of the kernel's, those that peer access needs */
    BackendKind backend;
    char runtime_version[64];
    char runtime_file[512];
    Setting *settings; /* the variables that steer the runtime */
    int setting_count;
} Environment;

/* A caveat on the run as a whole. */
typedef struct Note {
    char text[512];
    bool derived; /* as in a Finding */
} Note;

/* The GPUs that `topo --best` picked. */
typedef struct Choice {
    int *devices;
    int device_count;
    char command[4096]; /* to put before a job's own */
} Choice;

typedef struct Report {
    int schema;
    char time[32];    /* RFC 3339, UTC */
    char command[32]; /* "topo", "batch", "matrix": chooses the view */
    char command_line[1024];
    uint64_t iterations; /* the samples that were asked for; 0 if each figure ran until it settled */
    bool cut_short;      /* interrupted, or out of time */
    char obstacle[512];  /* what kept the command from testing at all, and its fix */
    bool by_partition;   /* partitions are shown singly, not by package */
    Environment environment;
    Machine machine;
    Result *results;
    int result_count;
    Finding *findings;
    int finding_count;
    Note *notes;
    int note_count;
    Choice best;
    Curve *curves; /* only from a sweep */
    int curve_count;
    Source *sources; /* these two only from compare, or from a check against a baseline */
    int source_count;
    Change *changes;
    int change_count;
} Report;

extern const Record report_record;

/* The verdict that a finding gives what it is about; information is a pass. */
ResultVerdict severity_verdict(Severity severity);

/* What did the measuring: "rocm-bw 0.1.0", "rocm-bandwidth-test 2.6.0". */
Phrase environment_program(const Environment *environment);

/* Empty, but for the schema, the time and our version. */
void report_init(Report *report);
void report_free(Report *report);

json_t *report_to_json(const Report *report);

/* Refuses a newer schema, and any index that names no device. On failure nothing is left to free. */
[[nodiscard]] bool report_from_json(const json_t *json, Report *report, Error *error);

/* Swaps in the time, environment, machine, findings and notes of `other`, which is then only fit to free. */
void report_take_machine(Report *report, Report *other);

/* The caller adds devices and a remedy. The pointer holds until the next finding is added. */
[[gnu::format(printf, 4, 5)]]
Finding *report_add_finding(Report *report, FindingKind kind, Severity severity, const char *format, ...);

/* The first of the gravest; nullptr if there is nothing worse than information. */
const Finding *report_gravest_finding(const Report *report);

/* Drops the findings whose kind is not among the bits `1 << kind` of `kinds`. */
void report_keep_findings(Report *report, unsigned kinds);

/* A note that is already there is not added again. */
[[gnu::format(printf, 2, 3)]]
void report_add_note(Report *report, const char *format, ...);
