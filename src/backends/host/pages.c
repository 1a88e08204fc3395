#include "backends/host/pages.h"

#include <sys/mman.h>
#include <unistd.h>

static bool wants_huge_pages(const Buffer *buffer)
{
    return buffer->pool != POOL_PAGEABLE && buffer->bytes >= HUGE_PAGE_BYTES / 2;
}

static uint64_t page_bytes(const Buffer *buffer)
{
    return wants_huge_pages(buffer) ? HUGE_PAGE_BYTES : (uint64_t)getpagesize();
}

uint64_t pages_mapped_bytes(const Buffer *buffer)
{
    return roundup(MAX(buffer->bytes, 1), page_bytes(buffer));
}

bool pages_map(hwloc_topology_t topology, hwloc_obj_t node, Buffer *buffer)
{
    uint64_t bytes = pages_mapped_bytes(buffer);
    uint64_t alignment = page_bytes(buffer);
    char *mapped =
        mmap(nullptr, bytes + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return false;
    uint64_t lead = -(uintptr_t)mapped % alignment;
    char *start = mapped + lead;
    if (lead)
        munmap(mapped, lead);
    munmap(start + bytes, alignment - lead);

    /* Both are requests. Strict binding would turn a full node into an out-of-memory kill. */
    if (wants_huge_pages(buffer))
        madvise(start, bytes, MADV_HUGEPAGE);
    if (node)
        hwloc_set_area_membind(topology, start, bytes, node->nodeset, HWLOC_MEMBIND_BIND,
                               HWLOC_MEMBIND_BYNODESET);
    buffer->host = start;
    buffer->address = (uintptr_t)start;
    return true;
}

void pages_unmap(Buffer *buffer)
{
    munmap(buffer->host, pages_mapped_bytes(buffer));
    buffer->host = nullptr;
    buffer->address = 0;
}

/* Asks about one page in each huge page's span. */
bool pages_are_on(hwloc_topology_t topology, hwloc_obj_t node, const Buffer *buffer)
{
    if (hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE) == 1)
        return true;
    hwloc_bitmap_t found = hwloc_bitmap_alloc();
    bool there = true;
    for (uint64_t at = 0; there && at < buffer->bytes; at += HUGE_PAGE_BYTES)
        there = hwloc_get_area_memlocation(topology, (char *)buffer->host + at, 1, found,
                                           HWLOC_MEMBIND_BYNODESET) == 0 &&
                hwloc_bitmap_isequal(found, node->nodeset);
    hwloc_bitmap_free(found);
    return there;
}
