/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The assembler's tree of calls, and the rules that decide which calls enter it. */
#pragma once

#include "model/graph.h"
#include "model/record.h"
#include "model/spec.h"

/* Calls on further paths still count in their function's row. */
#define CALLTREE_MAX_NODES 65536
/* Interrupts strike everywhere, and the copies of their paths must not crowd out the rest. */
#define CALLTREE_MAX_INTERRUPT_NODES 16384
#define CALLTREE_CACHE_BITS 14
#define CONTEXT_MASKED 0x01
#define CONTEXT_INTERRUPT (CONTEXT_HARDIRQ | CONTEXT_SOFTIRQ | CONTEXT_NMI)

/* A function, and what the spec says of it. */
struct callee {
	char *label;
	bool root, traced, pruned;
	bool opens_interrupt; /* runs before the kernel marks the context */
	GArray *watches; /* the meter's, which fills it in when it is NULL */
	struct node *spilled[2]; /* its calls that have no node: outermost, nested */
};

struct node {
	struct tally tally; /* without `total` and `outermost`; `min` starts at its largest */
	uint32_t tag; /* its number, shifted to leave room for two contexts */
	uint32_t parent; /* a number */
	struct callee *callee;
	bool interrupt, masked;
	bool in_interrupt; /* below such a node */
};

enum { STEP_COUNTED = 1, STEP_INTERRUPT = 2 };

/* Where a call leads. One that is not counted stays on its caller's node, or goes out of sight. */
struct step {
	uint64_t function;
	struct node *node;
	struct callee *callee; /* NULL if the call's thread does not count */
	uint32_t inner_tag; /* calltree_tag() for its callees */
	uint16_t flags;
	uint16_t level; /* the number of counted calls that are open, with this one */
};

/* What is known of a call at its entry. */
struct origin {
	struct node *node;
	unsigned int level; /* the number of counted calls around it */
	uint8_t caller_context, context;
	bool nested; /* in a counted call of the same function; matters only once the tree is full */
};

struct calltree {
	const struct spec *spec;
	struct labeller labeller;
	GHashTable *by_key, *by_label, *by_path;
	GPtrArray *nodes;
	struct node outside, hidden;
	unsigned int interrupt_nodes;
	bool full; /* a call may find no room */
	uint32_t tags[1 << CALLTREE_CACHE_BITS];
	struct step cache[1 << CALLTREE_CACHE_BITS];
};

struct calltree *calltree_new(const struct spec *spec, const struct labeller *labeller);
void calltree_free(struct calltree *tree);
struct callee *calltree_callee(struct calltree *tree, uint64_t function);
/* Also enters the answer in the cache, if it will hold. */
struct step calltree_step(struct calltree *tree, uint64_t function, const struct origin *origin);
/* The step of a call whose path is unknown. It makes the tree count as full. */
struct step calltree_spill(struct calltree *tree, uint64_t function);
void calltree_reset(struct calltree *tree);
void calltree_report(const struct calltree *tree, struct graph *graph);

static inline uint32_t calltree_tag(const struct node *node, uint8_t caller_context)
{
	return node->tag | (uint32_t)(caller_context & CONTEXT_INTERRUPT) << 7;
}

/* The slot holds the step if its function and tag are these. `tag` includes the call's context. */
static inline size_t calltree_slot(uint64_t function, uint32_t tag)
{
	return (function + tag) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CALLTREE_CACHE_BITS);
}
