/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The graph's BPF programs, loaded for one spec, and the memory that they share with fntop. */
#pragma once

#include "bpf/graph_shared.h"
#include "collect/hookset.h"
#include "kernel/gate.h"

struct probes_setup {
	struct kernel *kernel;
	const struct spec *spec;
	struct launch launch;
	bool events; /* write records instead of summing */
	bool annotates; /* see struct graph_config */
	bool switches; /* with `events`: also write where threads leave their CPU */
};

struct probes {
	struct kernel *kernel;
	struct types *types;
	struct symbols *symbols;
	struct gate *gate;
	struct bpf_object *object;
	struct hookset *hookset;
	struct bpf_link *tracepoints[2];
	struct graph_config config;
	struct graph_state *state;
	struct graph_sum *sums; /* row_mask + 1 rows of GRAPH_NODES; NULL with `events` */
};

/* Nothing is hooked yet, and no root call begins until `state->open` is set. */
struct probes *probes_open(const struct probes_setup *setup, GError **error);
void probes_close(struct probes *probes);

/* While nothing is hooked: the root calls that were open become unmatched. */
void probes_free_slots(struct probes *probes);
/* As hookset_add(). It may be called in another thread than the one that reads the results. */
unsigned int probes_hook(struct probes *probes, const GPtrArray *functions, bool roots,
			 enum hook_choice choice, struct progress *progress);
/* Fails, and says why, if none could be hooked. */
bool probes_need(struct probes *probes, unsigned int hooked, GError **error);

/* Which arguments of a function are read as text. */
struct graph_role probes_find_strings(const struct prototype *prototype);
