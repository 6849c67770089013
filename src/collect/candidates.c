/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/candidates.h"

#include "collect/errand.h"
#include "collect/probe_events.h"
#include "model/calltree.h"
#include "model/pattern.h"

#define MAX_HOOKED 4096
#define RECENT (100 * NS_PER_MS)

struct candidate {
	uint64_t function, ended;
	uint16_t depth;
	bool machinery, offered, recent;
	bool has_result, hookable;
	bool aside; /* it last ran inside a call that has no result */
};

/* Each is one more than the depth of a CPU's open call of that kind, or 0. */
struct outlook {
	int machinery, aside;
};

/* Candidates that wait for one kind of hook. */
struct queue {
	GPtrArray *waiting;
	enum hook_choice choice;
	unsigned int at_once;
};

/*
 * Without a link for many, a function's second hook makes the kernel wait and its first does not.
 * So results, which tell where an error began, come first there, and the entries follow.
 */
enum { QUEUE_WHOLE, QUEUE_EXITS, QUEUE_ENTRIES, QUEUES };

struct candidates {
	struct probes *probes;
	const struct selection *selection;
	struct lookup *lookup;
	GHashTable *by_address;
	struct queue queues[QUEUES];
	struct outlook *outlooks; /* for each CPU */
	unsigned int cpus;
	uint64_t latest; /* when a candidate was last seen */
	unsigned int contexts; /* a bit for each context in which a root has run */
	unsigned int hooked;
	bool has_session;

	struct errand errand;
	struct progress progress;
	GHashTable *batch; /* the labels that the errand is to hook */
	enum hook_choice choice;
};

struct candidates *candidates_new(struct probes *probes, const struct selection *selection,
				  struct lookup *lookup)
{
	struct candidates *candidates = g_new0(struct candidates, 1);
	struct link_kinds kinds = link_find_kinds(probes->types);

	*candidates = (struct candidates){
		probes,
		selection,
		lookup,
		.by_address = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.queues = { [QUEUE_WHOLE] = { g_ptr_array_new(), HOOK_AS_MANY, MAX_HOOKED },
			    [QUEUE_EXITS] = { g_ptr_array_new(), HOOK_EXIT_ONLY, 8 },
			    [QUEUE_ENTRIES] = { g_ptr_array_new(), HOOK_ENTRY_ONLY, 4 } },
		.cpus = MAX(libbpf_num_possible_cpus(), 1),
		.contexts = 1,
		.has_session = link_has_session(&kinds),
		.batch = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	candidates->outlooks = g_new0(struct outlook, candidates->cpus);
	return candidates;
}

void candidates_free(struct candidates *candidates)
{
	candidates->progress.cancelled = true;
	errand_wait(&candidates->errand);
	g_hash_table_unref(candidates->by_address);
	for (size_t i = 0; i < QUEUES; i++)
		g_ptr_array_unref(candidates->queues[i].waiting);
	g_hash_table_unref(candidates->batch);
	g_free(candidates->outlooks);
	g_free(candidates);
}

static struct candidate *find(struct candidates *candidates, uint64_t function)
{
	struct candidate *candidate =
		g_hash_table_lookup(candidates->by_address, GSIZE_TO_POINTER(function));

	if (!candidate) {
		const struct prototype *prototype = lookup_prototype(candidates->lookup, function);
		const struct symbol *symbol = lookup_symbol(candidates->lookup, function);

		candidate = g_new0(struct candidate, 1);
		candidate->function = function;
		candidate->has_result = !prototype || prototype->result.kind != VALUE_VOID;
		candidate->machinery = !symbol || probe_events_is_machinery(symbol->name);
		candidate->hookable =
			symbol &&
			hookset_may_hook(candidates->probes->hookset,
					 &(struct function){ symbol->name, symbol->module });
		g_hash_table_insert(candidates->by_address, GSIZE_TO_POINTER(function), candidate);
	}
	return candidate;
}

static void offer(struct candidates *candidates, struct candidate *candidate)
{
	const struct graph_config *config = &candidates->probes->config;
	const struct prototype *prototype =
		lookup_prototype(candidates->lookup, candidate->function);
	bool entry = config->callers || (config->arguments && prototype && prototype->count);
	bool exit = config->results && candidate->has_result;
	bool joins[QUEUES] = { [QUEUE_WHOLE] = candidates->has_session && (entry || exit),
			       [QUEUE_EXITS] = !candidates->has_session && exit,
			       [QUEUE_ENTRIES] = !candidates->has_session && entry };

	candidate->offered = true;
	for (size_t i = 0; i < QUEUES; i++)
		if (joins[i])
			g_ptr_array_add(candidates->queues[i].waiting, candidate);
}

static unsigned int context_bit(const struct record *record)
{
	return 1U << (record->context & (CONTEXT_MASKED | GRAPH_HARDIRQ | GRAPH_SOFTIRQ));
}

/* Interrupts and the scheduler get no hooks unless a root runs there: slowed twice over, they may never catch up. */
bool candidates_observe(struct candidates *candidates, const struct record *record)
{
	struct outlook *outlook = &candidates->outlooks[record->cpu % candidates->cpus];
	struct candidate *candidate;

	if (outlook->machinery &&
	    record->depth + (record->kind == RECORD_EXIT) >= outlook->machinery) {
		outlook->machinery = record->depth < outlook->machinery ? 0 : outlook->machinery;
		return false;
	}
	outlook->machinery = 0;
	candidate = find(candidates, record->function);
	if (record->kind != RECORD_ENTRY) {
		candidate->ended = candidates->latest = record->time;
		return true;
	}
	if (!record->depth && candidates->selection->roots->len)
		candidates->contexts |= context_bit(record);
	if (candidate->machinery) {
		outlook->machinery = record->depth + 1;
	} else if (candidates->contexts & context_bit(record)) {
		if (!candidate->offered)
			offer(candidates, candidate);
		candidate->depth = record->depth;
		candidate->aside = outlook->aside && record->depth >= outlook->aside;
		if (!candidate->aside)
			outlook->aside =
				candidate->has_result || !record->depth ? 0 : record->depth + 1;
	}
	return !candidate->machinery;
}

uint8_t candidates_excuse(struct candidates *candidates, const struct record *record)
{
	const struct candidate *candidate = find(candidates, record->function);

	if (!candidate->has_result)
		return MARK_VOID;
	return candidate->offered && candidate->hookable ? MARK_UNREAD : 0;
}

static void hook_batch(void *data)
{
	struct candidates *candidates = data;
	const GPtrArray *roots = candidates->selection->roots;
	g_autoptr(GPtrArray) functions = selection_find(candidates->selection, candidates->batch);

	for (unsigned int i = 0; i < roots->len; i++)
		g_ptr_array_remove_fast(functions, roots->pdata[i]);
	probes_hook(candidates->probes, functions, false, candidates->choice,
		    &candidates->progress);
}

/* The last come first: what runs now, may explain an error, and either is near the root or ends late. */
static int by_urgency(const void *left, const void *right, void *late)
{
	const struct candidate *first = *(void *const *)left, *second = *(void *const *)right;

	if (first->recent != second->recent)
		return first->recent - second->recent;
	if (first->aside != second->aside)
		return second->aside - first->aside;
	if (!late && first->depth != second->depth)
		return second->depth - first->depth;
	return (first->ended > second->ended) - (first->ended < second->ended);
}

static void take_urgent(struct candidates *candidates, GPtrArray *waiting, unsigned int count,
			bool late)
{
	g_ptr_array_sort_with_data(waiting, by_urgency, GINT_TO_POINTER(late));
	for (; waiting->len && count; count--) {
		const struct candidate *candidate =
			g_ptr_array_steal_index_fast(waiting, waiting->len - 1);
		const struct symbol *symbol =
			lookup_symbol(candidates->lookup, candidate->function);

		if (symbol)
			g_hash_table_add(candidates->batch,
					 function_label(symbol->name, symbol->module));
	}
}

/* An error comes from one of the last calls, and is proved to by the results of those near the root. */
static void fill_batch(struct candidates *candidates, const struct queue *queue)
{
	unsigned int room = MIN(queue->at_once, MAX_HOOKED - candidates->hooked);

	for (unsigned int i = 0; i < queue->waiting->len; i++) {
		struct candidate *candidate = queue->waiting->pdata[i];

		candidate->recent = candidate->ended + RECENT >= candidates->latest;
	}
	take_urgent(candidates, queue->waiting, room / 2, false);
	take_urgent(candidates, queue->waiting, room - room / 2, true);
	candidates->hooked += g_hash_table_size(candidates->batch);
	candidates->choice = queue->choice;
}

void candidates_hook_more(struct candidates *candidates)
{
	if (errand_is_busy(&candidates->errand) || candidates_are_too_many(candidates))
		return;
	g_hash_table_remove_all(candidates->batch);
	for (size_t i = 0; i < QUEUES && !g_hash_table_size(candidates->batch); i++)
		fill_batch(candidates, &candidates->queues[i]);
	if (g_hash_table_size(candidates->batch))
		errand_start(&candidates->errand, 0, hook_batch, candidates);
}

bool candidates_are_too_many(const struct candidates *candidates)
{
	return candidates->hooked == MAX_HOOKED;
}
