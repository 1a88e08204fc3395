/*
 * The history's SQLite file: where it is, its schema, and transactions on it. Within a transaction the first
 * failure is kept and later statements do nothing, so only database_end needs checking.
 */
#pragma once

#include "base/error.h"

#include <limits.h>
#include <sqlite3.h>
#include <stdint.h>

typedef enum Purpose {
    PURPOSE_READ,   /* it must exist */
    PURPOSE_AMEND,  /* likewise, and it is checked for damage before anything is written */
    PURPOSE_RECORD, /* the same, but it is made if absent */
    PURPOSE_DAEMON, /* the same, and no other daemon may have it */
} Purpose;

/* All zeros is closed. */
typedef struct Database {
    char path[PATH_MAX];
    sqlite3 *handle;
    int descriptor; /* carries the daemon's claim */
    bool failed;
    bool refused; /* not for want of space or time, so trying again is useless, and nothing more is written */
    Error error;
} Database;

/* `path` may be nullptr for this host's file in the state directory. Call database_close either way. */
[[nodiscard]] bool database_open(Database *database, const char *path, Purpose purpose, Error *error);
void database_close(Database *database);

/* Whether another process is the daemon of this file. */
bool database_has_daemon(const Database *database);

void database_begin(Database *database, bool writing);

/* True once all of the transaction is on the disk; otherwise none of it is. */
[[nodiscard]] bool database_end(Database *database, Error *error);

/* Fails the transaction because of what the file holds. */
void database_refuse(Database *database, const char *why);

/* `types` has a letter per argument: t for text, i for int64_t, d for double. NAN and nullptr are null. */
sqlite3_stmt *database_query(Database *database, const char *sql, const char *types, ...);

/* False, having released the query, after its last row. To stop sooner, call sqlite3_finalize. */
bool database_next(Database *database, sqlite3_stmt *query);

/* Runs a query to its end. Gives the first column of its last row, or else how many rows it changed. */
int64_t database_finish(Database *database, sqlite3_stmt *query);
#define DATABASE_RUN(database, ...) database_finish((database), database_query((database), __VA_ARGS__))

/* Null is "", NAN and UNKNOWN. */
const char *column_text(sqlite3_stmt *query, int column);
double column_double(sqlite3_stmt *query, int column);
int64_t column_int64(sqlite3_stmt *query, int column);
