/* What rocm_bandwidth_test's flags and environment variables ask for, before the machine is known. */
#pragma once

#include "cli/options.h"

typedef enum Mode {
    MODE_BOTH_MATRICES,    /* no flag */
    MODE_ONE_WAY_MATRIX,   /* -a, or -v alone */
    MODE_TWO_WAY_MATRIX,   /* -A */
    MODE_ONE_WAY,          /* -s and -d */
    MODE_TWO_WAY,          /* -b */
    MODE_TOGETHER,         /* -k */
    MODE_TOGETHER_TWO_WAY, /* -K */
    MODE_READ_WRITE,       /* -r, -w or both */
    MODE_DEVICES,          /* -e; this and those below measure nothing */
    MODE_LINKS,            /* -t */
    MODE_VERSION,          /* -q */
} Mode;

typedef struct Request {
    Mode mode;
    NumberList sizes; /* ascending; a 0 is each pair's own default */
    bool sizes_named;
    uint64_t samples;
    uint64_t pause_us;
    bool coarse_host;
    bool fine_device;
    bool default_run; /* ROCM_BW_DEFAULT_RUN */
    bool has_value;
    uint64_t value[2]; /* -i, as the bytes of a long double */
} Request;

/* Refuses every mistake that can be seen without the machine. Call request_free either way. */
[[nodiscard]] bool request_read(Request *request, const Options *options, Error *error);
void request_free(Request *request);

bool request_is_matrix(const Request *request);
bool request_measures(const Request *request);
