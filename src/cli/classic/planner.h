/* The pairs of devices that a request stands for, and the rounds that measure them. */
#pragma once

#include "cli/classic/request.h"
#include "cli/run.h"

/* A Planner whose run's context is a Request. */
[[nodiscard]] bool classic_plan(const Run *run, Plan *plan, Error *error);
