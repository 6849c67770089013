/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Measures what a hook costs, by timing a system call that does nothing with and without one. */
#pragma once

#include "model/error.h"

/* The function behind that call. It calls no other, and few programs use it. */
#define CALIBRATION_PATTERN "__*64_sys_sched_get_priority_max"

/* Nanoseconds for one call, in the best of a few short rounds. */
uint64_t calibration_time(void);
/* The clock of all records. */
uint64_t clock_now(void);
