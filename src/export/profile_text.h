/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of `perf ftrace profile`. */
#pragma once

#include "model/graph.h"
#include "model/spec.h"

/* Appends to `out`. Fails if the spec's `sort` or `fields` names no column. */
bool profile_text_write(GString *out, const struct graph *graph, const struct spec *spec,
			GError **error);
