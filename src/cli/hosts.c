#include "cli/hosts.h"

#include "base/file.h"
#include "cli/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define SEPARATORS ", \t\r\n"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
#define FILE_BYTES_MAX (8 * MIB)
#define RANGE_DIGITS_MAX 9
#define ABSENT_NAMED_MAX 1000

static bool expand(const char *stem, const char *rest, const char *end, Hosts *hosts, Error *error);

/* `at` is just inside a bracket. Each number keeps the width of its range's first. */
static bool expand_ranges(const char *stem, const char *at, const char *end, Hosts *hosts, Error *error)
{
    const char *close = memchr(at, ']', (size_t)(end - at));
    for (char *next = nullptr; close && at <= close; at = next + 1) {
        int width = (int)strspn(at, "0123456789");
        long first = strtol(at, &next, 10);
        long last = *next == '-' && isdigit((unsigned char)next[1]) ? strtol(next + 1, &next, 10) : first;
        if (width == 0 || width > RANGE_DIGITS_MAX || last < first || (*next != ',' && next != close))
            break;
        for (long number = first; number <= last; number++) {
            Phrase longer;
            TEXT_FORMAT(longer.text, "%s%0*ld", stem, width, number);
            if (!expand(longer.text, close + 1, end, hosts, error))
                return false;
        }
        if (next == close)
            return true;
    }
    return error_set(error, "expected ranges such as [01-16,20] after '%s'", stem);
}

static bool expand(const char *stem, const char *rest, const char *end, Hosts *hosts, Error *error)
{
    size_t length = strspn(rest, NAME_CHARACTERS);
    Phrase name;
    if (strlen(stem) + length + 1 >= sizeof name.text)
        return error_set(error, "the name '%s%.20s...' is too long", stem, rest);
    TEXT_FORMAT(name.text, "%s%.*s", stem, (int)length, rest);
    if (rest + length < end)
        return rest[length] == '[' ? expand_ranges(name.text, rest + length + 1, end, hosts, error)
                                   : error_set(error, "'%s%.*s' is neither a file nor a host's name", stem,
                                               (int)MIN(end - rest, 200), rest);
    if (hosts->count == HOSTS_MAX)
        return error_set(error, "more than %d hosts, which is the limit", HOSTS_MAX);
    *APPEND(hosts->names, hosts->count) = name;
    return true;
}

static bool read_names(const char *text, Hosts *hosts, Error *error)
{
    for (const char *at = text, *end; *(at += strspn(at, SEPARATORS)); at = end) {
        bool in_range = false;
        for (end = at; *end && ((in_range && *end == ',') || !strchr(SEPARATORS "#", *end)); end++)
            in_range = *end == '[' || (in_range && *end != ']');
        if (end > at && !expand("", at, end, hosts, error))
            return false;
        end += *end == '#' ? strcspn(end, "\n") : 0;
    }
    return hosts->count > 0 || error_set(error, "no host is named");
}

bool hosts_read(const char *text, Hosts *hosts, Error *error)
{
    struct stat status;
    *hosts = (Hosts){};
    if (!text[strspn(text, "0123456789")])
        return value_count_within(text, 1, HOSTS_MAX, &hosts->number, error);
    if (stat(text, &status) != 0 || S_ISDIR(status.st_mode))
        return read_names(text, hosts, error);
    char *names = file_read_text(text, FILE_BYTES_MAX, error);
    bool read = names && read_names(names, hosts, error);
    free(names);
    return read || error_set(error, "%s: %s", text, error->message);
}

/* Without its domain, unless it is an IP address. */
static Phrase short_name(const char *name)
{
    Phrase brief;
    size_t length = name[strspn(name, "0123456789.")] ? strcspn(name, ".") : strlen(name);
    TEXT_FORMAT(brief.text, "%.*s", (int)length, name);
    return brief;
}

static int by_name(const void *left, const void *right)
{
    return strcasecmp(((const Phrase *)left)->text, ((const Phrase *)right)->text);
}

static void add_absent(Report *report, const char *host, const char *message)
{
    Finding *finding = report_add_finding(report, FINDING_OUTLIER, SEVERITY_FAIL, "%s", message);
    TEXT_SET(finding->host, host);
    TEXT_SET(finding->remedy, "See whether the host is up, and whether its run hung or wrote elsewhere.");
}

void hosts_judge(const Hosts *hosts, Report *report)
{
    Phrase *present = allocate((size_t)report->source_count, sizeof *present);
    size_t count = 0;
    for (int i = 0; i < report->source_count; i++)
        if (!report->sources[i].error[0])
            present[count++] = short_name(report->sources[i].host);
    qsort(present, count, sizeof *present, by_name);
    char message[2 * sizeof(Phrase)];
    int absent = 0;
    for (const Phrase *name = hosts->names; name < hosts->names + hosts->count; name++) {
        Phrase brief = short_name(name->text);
        TEXT_FORMAT(message, "%s is absent: it was expected, and has no result.", name->text);
        if (!bsearch(&brief, present, count, sizeof *present, by_name) && absent++ < ABSENT_NAMED_MAX)
            add_absent(report, name->text, message);
    }
    TEXT_FORMAT(message, "%d more hosts are absent.", absent - ABSENT_NAMED_MAX);
    if (absent > ABSENT_NAMED_MAX)
        add_absent(report, "", message);
    int distinct = 0;
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || by_name(&present[i - 1], &present[i]) != 0;
    TEXT_FORMAT(message, "Only %d of the %d expected hosts have a result; the others are absent.", distinct,
                (int)hosts->number);
    if (distinct < (int)hosts->number)
        add_absent(report, "", message);
    free(present);
}
