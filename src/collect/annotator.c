/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/annotator.h"

#include "collect/calibration.h"
#include "collect/errand.h"
#include "collect/probe_events.h"
#include "collect/reader.h"
#include "model/calltree.h"
#include "model/pattern.h"

#define MAX_QUEUED 131072
#define MAX_HOOKED 4096
#define SINGLES_AT_ONCE 3
#define MAX_GAP (10 * NS_PER_MS) /* between the two hooks of one call, with interrupts */
#define RECENT (100 * NS_PER_MS)

struct queued {
	size_t size;
	struct graph_long_event event; /* as much of it as `size` says */
};

/* The records of one thread's hooks that no record of the tracer has claimed. */
struct queue {
	GQueue events;
	struct queued claimed; /* the last that found its partner */
	struct queued *passed; /* the last that is older than the tracer's latest record */
};

struct candidate {
	uint64_t function, seen;
	uint16_t depth;
	bool machinery, offered, recent;
	bool has_result, succeeded; /* the latter, when last seen */
	bool cleared; /* it last ran inside a call that does not fail */
};

/* Each is one more than the depth of an open call of that kind, or 0. */
struct outlook {
	int machinery, success;
};

struct annotator {
	const struct selection *selection;
	struct lookup *lookup;
	struct probes *probes;
	struct probe_events *events;
	GHashTable *queues;
	size_t queued;
	GHashTable *candidates; /* by address */
	GPtrArray *waiting; /* the candidates that are not yet hooked */
	struct outlook *outlooks; /* for each CPU */
	uint64_t latest; /* when a candidate was last seen */
	unsigned int cpus;
	unsigned int contexts; /* a bit for each context in which a root has run */
	unsigned int hooked;
	bool has_multi, errors;
	struct errand errand;
	GHashTable *batch; /* the labels that the errand is to hook */
};

static void *thread_key(int32_t tid, uint16_t cpu)
{
	return GINT_TO_POINTER(tid ? tid : ~cpu);
}

static void free_queue(void *data)
{
	struct queue *queue = data;

	g_queue_clear_full(&queue->events, g_free);
	g_free(queue->passed);
	g_free(queue);
}

static void take_event(void *data, const struct graph_event *event, size_t size)
{
	struct annotator *annotator = data;
	void *key = thread_key(event->tid, event->cpu);
	struct queue *queue = g_hash_table_lookup(annotator->queues, key);
	struct queued *queued;

	if (annotator->queued >= MAX_QUEUED)
		return;
	if (!queue) {
		queue = g_new0(struct queue, 1);
		g_hash_table_insert(annotator->queues, key, queue);
	}
	queued = g_malloc(offsetof(struct queued, event) + size);
	queued->size = size;
	memcpy(&queued->event, event, size);
	g_queue_push_tail(&queue->events, queued);
	annotator->queued++;
}

struct annotator *annotator_open(struct kernel *kernel, const struct spec *spec,
				 const struct launch *launch, const struct selection *selection,
				 struct lookup *lookup, GError **error)
{
	struct annotator *annotator = g_new0(struct annotator, 1);
	struct link_kinds kinds;

	annotator->selection = selection;
	annotator->lookup = lookup;
	annotator->queues = g_hash_table_new_full(NULL, NULL, NULL, free_queue);
	annotator->candidates = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	annotator->waiting = g_ptr_array_new();
	annotator->cpus = MAX(libbpf_num_possible_cpus(), 1);
	annotator->errors = spec->errors;
	annotator->outlooks = g_new0(struct outlook, annotator->cpus);
	annotator->contexts = 1;
	annotator->batch = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	annotator->probes =
		probes_open(&(struct probes_setup){ kernel, spec, *launch, .events = true,
						    .one_context = true },
			    error);
	if (annotator->probes)
		annotator->events =
			probe_events_new(annotator->probes, lookup, take_event, annotator, error);
	if (!annotator->probes || !annotator->events) {
		annotator_close(annotator);
		return NULL;
	}
	kinds = link_find_kinds(annotator->probes->types);
	annotator->has_multi = link_has_session(&kinds);
	if (selection->roots->len && !probes_need(annotator->probes,
						  probes_hook(annotator->probes, selection->roots,
							      true, HOOK_CHEAPEST, NULL),
						  error)) {
		annotator_close(annotator);
		return NULL;
	}
	annotator->probes->state->open = true;
	return annotator;
}

void annotator_close(struct annotator *annotator)
{
	errand_wait(&annotator->errand);
	if (annotator->events) {
		annotator->probes->state->open = false;
		probe_events_free(annotator->events);
	}
	g_clear_pointer(&annotator->probes, probes_close);
	g_hash_table_unref(annotator->queues);
	g_hash_table_unref(annotator->candidates);
	g_ptr_array_unref(annotator->waiting);
	g_hash_table_unref(annotator->batch);
	g_free(annotator->outlooks);
	g_free(annotator);
}

static void pass_event(struct annotator *annotator, struct queue *queue)
{
	g_free(queue->passed);
	queue->passed = g_queue_pop_head(&queue->events);
	annotator->queued--;
}

static void pass_until(struct annotator *annotator, struct queue *queue, uint64_t time)
{
	while (queue->events.head &&
	       ((struct queued *)queue->events.head->data)->event.head.time <= time)
		pass_event(annotator, queue);
}

void annotator_fetch(struct annotator *annotator, uint64_t stale)
{
	GHashTableIter iterator;
	struct queue *queue;

	g_hash_table_iter_init(&iterator, annotator->queues);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&queue)) {
		pass_until(annotator, queue, stale - MIN(stale, ANNOTATOR_LAG));
		if (!queue->events.head && queue->claimed.event.head.time < stale &&
		    (!queue->passed || queue->passed->event.head.time + ANNOTATOR_LAG < stale))
			g_hash_table_iter_remove(&iterator);
	}
	probe_events_read(annotator->events, clock_now() + DRAIN_TIME);
}

static struct candidate *find_candidate(struct annotator *annotator, uint64_t function)
{
	struct candidate *candidate =
		g_hash_table_lookup(annotator->candidates, GSIZE_TO_POINTER(function));

	if (!candidate) {
		const struct symbol *symbol = lookup_symbol(annotator->lookup, function);
		const struct prototype *prototype = lookup_prototype(annotator->lookup, function);

		candidate = g_new0(struct candidate, 1);
		candidate->function = function;
		candidate->has_result = !prototype || prototype->result.kind != VALUE_VOID;
		candidate->machinery = !symbol || probe_events_is_machinery(symbol->name);
		g_hash_table_insert(annotator->candidates, GSIZE_TO_POINTER(function), candidate);
	}
	return candidate;
}

/*
 * Notes the functions that deserve a hook, and returns false for the hooks' own calls. Interrupts
 * and the scheduler get none unless a root runs there: slowed twice over, they may never catch up.
 */
static bool observe(struct annotator *annotator, const struct record *record)
{
	struct outlook *outlook = &annotator->outlooks[record->cpu % annotator->cpus];
	int *machinery = &outlook->machinery;
	unsigned int context = record->context & (CONTEXT_MASKED | GRAPH_HARDIRQ | GRAPH_SOFTIRQ);
	struct candidate *candidate;

	if (*machinery && record->depth + (record->kind == RECORD_EXIT) >= *machinery) {
		*machinery = record->depth < *machinery ? 0 : *machinery;
		return false;
	}
	*machinery = 0;
	if (record->kind != RECORD_ENTRY)
		return true;
	if (!record->depth && annotator->selection->roots->len)
		annotator->contexts |= 1U << context;
	candidate = find_candidate(annotator, record->function);
	if (candidate->machinery) {
		*machinery = record->depth + 1;
	} else if (annotator->contexts >> context & 1) {
		if (!candidate->offered)
			g_ptr_array_add(annotator->waiting, candidate);
		candidate->offered = true;
		candidate->seen = annotator->latest = record->time;
		candidate->depth = record->depth;
		candidate->cleared = outlook->success && record->depth >= outlook->success;
		if (!candidate->cleared)
			outlook->success = candidate->succeeded ? record->depth + 1 : 0;
	}
	return !candidate->machinery;
}

/* The tracer names a function by its hook's address, which may lie a few bytes in. */
static bool belongs(const struct queued *queued, const struct record *record)
{
	const struct graph_event *event = queued ? &queued->event.head : NULL;
	uint64_t began;

	if (!event)
		return false;
	began = queued->size == sizeof(queued->event) ? queued->event.began : event->time;
	return record->function - event->function <= 8 &&
	       event->kind == (record->kind == RECORD_ENTRY ? EVENT_ENTRY : EVENT_EXIT) &&
	       event->context == (record->context & (GRAPH_HARDIRQ | GRAPH_SOFTIRQ)) &&
	       began <= record->time + MAX_GAP && record->time <= event->time + MAX_GAP;
}

/* The kernel's helpers are not traced, but what they call is, and shows only by its time. */
static bool is_during(const struct queued *queued, const struct record *record)
{
	return queued && queued->size == sizeof(queued->event) &&
	       queued->event.began <= record->time && record->time <= queued->event.head.time;
}

/* Which of the two hooks runs first depends on their kinds, so a partner is sought on both sides. */
bool annotator_detail(struct annotator *annotator, const struct record *record,
		      struct record_detail *detail)
{
	struct queue *queue =
		g_hash_table_lookup(annotator->queues, thread_key(record->tid, record->cpu));
	g_autofree struct queued *partner = NULL;

	if (queue)
		pass_until(annotator, queue, record->time);
	if ((queue && (is_during(&queue->claimed, record) ||
		       is_during(g_queue_peek_head(&queue->events), record))) ||
	    !observe(annotator, record))
		return false;
	if (queue && !belongs(queue->passed, record) &&
	    belongs(g_queue_peek_head(&queue->events), record))
		pass_event(annotator, queue);
	if (queue && belongs(queue->passed, record)) {
		partner = g_steal_pointer(&queue->passed);
		memcpy(&queue->claimed, partner, partner->size + offsetof(struct queued, event));
		probe_events_detail(annotator->events, &partner->event.head, partner->size, detail);
		if (annotator->errors && record->depth && detail->marks & MARK_RESULT)
			find_candidate(annotator, record->function)->succeeded =
				!(detail->marks & MARK_FAILED);
	}
	return true;
}

static void hook_batch(void *data)
{
	struct annotator *annotator = data;
	g_autoptr(GPtrArray) functions = selection_find(annotator->selection, annotator->batch);

	for (unsigned int i = 0; i < annotator->selection->roots->len; i++)
		g_ptr_array_remove_fast(functions, annotator->selection->roots->pdata[i]);
	probes_hook(annotator->probes, functions, false, HOOK_AS_MANY, NULL);
}

/* The last come first: what runs now, has a result, may explain an error, and is near the root. */
static int by_urgency(const void *a, const void *b)
{
	const struct candidate *first = *(void *const *)a, *second = *(void *const *)b;

	if (first->recent != second->recent)
		return first->recent - second->recent;
	if (first->has_result != second->has_result)
		return first->has_result - second->has_result;
	if (first->cleared != second->cleared)
		return second->cleared - first->cleared;
	return second->depth - first->depth;
}

static bool has_wanted_values(struct annotator *annotator, const struct candidate *candidate)
{
	const struct graph_config *config = &annotator->probes->config;
	const struct prototype *prototype =
		lookup_prototype(annotator->lookup, candidate->function);

	return config->callers || (config->arguments && prototype && prototype->count) ||
	       (config->results && candidate->has_result);
}

void annotator_learn(struct annotator *annotator)
{
	unsigned int room = annotator->has_multi ? MAX_HOOKED - annotator->hooked : SINGLES_AT_ONCE;
	GPtrArray *waiting = annotator->waiting;

	if (errand_is_busy(&annotator->errand) || !waiting->len || !room)
		return;
	g_hash_table_remove_all(annotator->batch);
	for (unsigned int i = 0; i < waiting->len; i++) {
		struct candidate *candidate = waiting->pdata[i];

		candidate->recent = candidate->seen + RECENT >= annotator->latest;
	}
	g_ptr_array_sort(waiting, by_urgency);
	while (waiting->len && g_hash_table_size(annotator->batch) < room) {
		const struct candidate *candidate =
			g_ptr_array_steal_index_fast(waiting, waiting->len - 1);
		const struct symbol *symbol = lookup_symbol(annotator->lookup, candidate->function);

		if (symbol && has_wanted_values(annotator, candidate))
			g_hash_table_add(annotator->batch,
					 function_label(symbol->name, symbol->module));
	}
	annotator->hooked += g_hash_table_size(annotator->batch);
	if (g_hash_table_size(annotator->batch))
		errand_start(&annotator->errand, 0, hook_batch, annotator);
}

void annotator_report(struct annotator *annotator, struct health *health)
{
	struct health hooks = { 0 };

	hookset_report(annotator->probes->hookset, &hooks);
	health_merge(health, &(struct health){ .skipped = hooks.skipped });
	health_clear(&hooks);
	if (annotator->has_multi && annotator->hooked == MAX_HOOKED)
		list_add(
			&health->notes,
			_("Too many functions run for all to show their values; narrow them with -G or -T."));
}
