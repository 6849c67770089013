/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the readers of the kernel's buffers have in common. */
#pragma once

#include <sys/resource.h>

#include "model/spec.h"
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
static inline void reader_hurry(const struct spec *spec)
{
	setpriority(PRIO_PROCESS, 0, spec->stdio ? PRIO_MIN : BELOW_SCREENS);
}
