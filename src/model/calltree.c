/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/calltree.h"

#include "model/pattern.h"
#include "model/spares.h"

#define NUMBER_OUTSIDE (CALLTREE_MAX_NODES + 1)
#define NUMBER_HIDDEN (CALLTREE_MAX_NODES + 2)

static void free_callee(void *data)
{
	struct callee *callee = data;

	g_clear_pointer(&callee->watches, g_array_unref);
	g_free(callee->spilled[0]);
	g_free(callee->spilled[1]);
	g_free(callee->label);
	g_free(callee);
}

static unsigned int hash_path(const void *data)
{
	const struct node *node = data;

	return GPOINTER_TO_UINT(node->callee) + node->parent * 2654435761U + node->interrupt;
}

static gboolean same_path(const void *a, const void *b)
{
	const struct node *x = a, *y = b;

	return x->callee == y->callee && x->parent == y->parent && x->interrupt == y->interrupt;
}

struct calltree *calltree_new(const struct spec *spec, const struct labeller *labeller)
{
	struct calltree *tree = g_new0(struct calltree, 1);

	tree->spec = spec;
	tree->labeller = *labeller;
	tree->by_key = g_hash_table_new(NULL, NULL);
	tree->by_label = g_hash_table_new(g_str_hash, g_str_equal);
	tree->by_path = g_hash_table_new(hash_path, same_path);
	tree->callees = g_ptr_array_new_with_free_func(free_callee);
	tree->room = CALLTREE_MAX_NODES;
	tree->nodes = g_ptr_array_new_with_free_func(g_free);
	tree->spares = spares_new();
	tree->outside.tag = NUMBER_OUTSIDE << CALLTREE_TAG_SHIFT;
	tree->hidden.tag = NUMBER_HIDDEN << CALLTREE_TAG_SHIFT;
	tree->tags[0] = UINT32_MAX; /* the one slot that a key of zeroes would match */
	return tree;
}

void calltree_free(struct calltree *tree)
{
	g_hash_table_unref(tree->by_key);
	g_hash_table_unref(tree->by_label);
	g_hash_table_unref(tree->by_path);
	g_ptr_array_unref(tree->callees);
	g_ptr_array_unref(tree->nodes);
	g_async_queue_unref(tree->spares);
	g_free(tree);
}

struct role role_of(const struct spec *spec, const char *label)
{
	bool is_root = patterns_match_label(spec->roots, label);

	return (struct role){
		.root = is_root || !spec->roots,
		.traced = (is_root || !spec->only || patterns_match_label(spec->only, label)) &&
			  !patterns_match_label(spec->never, label),
		.pruned = patterns_match_label(spec->pruned, label),
	};
}

static struct callee *callee_new(const struct spec *spec, char *label)
{
	struct callee *callee = g_new0(struct callee, 1);

	callee->label = label;
	callee->role = role_of(spec, label);
	callee->opens_interrupt =
		g_str_equal(label, "irq_enter_rcu") || g_str_equal(label, "irq_enter");
	return callee;
}

static struct callee *find_callee(struct calltree *tree, uint64_t function)
{
	struct callee *callee = g_hash_table_lookup(tree->by_key, GSIZE_TO_POINTER(function));
	g_autofree char *label = NULL;

	if (callee)
		return callee;
	label = tree->labeller.label(tree->labeller.data, function);
	/* A file would hold it so, and two names must not become the same only there. */
	if (!g_utf8_validate(label, -1, NULL)) {
		g_autofree char *bytes = g_steal_pointer(&label);

		label = text_printable(bytes);
	}
	callee = g_hash_table_lookup(tree->by_label, label);
	if (!callee) {
		callee = callee_new(tree->spec, g_steal_pointer(&label));
		callee->number = tree->callees->len;
		g_ptr_array_add(tree->callees, callee);
		g_hash_table_insert(tree->by_label, callee->label, callee);
	}
	g_hash_table_insert(tree->by_key, GSIZE_TO_POINTER(function), callee);
	return callee;
}

static struct node *node_new(const struct node *path, uint32_t number)
{
	struct node *node = g_memdup2(path, sizeof(*path));

	node->tag = number << CALLTREE_TAG_SHIFT;
	node->tally.min = UINT64_MAX;
	return node;
}

static struct node *spilled_node(struct callee *callee, bool nested)
{
	if (!callee->spilled[nested])
		callee->spilled[nested] =
			node_new(&(struct node){ .callee = callee }, CALLTREE_SPILLED);
	return callee->spilled[nested];
}

struct node *calltree_spill_nested(struct callee *callee)
{
	return spilled_node(callee, true);
}

static bool interrupts_are_full(const struct calltree *tree)
{
	return tree->interrupt_nodes == tree->room / CALLTREE_INTERRUPT_SHARE;
}

static bool recurses(const struct calltree *tree, const struct node *path)
{
	for (const struct node *node = path; node->parent != NODE_NONE;) {
		node = tree->nodes->pdata[node->parent];
		if (node->callee == path->callee)
			return true;
	}
	return false;
}

static struct node *find_node(struct calltree *tree, const struct node *path)
{
	struct node *node;

	if (path->parent == CALLTREE_SPILLED)
		return spilled_node(path->callee, false);
	node = g_hash_table_lookup(tree->by_path, path);
	if (node)
		return node;
	if (tree->nodes->len == tree->room || (path->in_interrupt && interrupts_are_full(tree))) {
		tree->spills = true;
		return spilled_node(path->callee, false);
	}
	node = node_new(path, tree->nodes->len);
	node->recursive = recurses(tree, path);
	g_ptr_array_add(tree->nodes, node);
	g_hash_table_add(tree->by_path, node);
	tree->interrupt_nodes += path->in_interrupt;
	return node;
}

struct step calltree_step(struct calltree *tree, uint64_t function, const struct origin *origin)
{
	const struct spec *spec = tree->spec;
	struct callee *callee = find_callee(tree, function);
	uint8_t context = origin->context & CONTEXT_INTERRUPT;
	bool interrupt = (context & ~origin->caller_context) || callee->opens_interrupt;
	bool hard = (context & (CONTEXT_HARDIRQ | CONTEXT_NMI)) || callee->opens_interrupt;
	uint32_t tag = calltree_tag(origin->node, origin->caller_context) | context;
	struct step step = {
		.function = function,
		.flags = interrupt ? STEP_INTERRUPT : 0,
		.node = origin->node,
		.callee = callee,
	};

	if (spec->graph == GRAPH_OFF || origin->node == &tree->hidden || callee->role.pruned ||
	    (spec->depth && origin->level >= spec->depth)) {
		step.node = &tree->hidden;
	} else if (callee->role.traced && (origin->level || callee->role.root) &&
		   !(hard && spec->noirqs)) {
		struct node path = {
			.parent =
				origin->level ? origin->node->tag >> CALLTREE_TAG_SHIFT : NODE_NONE,
			.callee = callee,
			.interrupt = interrupt && origin->level,
			.in_interrupt = origin->node->interrupt || origin->node->in_interrupt,
			.masked = origin->context & CONTEXT_MASKED,
		};

		step.node = find_node(tree, &path);
		step.flags |= STEP_COUNTED;
	}
	step.level = origin->level + (step.flags & STEP_COUNTED);
	step.inner_tag = calltree_tag(step.node, context);
	if (!calltree_is_spilled(origin->node) && !calltree_is_spilled(step.node)) {
		tree->tags[calltree_slot(function, tag)] = tag;
		tree->cache[calltree_slot(function, tag)] = step;
	}
	return step;
}

struct step calltree_spill(struct calltree *tree, uint64_t function)
{
	struct callee *callee = find_callee(tree, function);

	tree->spills = true;
	return (struct step){ .flags = callee->role.traced && !callee->role.pruned ? STEP_COUNTED :
										     0,
			      .node = spilled_node(callee, false) };
}

static void zero_node(struct node *node)
{
	if (node)
		node->tally = (struct tally){ .min = UINT64_MAX };
}

/* The nodes stay, because open calls point to them. */
void calltree_reset(struct calltree *tree)
{
	for (unsigned int i = 0; i < tree->nodes->len; i++)
		zero_node(tree->nodes->pdata[i]);
	for (unsigned int i = 0; i < tree->callees->len; i++) {
		struct callee *callee = tree->callees->pdata[i];

		zero_node(callee->spilled[0]);
		zero_node(callee->spilled[1]);
	}
}

static struct tally tally_of(const struct node *node)
{
	struct tally tally = node ? node->tally : (struct tally){ 0 };

	tally.total = tally.sum;
	tally.outermost = tally.count;
	tally.min = MIN(tally.min, tally.max);
	return tally;
}

/* `places` holds, for each callee, one more than its index among the graph's functions, or 0. */
static uint32_t place_function(struct graph *graph, uint32_t *places, const struct callee *callee)
{
	if (!places[callee->number]) {
		struct graph_function function = { g_strdup(callee->label),
						   tally_of(callee->spilled[0]) };
		struct tally nested = tally_of(callee->spilled[1]);

		tally_merge_nested(&function.tally, &nested);
		g_array_append_val(graph->functions, function);
		places[callee->number] = graph->functions->len;
	}
	return places[callee->number] - 1;
}

void calltree_report(const struct calltree *tree, struct graph *graph)
{
	g_autofree uint32_t *places = g_new0(uint32_t, tree->callees->len);

	graph->spares = spares_lend(tree->spares, &graph->nodes);
	g_array_set_size(graph->nodes, tree->nodes->len);
	for (unsigned int i = 0; i < tree->nodes->len; i++) {
		const struct node *node = tree->nodes->pdata[i];

		g_array_index(graph->nodes, struct graph_node, i) = (struct graph_node){
			.parent = node->parent,
			.function = place_function(graph, places, node->callee),
			.interrupt = node->interrupt,
			.masked = node->masked,
			.tally = tally_of(node),
		};
		graph_sum_node(graph, i, node->recursive);
	}
	for (unsigned int i = 0; i < tree->callees->len; i++) {
		const struct callee *callee = tree->callees->pdata[i];

		if (callee->spilled[0])
			place_function(graph, places, callee);
	}
	/* Beside a trace, the note would make the lines seem incomplete. */
	if (tree->spills && tree->room == CALLTREE_MAX_NODES)
		list_add(
			&graph->health.notes,
			tree->nodes->len < tree->room && interrupts_are_full(tree) ?
				_("The calls inside some interrupts are in the table, but not in the tree.") :
				_("The call tree is full: calls on new paths count in the table only."));
}
