/*
 * What Linux says about the machine. Everything is read under `root`, which is "/" or a capture.
 * Nothing here loads a GPU runtime or wakes a suspended GPU.
 */
#pragma once

#include "model/report.h"
#include "system/activity.h"

/* BACKEND_HSA or BACKEND_CUDA if the PCI bus or a driver shows a GPU of that make, else BACKEND_HOST. */
BackendKind system_choose_backend(const char *root);

/*
 * Adds to a report whose machine a runtime has described: host name, kernel, driver and the runtime's
 * variables; each GPU's PCI path and hive; link limits; the free memory of CPU nodes; which GPUs `users`
 * are using; and a finding wherever the bus, the driver and the runtime disagree.
 *
 * List the users before the runtime starts: the driver knows it by its PID on the host, which inside a PID
 * namespace is not one that we know.
 */
void system_annotate(const char *root, const Pids *users, Report *report);

/* The runtime failed with `error`. Adds any findings, and puts the cause and its fix in `error`. */
void system_explain_failure(const char *root, BackendKind backend, Report *report, Error *error);

/* The least of what the machine, the cgroup and the node (if known) have left; UNKNOWN if unread. */
int64_t system_free_bytes(const char *root, int numa_node);

/*
 * Reads again the state of every link on each GPU's PCI path, and its error counters: for sampling under
 * load, and for passive readings. Limits stay as they were.
 */
void system_refresh_links(const char *root, Machine *machine);

/* The same for one GPU, and not its other partitions. False if it is not on the bus. */
bool system_refresh_link(const char *root, Device *gpu);

/*
 * Sets `busy` afresh on each AMD GPU: whether a process other than `driver_pid` (0 for none) is using its
 * package or its hive. False, with nothing changed, if the driver does not say.
 */
bool system_mark_busy(const char *root, int driver_pid, Machine *machine);

/*
 * Completes a report as `topo` shows it, NICs included. If a runtime has described its machine, those devices
 * stay; otherwise they are found from the files, which needs no runtime. What is wrong with the files goes
 * into the notes. In a capture, the runtime's description is the one that was saved with it. False if `root`
 * is a folder that holds no machine.
 */
[[nodiscard]] bool system_read_topology(const char *root, Report *report, Error *error);

/*
 * Saves what system_read_topology reads on this machine, with `report`, which it has completed, as the
 * runtime's description. `folder` must be empty or absent. On failure nothing is left in it.
 */
[[nodiscard]] bool system_can_capture(const char *folder, Error *error);
[[nodiscard]] bool system_capture(const char *folder, const Report *report, Error *error);

/*
 * Runs the libhsakmt helper beside this program, and adds what it learns to the report: as a witness, a note
 * if it fails, or a finding if it hangs. `deadline_ns`, unless 0, cuts the run short. False if there is no
 * helper to run.
 */
[[nodiscard]] bool system_ask_thunk(Report *report, int64_t deadline_ns, Error *error);
