#include "base/file.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define TAR_MAGIC_OFFSET 257
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static bool holds(const char *bytes, size_t size, size_t offset, const char *magic)
{
    return size >= offset + strlen(magic) && memcmp(bytes + offset, magic, strlen(magic)) == 0;
}

/* gzip, bzip2, xz, zstd, zip, and tar itself. */
static bool is_archive(const char *bytes, size_t size)
{
    static const char *const magics[] = {"\x1f\x8b", "BZh", "\3757zXZ", "\x28\xb5\x2f\xfd", "PK\3\4"};
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (holds(bytes, size, 0, magics[i]))
            return true;
    return holds(bytes, size, TAR_MAGIC_OFFSET, "ustar") && !holds(bytes, size, 0, "{");
}

/* The bytes are followed by a zero. */
static bool is_text(const char *bytes, size_t size, Error *error)
{
    if (is_archive(bytes, size))
        return error_set(error, "this is an archive; unpack it first (tar xf), and name what was in it");
    if (holds(bytes, size, 0, "\xFF\xFE") || holds(bytes, size, 0, "\xFE\xFF"))
        return error_set(error,
                         "this is UTF-16, as PowerShell saves text; convert it: iconv -f UTF-16 -t UTF-8");
    return strlen(bytes) == size ||
           error_set(error, "it has zero bytes, so it is damaged, UTF-16 or not text");
}

char *file_read_text(const char *path, size_t most, Error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        error_set(error, "%s", strerror(errno));
        return nullptr;
    }
    /* A pipe has no size beforehand. Pages that are never read into cost nothing. */
    struct stat status;
    bool sized = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    size_t size = sized ? (size_t)status.st_size : most;
    char *bytes = nullptr;
    if (size <= most) {
        bytes = allocate(size + 2, 1);
        size = fread(bytes, 1, size + 1, file);
    }
    bool read = false;
    if (ferror(file))
        error_set(error, "%s", strerror(errno));
    else if (!bytes || size > most)
        error_set(error, "larger than %s, which is the limit", text_bytes(most).text);
    else
        read = is_text(bytes, size, error);
    fclose(file);
    if (!read) {
        free(bytes);
        return nullptr;
    }
    size_t mark = strlen(BYTE_ORDER_MARK);
    return holds(bytes, size, 0, BYTE_ORDER_MARK) ? memmove(bytes, bytes + mark, size + 1 - mark) : bytes;
}
