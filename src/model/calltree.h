/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The assembler's tree of calls, and the rules that decide which calls enter it. */
#pragma once

#include "model/graph.h"
#include "model/record.h"
#include "model/spec.h"

/* Calls on further paths still count in their function's row. */
#define CALLTREE_MAX_NODES 65536
/*
 * For a run that shows no tree. Whatever follows an interrupt, such as a preemption, makes new paths
 * wherever that strikes, so a tree that has room would grow for as long as the run lasts.
 */
#define CALLTREE_FEW_NODES 2048
/* Interrupts strike everywhere, and the copies of their paths must not crowd out the rest. */
#define CALLTREE_INTERRUPT_SHARE 4
#define CALLTREE_CACHE_BITS 14
#define CALLTREE_TAG_SHIFT 14
#define CALLTREE_CONTEXT_SHIFT 7
#define CALLTREE_SPILLED (CALLTREE_MAX_NODES + 3) /* the number of all nodes outside the tree */
#define CONTEXT_MASKED 0x01
#define CONTEXT_INTERRUPT (CONTEXT_HARDIRQ | CONTEXT_SOFTIRQ | CONTEXT_NMI)

/* What the spec's filters say of a function. */
struct role {
	bool root; /* it may be the outermost call that counts */
	bool traced, pruned;
};

struct role role_of(const struct spec *spec, const char *label);

struct callee {
	char *label;
	uint32_t number;
	struct role role;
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
	bool recursive; /* below a node of the same function */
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
};

struct calltree {
	const struct spec *spec;
	struct labeller labeller;
	GHashTable *by_key, *by_label, *by_path;
	GPtrArray *callees, *nodes;
	GAsyncQueue *spares; /* for the nodes of reports */
	struct node outside, hidden;
	unsigned int room; /* for nodes; may be lowered before the first call */
	unsigned int interrupt_nodes;
	bool spills; /* a call has found no room */
	struct step found; /* see frame_find_step() */
	uint32_t tags[1 << CALLTREE_CACHE_BITS];
	struct step cache[1 << CALLTREE_CACHE_BITS];
};

struct calltree *calltree_new(const struct spec *spec, const struct labeller *labeller);
void calltree_free(struct calltree *tree);
/* Also enters the answer in the cache, if it will hold. */
struct step calltree_step(struct calltree *tree, uint64_t function, const struct origin *origin);
/* The step of a call whose path is unknown. */
struct step calltree_spill(struct calltree *tree, uint64_t function);
/* For a call without a node that lies inside a counted call of the same function. */
struct node *calltree_spill_nested(struct callee *callee);
void calltree_reset(struct calltree *tree);
void calltree_report(const struct calltree *tree, struct graph *graph);

static inline uint32_t calltree_tag(const struct node *node, uint8_t caller_context)
{
	return node->tag | (uint32_t)(caller_context & CONTEXT_INTERRUPT) << CALLTREE_CONTEXT_SHIFT;
}

static inline uint8_t calltree_tag_context(uint32_t tag)
{
	return tag >> CALLTREE_CONTEXT_SHIFT & CONTEXT_INTERRUPT;
}

static inline bool calltree_is_spilled(const struct node *node)
{
	return node->tag == CALLTREE_SPILLED << CALLTREE_TAG_SHIFT;
}

/* The slot holds the step if its function and tag are these. `tag` includes the call's context. */
static inline size_t calltree_slot(uint64_t function, uint32_t tag)
{
	return ((uint32_t)function + tag) * UINT32_C(0x9e3779b1) >> (32 - CALLTREE_CACHE_BITS);
}
