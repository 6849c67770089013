/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the readers of the kernel's buffers have in common. */
#pragma once

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "model/text.h"

#define DRAIN_TIME (30 * NS_PER_MS)
/* A call that is open for this long is written without waiting to see if it is a leaf. */
#define LEAF_PATIENCE (100 * NS_PER_MS)

/* Five steps of nice are a third of the weight. */
#define BELOW_SCREENS (PRIO_MIN + 5)

/*
 * Among many busy threads a reader of their rank would fall behind. Only screens, whose main thread
 * takes the highest rank for itself alone, go first. This affects the caller alone.
 */
static inline void reader_hurry(void)
{
	bool screens = getpriority(PRIO_PROCESS, getpid()) == PRIO_MIN &&
		       sched_getscheduler(getpid()) & SCHED_RESET_ON_FORK;

	setpriority(PRIO_PROCESS, 0, screens ? BELOW_SCREENS : PRIO_MIN);
}
