/*
 * Linked into the release tarball's program only: what Debian's static libraries refer to and a cluster may
 * lack. Each symbol is hidden, so that a GPU runtime still finds the system's own.
 */
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

#define HIDDEN [[gnu::visibility("hidden")]]

/* libevent's source of random bytes, which glibc has from 2.36 on. */
HIDDEN void arc4random_buf(void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = getrandom((char *)bytes + done, size - done, 0);
        if (count < 0 && errno != EINTR)
            abort();
        done += count > 0 ? (size_t)count : 0;
    }
}

HIDDEN uint32_t arc4random()
{
    uint32_t number = 0;
    arc4random_buf(&number, sizeof number);
    return number;
}

/* hwloc asks libudev about disks, and only if udev_new succeeds. We have it look for no devices at all. */
#define NO_UDEV(name)                                                                                        \
    HIDDEN void *name()                                                                                      \
    {                                                                                                        \
        return nullptr;                                                                                      \
    }
NO_UDEV(udev_new)
NO_UDEV(udev_unref)
NO_UDEV(udev_device_new_from_subsystem_sysname)
NO_UDEV(udev_device_get_property_value)
NO_UDEV(udev_device_unref)
