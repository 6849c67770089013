/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ftrace engine as a source, for those that build on it. */
#pragma once

#include "collect/recording.h"
#include "collect/source.h"

/* `reason` says why this engine runs. The source takes over `annotator`, which may be NULL. */
struct source *ftrace_open_graph(const struct source_request *request, const char *reason,
				 GError **error);
