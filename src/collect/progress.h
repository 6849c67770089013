/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How far long work has come, and the way to call it off. Any thread may look, and NULL will do. */
#pragma once

#include <stdatomic.h>

#include "model/error.h"

struct progress {
	atomic_uint done, total;
	atomic_bool cancelled;
};

void progress_expect(struct progress *progress, unsigned int steps);
/* Counts steps that are about to be taken. Fails with ERROR_CANCELLED if they must not be. */
bool progress_take(struct progress *progress, unsigned int steps, GError **error);
