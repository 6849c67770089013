/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What --light makes of the graph that it has learnt from. */
#pragma once

#include "collect/selection.h"
#include "model/graph.h"

/* The number of root calls that have ended. */
uint64_t lesson_count_roots(const struct graph *graph);
/* Returns struct function: those worth a hook of their own, without the roots. */
GPtrArray *lesson_choose(const struct graph *learnt, const struct spec *spec,
			 const struct selection *selection);
/*
 * Returns `shown` with the root calls of `other` added, and with its lines and kept calls. If
 * `overlap` is set, `other` also holds the calls of `shown`.
 */
struct graph *lesson_add_roots(const struct graph *shown, const struct graph *other,
			       const struct spec *spec, bool overlap);
