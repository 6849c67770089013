/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding what to watch: the names that there are, and which of them are being called. */
#pragma once

#include "collect/source.h"
#include "model/catalog.h"

/* With the user-space functions of `process`, or if that is 0 those of the C library. */
struct catalog *survey_names(struct kernel *kernel, pid_t process, GError **error);

/* Watches the spec's functions for a second. Maps each name to GSIZE_TO_POINTER(calls a second). */
GHashTable *survey_activity(struct kernel *kernel, const struct spec *spec,
			    const struct launch *launch, GError **error);
