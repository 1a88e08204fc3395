/*
 * Sysfs, as a capture holds it. The input is a list of entries, each ended by a form feed: a path and a line
 * feed and the file's text, or a path and '>' and a link's target.
 */
#include "fuzz.h"

#include "../unit/tree.h"
#include "model/choice.h"
#include "system/system.h"

#include <fcntl.h>
#include <unistd.h>

/* Makes the folders above the path's last name, to which it moves `*path`. It never leaves the root. */
static int open_parent(const char *root, char **path)
{
    int folder = open(root, O_PATH | O_DIRECTORY);
    while (folder >= 0 && strchr(*path, '/')) {
        const char *name = strsep(path, "/");
        int above = folder;
        mkdirat(above, name, 0700);
        folder = strcmp(name, "..") == 0 ? -1 : openat(above, name, O_PATH | O_DIRECTORY | O_NOFOLLOW);
        close(above);
    }
    return folder;
}

static bool write_entry(const char *root, char *entry)
{
    bool is_link = entry[strcspn(entry, ">\n")] == '>';
    char *path = strsep(&entry, ">\n");
    int folder = entry ? open_parent(root, &path) : -1;
    if (folder < 0)
        return false;
    int file = is_link ? -1 : openat(folder, path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    bool written = is_link ? symlinkat(entry, folder, path) == 0 : write(file, entry, strlen(entry)) >= 0;
    if (file >= 0)
        close(file);
    close(folder);
    return written;
}

static void read_capture(const char *root)
{
    Report report;
    Error error;
    report_init(&report);
    TEXT_SET(report.command, "topo");
    if (system_read_topology(root, &report, &error)) {
        system_refresh_links(root, &report.machine);
        system_mark_busy(root, 0, &report.machine);
        fuzz_display(&report);
        (void)choice_make(&report, 1, &error);
    }
    system_free_bytes(root, 0);
    system_explain_failure(root, system_choose_backend(root), &report, &(Error){"no runtime"});
    report_free(&report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char root[] = "/dev/shm/rocm-bw-fuzz-XXXXXX";
    fuzz_require(mkdtemp(root), "cannot make a folder");
    char *text = fuzz_text(data, size);
    for (char *rest = text; rest;)
        write_entry(root, strsep(&rest, "\f"));
    free(text);
    read_capture(root);
    tree_remove(root);
    return 0;
}
