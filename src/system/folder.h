/*
 * Reads small files under a root, which is "/" or a capture. In a capture, links are followed as if the root
 * were "/", so nothing outside it is ever read, and only regular files are opened.
 *
 * A root may also record: whatever is read through it is copied to another folder, which is then a capture.
 */
#pragma once

#include "base/error.h"
#include "system/numbers.h"

#include <stddef.h>
#include <stdint.h>

/* A sysfs attribute holds at most one page. */
#define ATTRIBUTE_SIZE 4097

typedef struct Recorder {
    const char *destination;
    bool failed;
    Error error; /* the first failure */
} Recorder;

typedef struct Folder {
    char path[1024];    /* the root, then the way down from it; empty for "/" */
    size_t root_length; /* 0 on the live machine */
    Recorder *recorder;
} Folder;

/* Sorted, with numbers in their numeric order. */
typedef struct Listing {
    char **names;
    int count;
} Listing;

Folder folder_root(const char *root);
bool folder_is_live(const Folder *folder);

/* The folder need not exist: reading from it then fails. */
[[gnu::format(printf, 2, 3)]]
Folder folder_enter(const Folder *parent, const char *format, ...);

/* Where a link to a folder really leads. */
Folder folder_follow(const Folder *parent, const char *name);

/* The last part of a link's target, such as a driver's name. */
bool folder_link_name(const Folder *folder, const char *name, char *text, size_t size);

/* Up to `size` - 1 bytes, without padding, a byte-order mark or white space at the end. Sets errno. */
bool folder_read(const Folder *folder, const char *name, char *text, size_t size);

/* The same, and whether the file ends with a line break, as the kernel's do unless they were cut short. */
bool folder_read_ended(const Folder *folder, const char *name, char *text, size_t size, bool *terminated);

/*
 * The same for a file of "name number" lines, the last of which begins with `last_key`. `*flawed` tells that
 * a line has another form, or that the file stops within an earlier line, which is then dropped: it may have
 * lost digits.
 */
bool folder_read_lines(const Folder *folder, const char *name, const char *last_key, char *text, size_t size,
                       bool *flawed);

/*
 * As folder_read, but a capture gets only the parts between separators that start with one of `prefixes`, a
 * list that ends with nullptr; so does `text`. For files that also hold what is private.
 */
bool folder_read_only(const Folder *folder, const char *name, const char *const *prefixes, char separator,
                      char *text, size_t size);

/* A file's one number, decimal or 0x hexadecimal; UNKNOWN if it is absent, negative or not a number. */
int64_t folder_number(const Folder *folder, const char *name);
int folder_int(const Folder *folder, const char *name);

/* False, with nothing listed, if the folder cannot be read. */
bool folder_list(const Folder *folder, Listing *listing);
void listing_free(Listing *listing);

/* Tries to open a device file: 0 or the errno, and the file's group. UNKNOWN if a capture does not say. */
int folder_probe_device(const Folder *root, const char *device, char *group, size_t size);
