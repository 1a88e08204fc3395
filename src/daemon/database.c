#include "daemon/database.h"

#include "base/text.h"
#include "daemon/location.h"
#include "daemon/schema.h"
#include "model/record.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATIENCE_MS 5000

/* Not WAL: one file can be copied, read by other users and kept on NFS. EXTRA survives a loss of power. */
#define SETTINGS "PRAGMA synchronous = EXTRA; PRAGMA cache_size = -512; PRAGMA trusted_schema = OFF"

/* SQLite's own locks lie at 1 GiB. */
static const struct flock claim = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = 1};

void database_refuse(Database *database, const char *why)
{
    if (database->failed)
        return;
    database->failed = database->refused = true;
    error_set(&database->error, "%s %s. It is left as it is; move it away, or name another file with --db",
              database->path, why);
}

static void check(Database *database, int status)
{
    if (status == SQLITE_OK || status == SQLITE_DONE || database->failed)
        return;
    /* Our statements are sound, so a plain error means that a table is not as it should be. */
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR) {
        Error why;
        error_set(&why, "is damaged or is no history (%s)", sqlite3_errmsg(database->handle));
        database_refuse(database, why.message);
        return;
    }
    database->failed = true;
    error_set(&database->error, "cannot use %s: %s", database->path, sqlite3_errmsg(database->handle));
}

static void execute(Database *database, const char *sql)
{
    if (!database->failed)
        check(database, sqlite3_exec(database->handle, sql, nullptr, nullptr, nullptr));
}

sqlite3_stmt *database_query(Database *database, const char *sql, const char *types, ...)
{
    sqlite3_stmt *query = nullptr;
    if (!database->failed)
        check(database, sqlite3_prepare_v2(database->handle, sql, -1, &query, nullptr));
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; query && types[i]; i++) {
        if (types[i] == 't')
            sqlite3_bind_text(query, i + 1, va_arg(arguments, const char *), -1, SQLITE_TRANSIENT);
        else if (types[i] == 'i')
            sqlite3_bind_int64(query, i + 1, va_arg(arguments, int64_t));
        else
            sqlite3_bind_double(query, i + 1, va_arg(arguments, double));
    }
    va_end(arguments);
    return query;
}

bool database_next(Database *database, sqlite3_stmt *query)
{
    int status = database->failed ? SQLITE_DONE : sqlite3_step(query);
    if (status == SQLITE_ROW)
        return true;
    check(database, status);
    sqlite3_finalize(query);
    return false;
}

int64_t database_finish(Database *database, sqlite3_stmt *query)
{
    bool selects = sqlite3_column_count(query) > 0;
    int64_t value = UNKNOWN;
    while (database_next(database, query))
        value = column_int64(query, 0);
    return selects || database->failed ? value : sqlite3_changes(database->handle);
}

const char *column_text(sqlite3_stmt *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query, column);
    return text ? text : "";
}

double column_double(sqlite3_stmt *query, int column)
{
    return sqlite3_column_type(query, column) == SQLITE_NULL ? NAN : sqlite3_column_double(query, column);
}

int64_t column_int64(sqlite3_stmt *query, int column)
{
    return sqlite3_column_type(query, column) == SQLITE_NULL ? UNKNOWN : sqlite3_column_int64(query, column);
}

/* 0 for a file that holds nothing yet. Asked in every transaction, as a newer release may have been here. */
static int64_t read_version(Database *database)
{
    int64_t version = DATABASE_RUN(database, "PRAGMA user_version", "");
    int64_t owner = DATABASE_RUN(database, "PRAGMA application_id", "");
    struct stat status;
    if (version == 0 && fstat(database->descriptor, &status) == 0 && status.st_size == 0)
        return 0;
    if (version < 1 || owner != SCHEMA_APPLICATION_ID)
        database_refuse(database, "is damaged or is no history of rocm-bw");
    if (version > SCHEMA_VERSION) {
        Error why;
        error_set(&why, "was written by a newer rocm-bw: its schema is %lld, and this one knows %d",
                  (long long)version, SCHEMA_VERSION);
        database_refuse(database, why.message);
    }
    return version;
}

static void start(Database *database, bool writing)
{
    database->failed = database->refused;
    execute(database, writing ? "BEGIN IMMEDIATE" : "BEGIN");
}

void database_begin(Database *database, bool writing)
{
    start(database, writing);
    for (int64_t version = read_version(database); !database->failed && version < SCHEMA_VERSION; version++) {
        Phrase stamp;
        TEXT_FORMAT(stamp.text, "PRAGMA application_id = %d; PRAGMA user_version = %d", SCHEMA_APPLICATION_ID,
                    (int)version + 1);
        execute(database, schema_steps[version]);
        execute(database, stamp.text);
    }
}

bool database_end(Database *database, Error *error)
{
    execute(database, "COMMIT");
    if (!database->failed)
        return true;
    sqlite3_exec(database->handle, "ROLLBACK", nullptr, nullptr, nullptr);
    *error = database->error;
    return false;
}

static bool inspect(Database *database, bool thoroughly, Error *error)
{
    execute(database, SETTINGS);
    if (!database->failed)
        start(database, false);
    read_version(database);
    sqlite3_stmt *query = thoroughly ? database_query(database, "PRAGMA quick_check(1)", "") : nullptr;
    while (query && database_next(database, query))
        if (strcmp(column_text(query, 0), "ok") != 0)
            database_refuse(database, "is damaged (SQLite's integrity check fails)");
    return database_end(database, error);
}

static bool open_file(Database *database, Purpose purpose, Error *error)
{
    int flags = purpose >= PURPOSE_RECORD ? O_RDWR | O_CREAT : purpose == PURPOSE_AMEND ? O_RDWR : O_RDONLY;
    int descriptor = open(database->path, flags | O_CLOEXEC | O_NONBLOCK, 0644);
    if (descriptor < 0 && errno == ENOENT && purpose < PURPOSE_RECORD)
        return error_set(error, "there is no history in %s; `rocm-bw daemon` and `check --record` keep one",
                         database->path);
    if (descriptor < 0) {
        database->refused = errno != ENOSPC && errno != EDQUOT;
        return error_set(error, "cannot open %s: %s", database->path, strerror(errno));
    }
    database->descriptor = descriptor;
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(error, "%s is not a regular file", database->path);
    if (purpose != PURPOSE_DAEMON || fcntl(descriptor, F_OFD_SETLK, &claim) == 0)
        return true;
    return errno == EAGAIN || errno == EACCES
               ? error_set(error, "another rocm-bw daemon is already using %s", database->path)
               : error_set(error, "cannot lock %s: %s", database->path, strerror(errno));
}

bool database_open(Database *database, const char *path, Purpose purpose, Error *error)
{
    *database = (Database){.refused = true};
    if (path) /* SQLite gives names such as ":memory:" and "file:x" a meaning */
        TEXT_FORMAT(database->path, "%s%s", strchr(path, ':') && path[0] != '/' ? "./" : "", path);
    if ((!path && !location_default(database->path, purpose != PURPOSE_READ, error)) ||
        !open_file(database, purpose, error))
        return false;
    database->refused = false;
    /* A reader writes too if it may, to roll back what a killed writer left. */
    check(database, sqlite3_open_v2(database->path, &database->handle, SQLITE_OPEN_READWRITE, nullptr));
    sqlite3_busy_timeout(database->handle, PATIENCE_MS);
    return inspect(database, purpose != PURPOSE_READ, error);
}

void database_close(Database *database)
{
    /* In this order: closing any descriptor of the file would drop SQLite's locks. */
    sqlite3_close(database->handle);
    if (database->descriptor > 0)
        close(database->descriptor);
    database->handle = nullptr;
    database->descriptor = 0;
}

bool database_has_daemon(const Database *database)
{
    struct flock lock = claim;
    return fcntl(database->descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
