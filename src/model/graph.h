/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The result of a function graph: a profile, a call tree, the recent trace and kept calls. */
#pragma once

#include "model/call.h"
#include "model/health.h"

#define NODE_NONE UINT32_MAX

/* Times include interrupts, except `self`. */
struct tally {
	uint64_t count; /* every completed call */
	uint64_t sum; /* of every call; the mean is sum / count */
	uint64_t total; /* of outermost calls only, so recursion counts once */
	uint64_t self; /* less traced children and interrupts */
	uint64_t min, max;
	uint64_t children; /* traced calls made directly by these calls */
	uint64_t descendants; /* traced calls anywhere inside the calls of `total` */
	uint64_t outermost; /* the number of calls in `total` */
	uint64_t hidden; /* traced calls that the options leave out, whose time is in `self` */
};

struct graph_function {
	char *name; /* "name" or "name [module]": its id across snapshots */
	struct tally tally;
};

/* One path of calls. A parent comes before its children. Its `total` is that of all its calls. */
struct graph_node {
	uint32_t parent; /* NODE_NONE for a root */
	uint32_t function; /* index into `functions` */
	bool interrupt; /* entered by an interrupt, not called by its parent */
	bool masked; /* first seen with interrupts off; known only to a live ftrace engine */
	struct tally tally;
};

/* Reference-counted; immutable once shared. */
struct graph {
	uint64_t elapsed;
	GArray *functions; /* struct graph_function; a count may be 0 while a call is in flight */
	GArray *nodes; /* struct graph_node */
	struct trace *trace; /* the most recent lines; never NULL */
	GPtrArray *calls; /* struct call: kept root calls, slowest first */
	bool subset; /* --light left functions out */
	struct health health;
	GAsyncQueue *spares; /* where `nodes` goes in the end, or NULL; see spares.h */
};

typedef struct graph graph_t;
struct graph *graph_new(void);
struct graph *graph_ref(struct graph *graph);
void graph_unref(struct graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(graph_t, graph_unref)

/* Adds functions by name and nodes by path, and appends the lines and kept calls. */
void graph_merge(struct graph *into, const struct graph *from);
void tally_merge(struct tally *into, const struct tally *from);
/* The same, for calls made inside another call of the same function. */
void tally_merge_nested(struct tally *into, const struct tally *from);
/* Adds the tally of each node to that of its function. */
void graph_sum_nodes(struct graph *graph);
/* The same for one node. It is quick if its function is known not to be among its callers. */
void graph_sum_node(struct graph *graph, uint32_t index, bool may_recurse);

/* Estimates of `total` and `self` without the tracer, from health.cost and health.floor. */
uint64_t graph_net_total(const struct graph *graph, const struct tally *tally);
uint64_t graph_net_self(const struct graph *graph, const struct tally *tally);
