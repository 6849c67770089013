/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the call tree that the BPF programs sum, and applies the spec's depth and filters to it. */
#pragma once

#include "collect/lookup.h"
#include "collect/probes.h"
#include "model/graph.h"

/* All three must outlive it. */
struct probe_sums *probe_sums_new(struct probes *probes, const struct spec *spec,
				  struct lookup *lookup);
void probe_sums_free(struct probe_sums *sums);
/* Fills an empty graph, and counts the calls in flight. */
void probe_sums_report(struct probe_sums *sums, struct graph *graph);
/* Later reports leave out exactly what the last one held. */
void probe_sums_forget(struct probe_sums *sums);
/* The sum of one node over all CPUs. */
struct graph_sum probe_sums_read(const struct probes *probes, uint32_t node);
