#include "cli/selection.h"

#include "cli/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ADDRESS_PARTS 4

/* [domain:]bus:device.function, padded or not. A domain that is left out is 0. */
static bool read_address(const char *text, unsigned long parts[ADDRESS_PARTS])
{
    static const char after[ADDRESS_PARTS] = {':', ':', '.', '\0'};
    parts[0] = 0;
    for (int i = strchr(text, ':') == strrchr(text, ':'); i < ADDRESS_PARTS; i++) {
        char *end;
        parts[i] = strtoul(text, &end, 16);
        if (!isxdigit((unsigned char)*text) || *end != after[i])
            return false;
        text = end + 1;
    }
    return true;
}

static bool names_device(const char *item, const Device *device)
{
    uint64_t index;
    Error ignored;
    if (value_count(item, &index, &ignored))
        return (int64_t)index == device->runtime_index;
    unsigned long wanted[ADDRESS_PARTS];
    unsigned long actual[ADDRESS_PARTS];
    if (read_address(item, wanted))
        return read_address(device->bdf, actual) && memcmp(wanted, actual, sizeof wanted) == 0;
    return device->uuid[0] && strcasecmp(item, device->uuid) == 0;
}

static bool choose(const Machine *machine, const char *item, bool *chosen, Error *error)
{
    bool found = false;
    for (int i = 0; i < machine->device_count; i++)
        if (machine_is_gpu(machine, i) && names_device(item, &machine->devices[i]))
            found = chosen[i] = true;
    int count = machine_count(machine, DEVICE_GPU);
    if (!found && count == 0)
        return error_set(error, "--gpus: there is no GPU '%s', nor any other", item);
    return found || error_set(error, "--gpus: there is no GPU '%s'; give 0 to %d, a UUID or a PCI address",
                              item, count - 1);
}

bool selection_resolve(const Machine *machine, const char *list, bool *chosen, Error *error)
{
    for (int i = 0; i < machine->device_count; i++)
        chosen[i] = !list || !machine_is_gpu(machine, i);
    for (const char *at = list; at;) {
        const char *comma = strchr(at, ',');
        Phrase item;
        TEXT_FORMAT(item.text, "%.*s", (int)strcspn(at, ","), at);
        if (!item.text[0])
            return error_set(error, "--gpus: '%s' has an empty item", list);
        if (!choose(machine, item.text, chosen, error))
            return false;
        at = comma ? comma + 1 : nullptr;
    }
    return true;
}
