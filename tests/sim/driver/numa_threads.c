/* The simulated CPUs: how many there are, and each thread's affinity. */
#include "driver/numa.h"
#include "driver/process.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* One bit for each CPU; 0 until the thread is bound. */
[[gnu::tls_model("initial-exec")]]
static thread_local uint64_t own_cpus;

EXPORT int get_nprocs()
{
    return shared_machine()->cpu_count * CPUS_PER_NODE;
}

EXPORT int get_nprocs_conf()
{
    return get_nprocs();
}

EXPORT long sysconf(int name)
{
    return name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN ? get_nprocs() : NEXT(sysconf)(name);
}

static uint64_t all_cpus()
{
    return (UINT64_C(1) << get_nprocs()) - 1;
}

int numa_current_cpu()
{
    return own_cpus ? __builtin_ctzll(own_cpus) : 0;
}

EXPORT int sched_getcpu()
{
    return numa_current_cpu();
}

static int get_affinity(bool is_own, size_t size, cpu_set_t *set)
{
    uint64_t cpus = is_own && own_cpus ? own_cpus : all_cpus();
    memset(set, 0, size);
    memcpy(set, &cpus, MIN(size, sizeof cpus));
    return 0;
}

static int set_affinity(bool is_own, size_t size, const cpu_set_t *set)
{
    uint64_t cpus = 0;
    memcpy(&cpus, set, MIN(size, sizeof cpus));
    cpus &= all_cpus();
    if (!cpus)
        return EINVAL;
    if (is_own)
        own_cpus = cpus;
    return 0;
}

EXPORT int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *set)
{
    return get_affinity(!thread || thread == gettid(), size, set);
}

EXPORT int sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *set)
{
    if (set_affinity(!thread || thread == gettid(), size, set) == 0)
        return 0;
    errno = EINVAL;
    return -1;
}

EXPORT int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *set)
{
    return get_affinity(pthread_equal(thread, pthread_self()), size, set);
}

EXPORT int pthread_setaffinity_np(pthread_t thread, size_t size, const cpu_set_t *set)
{
    return set_affinity(pthread_equal(thread, pthread_self()), size, set);
}

EXPORT int pthread_attr_setaffinity_np(pthread_attr_t *, size_t size, const cpu_set_t *set)
{
    return set_affinity(false, size, set);
}
