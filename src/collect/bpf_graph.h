/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The BPF graph engine as a source. */
#pragma once

#include "collect/selection.h"
#include "collect/source.h"

/*
 * Where the kernel preempts a task inside a cheap hook, the other tasks of its CPU skip that hook.
 * Says whether the request must not risk that. Screens may, since they can start again.
 */
bool bpf_graph_needs_care(const struct source_request *request);
/* Hooks the functions of -T and the roots. With `roots_only` the others are added later. */
struct source *bpf_graph_open(const struct source_request *request, bool roots_only,
			      const char *reason, GError **error);
/* Hooks more struct function. Another thread may be draining or reporting. */
void bpf_graph_add(struct source *source, const GPtrArray *functions);
