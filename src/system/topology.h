/* The reading behind both `topo` and `capture`, so that a capture holds just what `topo` needs. */
#pragma once

#include "model/report.h"
#include "system/recorder.h"

/* In a capture: the report as the runtime gave it. */
#define CAPTURE_REPORT CAPTURE_NOTES "/runtime.json"

/* See system_read_topology. */
[[nodiscard]] bool topology_read(const Folder *root, Report *report, Error *error);
