/* Every option, in the order that --help lists them. */
#include "cli/options.h"
#include "daemon/settings.h"
#include "model/workload.h"

#define ITERATIONS_MAX 1000000
static constexpr uint64_t ELEMENTS_MAX = UINT64_C(1) << 40;
static constexpr uint64_t STRIDE_MAX = UINT64_C(1) << 32;

#define INTO(member, parser) .parse = (parser), .offset = offsetof(Options, member)
#define FLAG(member) INTO(member, parse_flag)
#define WORD(member, names) INTO(member, parse_word), .words = (names)
#define WORDS(member, names) INTO(member, parse_words), .words = (names)
#define COUNT(member, from, to) INTO(member, parse_count), .least = (from), .most = (to)

static Names access_names = {"direct", "mapped", nullptr};
static Names method_names = {"memcpy", "copy_vector", "set_vector", nullptr};

static bool parse_json(const Option *, const char *, void *member, Error *)
{
    *(int *)member = FORMAT_JSON;
    return true;
}

/* clang-format off */
const Option option_table[] = {
    /* rocm_bandwidth_test's modes */
    {"all-pairs", 'a', FOR_CLASSIC, nullptr, "copy one way between every pair of devices",
     FLAG(classic.one_way), .once = true},
    {"all-pairs-two-way", 'A', FOR_CLASSIC, nullptr, "copy both ways at once between every pair",
     FLAG(classic.two_way), .once = true},
    {"src", 's', FOR_CLASSIC, "LIST", "copy from each of these devices, over a range of sizes",
     INTO(classic.sources, parse_numbers), .once = true},
    {"dst", 'd', FOR_CLASSIC, "LIST", "to each of these",
     INTO(classic.destinations, parse_numbers), .once = true},
    {"two-way", 'b', FOR_CLASSIC, "LIST", "copy both ways between each two of these devices",
     INTO(classic.between, parse_numbers), .once = true},
    {"concurrent", 'k', FOR_CLASSIC, "PAIRS", "copy between src,dst,src,dst,... all at once",
     INTO(classic.together, parse_numbers), .once = true},
    {"concurrent-two-way", 'K', FOR_CLASSIC, "PAIRS", "the same, each pair both ways",
     INTO(classic.together_two_way, parse_numbers), .once = true},
    {"read", 'r', FOR_CLASSIC, "PAIRS", "only read: memory,device,memory,device,...",
     INTO(classic.reads, parse_numbers), .once = true},
    {"write", 'w', FOR_CLASSIC, "PAIRS", "only write: memory,device,memory,device,...",
     INTO(classic.writes, parse_numbers), .once = true},
    {"devices", 'e', FOR_CLASSIC, nullptr, "list the devices",
     FLAG(classic.devices), .once = true},
    {"topology", 't', FOR_CLASSIC, nullptr, "list the devices and the links between them",
     FLAG(classic.links), .once = true},
    {"version", 'q', FOR_CLASSIC, nullptr, "print the version",
     FLAG(classic.version), .once = true},
    {"validate", 'v', FOR_CLASSIC, nullptr, "print PASS or FAIL for each pair in place of rates",
     FLAG(classic.validate)},
    {"megabytes", 'm', FOR_CLASSIC, "LIST", "sizes in MiB",
     INTO(sizes, parse_mebibytes)},
    {"latency", 'l', FOR_CLASSIC, nullptr, "use the sizes from 1 byte to 512 KiB",
     FLAG(classic.small_sizes)},
    {"init", 'i', FOR_CLASSIC, "NUMBER", "fill the source with this long double",
     INTO(classic.value, parse_text)},

    /* Workloads */
    {"tests", 0, FOR_BATCH, "LIST", "only these, joined by commas",
     WORDS(tests, batch_test_names)},
    {"tests", 0, FOR_SWEEP, "LIST", "only these, joined by commas",
     WORDS(tests, sweep_test_names)},
    {"tests", 0, FOR_FILL, "LIST", "only these, joined by commas",
     WORDS(tests, fill_test_names)},
    {"tests", 0, FOR_LATENCY, "LIST", "only these, joined by commas",
     WORDS(tests, latency_test_names)},
    {"sizes", 0, FOR_SWEEP, "SERIES", "quick, shmoo, START:END:STEP, or sizes such as 4K,64M",
     INTO(sizes, parse_series)},
    {"type", 0, FOR_STRIDED, "LIST", "only these elements, joined by commas",
     WORDS(strided.types, element_type_names)},
    {"method", 0, FOR_STRIDED, "WORD", "memcpy is contiguous; the other two take strides",
     WORD(strided.method, method_names)},
    {"count", 0, FOR_STRIDED, "LIST", "how many elements",
     INTO(strided.counts, parse_numbers), .least = 1, .most = ELEMENTS_MAX},
    {"src-stride", 0, FOR_STRIDED, "N", "the stride that the data starts with, in elements",
     COUNT(strided.src_stride, 1, STRIDE_MAX)},
    {"dst-stride", 0, FOR_STRIDED, "N", "the stride that it arrives with",
     COUNT(strided.dst_stride, 1, STRIDE_MAX)},
    {"partitions", 0, FOR_MEASURING & ~FOR_CLASSIC, nullptr, "measure every partition, not one for each GPU",
     FLAG(partitions)},

    /* topo */
    {"best", 0, FOR_TOPO, "N", "print only a line that gives a job the N best-connected GPUs",
     COUNT(best, 1, DEVICES_MAX)},
    {"partitions", 0, FOR_TOPO, nullptr, "show every partition, not one line for each GPU",
     FLAG(partitions)},
    {"thunk", 0, FOR_TOPO, nullptr, "also ask libhsakmt which GPUs this user can open",
     FLAG(thunk)},

    /* check and compare */
    {"quick", 0, FOR_CHECK, nullptr, "measure each path once, one way at a time",
     FLAG(quick)},
    {"full", 0, FOR_CHECK, nullptr, "also measure all GPUs at once, and ask libhsakmt",
     FLAG(full)},
    {"duration", 0, FOR_CHECK, "SECONDS", "keep measuring and verifying for this long",
     INTO(duration_ns, parse_duration)},
    {"expect-gpus", 0, FOR_CHECK, "N", "fail if the machine has fewer GPU packages",
     COUNT(expect_gpus, 1, DEVICES_MAX)},
    {"baseline", 0, FOR_CHECK, "FILE", "also fail if a rate has fallen since this saved result",
     INTO(baseline, parse_text), .once = true},
    {"expect-hosts", 0, FOR_COMPARE, "HOSTS", "fail if any is absent: a number, gpu[01-16],x or a file",
     INTO(expect_hosts, parse_text), .once = true},
    {"shared", 0, FOR_CHECK, nullptr, "test GPUs that other processes are using too",
     FLAG(shared)},
    {"sizes", 0, FOR_CHECK, "SIZE", "copy this much, not 64M; rates below 4M are not judged",
     INTO(sizes, parse_sizes)},

    /* daemon and history */
    {"listen", 0, FOR_DAEMON, "ADDR:PORT", "serve HTTP there (default " DAEMON_LISTEN ")",
     INTO(listen, parse_text)},
    {"interval", 0, FOR_DAEMON, "SECONDS", "the time between probes (default 600)",
     INTO(interval_ns, parse_duration)},
    {"textfile", 0, FOR_DAEMON, "FILE", "also keep the metrics there, for node_exporter",
     INTO(textfile, parse_text)},
    {"peers", 0, FOR_DAEMON, nullptr, "also probe GPUs that reach each other over PCIe or NVLink",
     FLAG(probe_peers)},
    {"config", 0, FOR_DAEMON, "FILE", "read these settings from an INI file, again on SIGHUP",
     INTO(config, parse_text)},
    {"record", 0, FOR_CHECK, nullptr, "add the result to the history",
     FLAG(record)},
    {"db", 0, FOR_DAEMON | FOR_HISTORY | FOR_CHECK, "FILE", "the history, if not this host's in the state directory",
     INTO(db, parse_text)},
    {"clear-quarantine", 0, FOR_HISTORY, nullptr, "let the daemon probe GPUs again on which a probe hung",
     FLAG(clear_quarantine)},
    {"gpus", 0, FOR_HISTORY, "LIST", "clear it only for these PCI addresses",
     INTO(gpus, parse_text), .once = true},
    {"forget", 0, FOR_HISTORY, "LIST", "no longer expect these PCI addresses, or all, and reset their baselines",
     INTO(forget, parse_text), .once = true},

    /* What is measured, and how */
    {"backend", 0, FOR_TOPO | FOR_CAPTURE | FOR_MEASURING | FOR_TOP | FOR_DAEMON, "WORD", "the runtime to use, if not the one that the GPUs need",
     WORD(backend, backend_kind_names)},
    {"gpus", 0, FOR_MEASURING | FOR_TOP | FOR_DAEMON, "LIST", "only these: the runtime's indices, UUIDs or PCI addresses",
     INTO(gpus, parse_text), .once = true},
    {"engine", 0, FOR_CLASSIC | FOR_BATCH | FOR_SWEEP | FOR_FILL | FOR_STRIDED | FOR_LATENCY | FOR_TOP, "WORD",
     "what moves the data",
     WORD(engine, engine_names)},
    {"by", 0, FOR_CLASSIC | FOR_BATCH, "WORD", "which GPU of a pair does the work",
     WORD(by, by_names)},
    {"memory", 0, FOR_CLASSIC | FOR_SWEEP, "WORD", "the kind of memory",
     WORD(memory, memory_kind_names)},
    {"access", 0, FOR_SWEEP, "WORD", "whether the runtime copies, or the CPU through a mapping",
     WORD(access, access_names)},
    {"sizes", 0, (FOR_WORKLOADS & ~FOR_STRIDED & ~FOR_SWEEP) | FOR_TOP, "LIST", "sizes, such as 4K,64M (K is 1024)",
     INTO(sizes, parse_sizes)},
    {"offset", 0, FOR_CLASSIC | FOR_BATCH | FOR_SWEEP, "BYTES", "start each copy this far into a page, at both ends",
     COUNT(offset, 0, 4095)},
    {"iterations", 0, FOR_WORKLOADS, "N", "take N samples, rather than stop when the figure settles",
     COUNT(iterations, 1, ITERATIONS_MAX)},
    {"host-clock", 'c', FOR_CLASSIC, nullptr, "time with the host's clock, not the device's",
     FLAG(host_clock)},
    {"serial", 0, FOR_MEASURING | FOR_TOP, nullptr, "never measure independent pairs at the same time",
     FLAG(serial)},
    {"timeout", 0, FOR_TOPO | FOR_CAPTURE | FOR_MEASURING, "SECONDS", "a hard limit on the whole run",
     INTO(timeout_ns, parse_duration)},
    {"from", 0, FOR_TOPO | FOR_TOP, "DIR|FILE", "read a capture or a saved result, not this machine",
     INTO(from, parse_text)},

    /* What is printed */
    {"format", 0, FOR_REPORTING, "WORD", "the form of the report",
     WORD(format, format_names)},
    {"json", 0, FOR_REPORTING, nullptr, "short for --format json",
     INTO(format, parse_json)},
    {"output", 0, FOR_REPORTING, "FILE", "write the report there; %h is the host name",
     INTO(output, parse_text)},
    {"mean", 0, FOR_CLASSIC | FOR_SHOW, nullptr, "print the matrices of average rates too",
     FLAG(mean)},
    {"live", 0, FOR_MEASURING, nullptr, "watch the results arrive",
     FLAG(live)},
    {"quiet", 0, FOR_MEASURING | FOR_SHOW | FOR_COMPARE, nullptr, "print one line in place of the text report",
     FLAG(quiet)},
    {"strict", 0, FOR_MEASURING | FOR_SHOW | FOR_COMPARE, nullptr, "exit 1 on a warning too",
     FLAG(strict)},
    {"help", 'h', FOR_EVERY, nullptr, "print this help",
     FLAG(help)},
};
/* clang-format on */

const int option_count = COUNT_OF(option_table);
