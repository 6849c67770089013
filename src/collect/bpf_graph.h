/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The BPF graph engine as a source. */
#pragma once

#include "collect/selection.h"
#include "collect/source.h"

/* Hooks the functions of -T and the roots. With `roots_only` the others are added later. */
struct source *bpf_graph_open(const struct source_request *request, bool roots_only,
			      const char *reason, GError **error);
/* Hooks more struct function. Another thread may be draining or reporting. */
void bpf_graph_add(struct source *source, const GPtrArray *functions);
