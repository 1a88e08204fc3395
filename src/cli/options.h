/*
 * The command line. Each option is one row of the table in option_table.c, which parsing, --help, the
 * completions and the manual's test all read.
 *
 * To add an option: a member of Options, and a row that names the commands that take it. Rows may share a
 * name or a letter if no command takes both.
 */
#pragma once

#include "cli/values.h"
#include "display/display.h"

/* One bit for each command. */
typedef enum Scope {
    FOR_CLASSIC = 1 << 0, /* no command: rocm_bandwidth_test's flags */
    FOR_BATCH = 1 << 1,
    FOR_SWEEP = 1 << 2,
    FOR_FILL = 1 << 3,
    FOR_STRIDED = 1 << 4,
    FOR_LATENCY = 1 << 5,
    FOR_ALL = 1 << 6,
    FOR_TOPO = 1 << 7,
    FOR_CHECK = 1 << 8,
    FOR_TOP = 1 << 9,
    FOR_CAPTURE = 1 << 10,
    FOR_SHOW = 1 << 11,
    FOR_COMPARE = 1 << 12,
    FOR_DAEMON = 1 << 13,
    FOR_HISTORY = 1 << 14,

    FOR_WORKLOADS = FOR_CLASSIC | FOR_BATCH | FOR_SWEEP | FOR_FILL | FOR_STRIDED | FOR_LATENCY | FOR_ALL,
    FOR_MEASURING = FOR_WORKLOADS | FOR_CHECK,
    FOR_REPORTING = FOR_MEASURING | FOR_TOPO | FOR_SHOW | FOR_COMPARE | FOR_HISTORY,
    FOR_EVERY = FOR_REPORTING | FOR_TOP | FOR_CAPTURE | FOR_DAEMON,
} Scope;

typedef enum Access { ACCESS_DIRECT, ACCESS_MAPPED } Access;

/* rocm_bandwidth_test's flags. */
typedef struct ClassicOptions {
    bool one_way;                /* -a */
    bool two_way;                /* -A */
    NumberList sources;          /* -s */
    NumberList destinations;     /* -d */
    NumberList between;          /* -b */
    NumberList together;         /* -k */
    NumberList together_two_way; /* -K */
    NumberList reads;            /* -r */
    NumberList writes;           /* -w */
    bool devices;                /* -e */
    bool links;                  /* -t */
    bool version;                /* -q */
    bool validate;               /* -v */
    bool small_sizes;            /* -l */
    const char *value;           /* -i */
} ClassicOptions;

/* As BLAS++ names them. The two that take strides do the same. */
typedef enum Method { METHOD_MEMCPY, METHOD_COPY_VECTOR, METHOD_SET_VECTOR } Method;

typedef struct StridedOptions {
    int types;  /* a bit for each ElementType */
    int method; /* Method */
    NumberList counts;
    uint64_t src_stride;
    uint64_t dst_stride;
} StridedOptions;

/* An option that was not given is UNKNOWN if it takes a word from a list, and otherwise zero. */
typedef struct Options {
    int argc; /* the whole command line, as typed */
    char **argv;
    bool classic_name; /* run as rocm-bandwidth-test or rocm_bandwidth_test */
    const char **operands;
    int operand_count;

    bool help;
    int format; /* Format */
    const char *output;
    bool quiet;
    bool mean;
    const char *from;

    int backend; /* BackendKind */
    const char *gpus;
    int engine;       /* Engine */
    int by;           /* By */
    int memory;       /* MemoryKind */
    int access;       /* Access */
    NumberList sizes; /* bytes, in the order given */
    uint64_t iterations;
    uint64_t offset;
    bool host_clock;
    int64_t timeout_ns;
    bool serial;
    bool live;
    bool strict;

    ClassicOptions classic;

    /* Workloads */
    int tests; /* a bit for each of the command's test names */
    bool partitions;
    StridedOptions strided;

    /* topo */
    uint64_t best;
    bool thunk;

    /* check and compare */
    bool quick;
    bool full;
    bool shared;
    int64_t duration_ns;
    uint64_t expect_gpus;
    const char *baseline;
    const char *expect_hosts;

    /* daemon and history */
    const char *db;
    const char *listen;
    const char *textfile;
    const char *config;
    int64_t interval_ns;
    bool probe_peers;
    bool record;
    bool clear_quarantine;
    const char *forget;
} Options;

typedef struct Option Option;

/* Reads `text` (nullptr for a flag) into the option's member. The caller adds its name to an error. */
typedef bool OptionParser(const Option *option, const char *text, void *member, Error *error);

struct Option {
    const char *name;
    char letter;          /* 0 for none */
    unsigned scope;       /* Scope bits */
    const char *argument; /* its name in the help; FILE and DIR complete as such. nullptr for a flag */
    const char *help;
    OptionParser *parse;
    size_t offset;
    const char *const *words; /* what parse_word takes */
    uint64_t least;           /* what parse_count takes */
    uint64_t most;
    bool once; /* a second use is an error; otherwise lists grow, and the last value stands */
};

/* Each reads into a member of the type named. */
OptionParser parse_flag;      /* bool */
OptionParser parse_text;      /* const char *, not empty */
OptionParser parse_word;      /* int */
OptionParser parse_words;     /* int, a bit for each word of a list joined by commas */
OptionParser parse_count;     /* uint64_t */
OptionParser parse_duration;  /* int64_t, ns */
OptionParser parse_sizes;     /* NumberList */
OptionParser parse_mebibytes; /* NumberList, of bytes */
OptionParser parse_numbers;   /* NumberList; each from `least` to `most`, if the row has them */
OptionParser parse_series;    /* NumberList, of the sizes that series.h reads */

extern const Option option_table[];
extern const int option_count;

/* Nothing given. */
void options_init(Options *options);

/* `command` is nullptr or argv[1]. --help anywhere overrides any error. Call options_free either way. */
[[nodiscard]] bool options_parse(Options *options, Scope scope, const char *command, int argc, char **argv,
                                 Error *error);
void options_free(Options *options);

/* The row of a long name that the scope takes, or nullptr. With option_apply, for settings from a file. */
const Option *option_find(Scope scope, const char *name);
[[nodiscard]] bool option_apply(const Option *option, const char *text, Options *options, Error *error);

/* "a|b|c" for an option that takes a word, else the name of its argument; empty for a flag. */
Phrase option_argument(const Option *option);
