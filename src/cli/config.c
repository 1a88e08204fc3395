#include "cli/config.h"

#include "base/clock.h"
#include "daemon/http.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FILE_BYTES_MAX (64 * KIB)

static Names keys = {"listen", "db", "interval", "textfile", "gpus", "backend", "peers", nullptr};
static Names truths = {"no", "yes", "false", "true", "off", "on", "0", "1", nullptr};

typedef struct Reader {
    FILE *file;
    DaemonSettings *settings;
    int line;
    int lines[COUNT_OF(keys)]; /* where each was set */
    int bad_line;
    Error error;
} Reader;

static bool copy(char *setting, size_t size, const char *given, Error *error)
{
    if (given && strlen(given) >= size)
        return error_set(error, "'%.40s...' is too long", given);
    if (given)
        memcpy(setting, given, strlen(given) + 1);
    return true;
}

/* Takes whatever the options give, and leaves the rest. */
static bool adopt(const Options *options, DaemonSettings *settings, Error *error)
{
    if (options->interval_ns)
        settings->interval_ns = options->interval_ns;
    if (options->backend != UNKNOWN)
        settings->backend = (BackendKind)options->backend;
    settings->peers |= options->probe_peers;
    return (!options->listen || http_check_address(options->listen, error)) &&
           copy(settings->listen, sizeof settings->listen, options->listen, error) &&
           copy(settings->db, sizeof settings->db, options->db, error) &&
           copy(settings->textfile, sizeof settings->textfile, options->textfile, error) &&
           copy(settings->gpus, sizeof settings->gpus, options->gpus, error);
}

/* Cuts off a comment that begins with " #", as inih does for " ;", and then a pair of quotes. */
static char *unwrap(char *value)
{
    for (char *at = value; *at; at++)
        if (*at == '#' && (at == value || isblank((unsigned char)at[-1]))) {
            *at = '\0';
            break;
        }
    size_t length = strlen(value);
    while (length > 0 && isblank((unsigned char)value[length - 1]))
        value[--length] = '\0';
    bool quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    if (quoted)
        value[length - 1] = '\0';
    return value + quoted;
}

static bool apply(const Option *option, const char *value, DaemonSettings *settings, Error *error)
{
    int truth = option->argument ? 1 : names_find(truths, value);
    if (truth == UNKNOWN)
        return error_set(error, "'%s' is neither yes nor no", value);
    Options options;
    options_init(&options);
    bool applied =
        truth % 2 == 0 || (option_apply(option, value, &options, error) && adopt(&options, settings, error));
    options_free(&options);
    return applied;
}

static bool take(Reader *reader, const char *section, const char *name, const char *text, Error *error)
{
    int key = names_find(keys, name);
    if (section[0] && names_find((Names){"daemon", "rocm-bw", nullptr}, section) == UNKNOWN)
        return error_set(error, "'%s' stands under [%s], but the only section is [daemon]", name, section);
    const char *nearest = key == UNKNOWN ? value_nearest(name, keys, COUNT_OF(keys) - 1) : nullptr;
    if (key == UNKNOWN)
        return nearest ? error_set(error, "unknown setting '%s'; did you mean '%s'?", name, nearest)
                       : error_set(error, "unknown setting '%s'; see rocm-bw.conf(5)", name);
    if (reader->lines[key])
        return error_set(error, "%s is already set on line %d", keys[key], reader->lines[key]);
    reader->lines[key] = reader->line;
    char value[PATH_MAX];
    return (copy(value, sizeof value, text, error) &&
            apply(option_find(FOR_DAEMON, keys[key]), unwrap(value), reader->settings, error)) ||
           error_set(error, "%s: %s", keys[key], error->message);
}

static int on_setting(void *context, const char *section, const char *name, const char *value)
{
    Reader *reader = context;
    if (!take(reader, section, name, value, &reader->error))
        reader->bad_line = reader->line;
    return !reader->bad_line;
}

/* inih would take an indented line for more of the last value, and the rest of a long one for the next. */
static char *next_line(char *line, int size, void *context)
{
    Reader *reader = context;
    if (reader->bad_line || !fgets(line, size, reader->file))
        return nullptr;
    reader->line++;
    size_t indent = strspn(line, " \t");
    bool whole = strchr(line, '\n') || (feof(reader->file) && !strchr(line, '\r'));
    if (!whole && line[indent] && strchr("#;", line[indent]) && strlen(line) + 1 == (size_t)size)
        for (int next = 0; !whole; next = fgetc(reader->file))
            whole = next == '\n' || next == EOF;
    if (!whole) {
        error_set(&reader->error,
                  "the line is over %d bytes long, or is not UTF-8 text that ends in a line feed", size - 3);
        reader->bad_line = reader->line;
        return nullptr;
    }
    return memmove(line, line + indent, strlen(line + indent) + 1);
}

static bool read_file(const char *path, DaemonSettings *settings, Error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > (off_t)FILE_BYTES_MAX))
        return error_set(error, "%s is not a regular file of at most %s", path,
                         text_bytes(FILE_BYTES_MAX).text);
    Reader reader = {.file = fopen(path, "re"), .settings = settings};
    if (!reader.file)
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    int first_bad = ini_parse_stream(next_line, &reader, on_setting, &reader);
    fclose(reader.file);
    if (first_bad && first_bad != reader.bad_line)
        return error_set(error, "%s, line %d: expected NAME = VALUE", path, first_bad);
    return !reader.bad_line ||
           error_set(error, "%s, line %d: %s", path, reader.bad_line, reader.error.message);
}

bool config_read(const Options *flags, DaemonSettings *settings, Error *error)
{
    *settings = (DaemonSettings){
        .listen = DAEMON_LISTEN, .interval_ns = DAEMON_INTERVAL_S * NS_PER_S, .backend = BACKEND_ANY};
    return (!flags->config || read_file(flags->config, settings, error)) && adopt(flags, settings, error);
}
