#include "cli/classic/request.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LADDER_STEPS 20
#define ITERATIONS_MAX 999999
#define SLEEP_UNIT_US 10
#define SLEEP_UNITS_MAX 400000

/* x87's format fills ten of a long double's bytes, and leaves the rest undefined. */
#define LONG_DOUBLE_BYTES (LDBL_MANT_DIG == 64 ? 10 : sizeof(long double))

bool request_is_matrix(const Request *request)
{
    return request->mode <= MODE_TWO_WAY_MATRIX;
}

bool request_measures(const Request *request)
{
    return request->mode < MODE_DEVICES;
}

static bool choose_mode(Request *request, const ClassicOptions *flags, Error *error)
{
    const struct {
        const char *flag;
        Mode mode;
        bool given;
    } modes[] = {
        {"-a", MODE_ONE_WAY_MATRIX, flags->one_way},
        {"-A", MODE_TWO_WAY_MATRIX, flags->two_way},
        {"-s", MODE_ONE_WAY, flags->sources.count > 0},
        {"-d", MODE_ONE_WAY, flags->destinations.count > 0},
        {"-b", MODE_TWO_WAY, flags->between.count > 0},
        {"-k", MODE_TOGETHER, flags->together.count > 0},
        {"-K", MODE_TOGETHER_TWO_WAY, flags->together_two_way.count > 0},
        {"-r", MODE_READ_WRITE, flags->reads.count > 0},
        {"-w", MODE_READ_WRITE, flags->writes.count > 0},
        {"-e", MODE_DEVICES, flags->devices},
        {"-t", MODE_LINKS, flags->links},
        {"-q", MODE_VERSION, flags->version},
    };
    const char *chosen = nullptr;
    request->mode = flags->validate ? MODE_ONE_WAY_MATRIX : MODE_BOTH_MATRICES;
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (!modes[i].given)
            continue;
        if (chosen && modes[i].mode != request->mode)
            return error_set(error, "%s and %s cannot be combined; choose one", chosen, modes[i].flag);
        chosen = modes[i].flag;
        request->mode = modes[i].mode;
    }
    return true;
}

static bool check_distinct(const char *flag, const NumberList *list, Error *error)
{
    for (int i = 0; i < list->count; i++)
        for (int k = 0; k < i; k++)
            if (list->items[i] == list->items[k])
                return error_set(error, "%s: device %" PRIu64 " is listed twice", flag, list->items[i]);
    return true;
}

static bool check_even(const char *flag, const NumberList *list, Error *error)
{
    return list->count % 2 == 0 || error_set(error, "%s takes pairs, and device %" PRIu64 " has no partner",
                                             flag, list->items[list->count - 1]);
}

static bool check_lists(const ClassicOptions *flags, Error *error)
{
    if ((flags->sources.count > 0) != (flags->destinations.count > 0))
        return error_set(error, flags->sources.count ? "-s needs -d, the devices to copy to"
                                                     : "-d needs -s, the devices to copy from");
    if (flags->between.count == 1)
        return error_set(error, "-b needs two devices or more, but has only %" PRIu64,
                         flags->between.items[0]);
    return check_distinct("-s", &flags->sources, error) &&
           check_distinct("-d", &flags->destinations, error) &&
           check_distinct("-b", &flags->between, error) && check_even("-k", &flags->together, error) &&
           check_even("-K", &flags->together_two_way, error) && check_even("-r", &flags->reads, error) &&
           check_even("-w", &flags->writes, error);
}

static int ascending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool choose_sizes(Request *request, const Options *options, Error *error)
{
    NumberList *sizes = &request->sizes;
    bool small = options->classic.small_sizes;
    if (small && options->sizes.count > 0)
        return error_set(error, "-l chooses the sizes, so it cannot be combined with -m or --sizes");
    request->sizes_named = small || options->sizes.count > 0;
    if (options->sizes.count > 0) {
        for (int i = 0; i < options->sizes.count; i++)
            *APPEND(sizes->items, sizes->count) = options->sizes.items[i];
        qsort(sizes->items, (size_t)sizes->count, sizeof *sizes->items, ascending);
    } else if (!small && (request_is_matrix(request) || options->classic.validate)) {
        *APPEND(sizes->items, sizes->count) = 0;
    } else {
        for (int step = 0; step < LADDER_STEPS; step++)
            *APPEND(sizes->items, sizes->count) = (small ? 1 : KIB) << step;
    }
    return true;
}

static bool read_value(Request *request, const char *text, Error *error)
{
    if (!text)
        return true;
    char *end;
    errno = 0;
    long double value = strtold(text, &end);
    if (end == text || *end || errno != 0)
        return error_set(error, "-i: '%s' is not a number that a long double can hold", text);
    memcpy(request->value, &value, LONG_DOUBLE_BYTES);
    request->has_value = true;
    return true;
}

/* Leaves the value alone if the variable is not set. */
static bool read_variable(const char *name, uint64_t least, uint64_t most, uint64_t *value, Error *error)
{
    const char *text = getenv(name);
    return !text || value_count_within(text, least, most, value, error) ||
           error_set(error, "%s: %s", name, error->message);
}

static bool read_environment(Request *request, const Options *options, Error *error)
{
    uint64_t iterations = 0;
    uint64_t sleep_units = 0;
    if (!read_variable("ROCM_BW_ITER_CNT", 1, ITERATIONS_MAX, &iterations, error) ||
        !read_variable("ROCM_BW_SLEEP_TIME", 0, SLEEP_UNITS_MAX, &sleep_units, error))
        return false;
    if (options->iterations)
        request->samples = options->iterations;
    else if (options->classic.validate)
        request->samples = 1;
    else if (iterations)
        request->samples = iterations + 1; /* the slowest is left out of the mean */
    if (request->mode != MODE_TOGETHER && request->mode != MODE_TOGETHER_TWO_WAY)
        request->pause_us = sleep_units * SLEEP_UNIT_US;
    request->coarse_host = getenv("ROCM_SKIP_CPU_FINE_GRAINED_POOL");
    request->fine_device = getenv("ROCM_SKIP_GPU_COARSE_GRAINED_POOL") && options->memory == UNKNOWN;
    return true;
}

bool request_read(Request *request, const Options *options, Error *error)
{
    *request = (Request){.default_run = getenv("ROCM_BW_DEFAULT_RUN")};
    if (!choose_mode(request, &options->classic, error))
        return false;
    if (options->offset && request->mode == MODE_READ_WRITE)
        return error_set(error, "--offset is for copies, so it cannot be combined with -r or -w");
    return !request_measures(request) ||
           (check_lists(&options->classic, error) && choose_sizes(request, options, error) &&
            read_value(request, options->classic.value, error) && read_environment(request, options, error));
}

void request_free(Request *request)
{
    free(request->sizes.items);
}
