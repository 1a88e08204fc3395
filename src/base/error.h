/* Why something failed, in words for the user. A function that can fail returns false and fills one in. */
#pragma once

typedef struct Error {
    char message[512];
} Error;

/* Sets the message and returns false. An argument may be the error's present message. */
[[gnu::format(printf, 2, 3)]]
bool error_set(Error *error, const char *format, ...);
