/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/annotator.h"

#include "collect/calibration.h"
#include "collect/candidates.h"
#include "collect/probe_events.h"
#include "collect/reader.h"

#define MAX_QUEUED 131072
#define MAX_GAP (10 * NS_PER_MS) /* between the two hooks of one call, with interrupts */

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

struct annotator {
	struct probes *probes;
	struct probe_events *events;
	struct candidates *candidates;
	GHashTable *queues;
	size_t queued;
	bool errors;
};

static void *thread_key(int32_t tid, uint16_t cpu)
{
	return GINT_TO_POINTER(thread_identity(tid, cpu));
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

	annotator->queues = g_hash_table_new_full(NULL, NULL, NULL, free_queue);
	annotator->errors = spec->errors;
	annotator->probes = probes_open(
		&(struct probes_setup){ kernel, spec, *launch, .events = true, .annotates = true },
		error);
	if (annotator->probes)
		annotator->events =
			probe_events_new(annotator->probes, lookup, take_event, annotator, error);
	if (!annotator->probes || !annotator->events) {
		annotator_close(annotator);
		return NULL;
	}
	annotator->candidates = candidates_new(annotator->probes, selection, lookup);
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
	g_clear_pointer(&annotator->candidates, candidates_free);
	if (annotator->probes)
		annotator->probes->state->open = false;
	g_clear_pointer(&annotator->events, probe_events_free);
	g_clear_pointer(&annotator->probes, probes_close);
	g_hash_table_unref(annotator->queues);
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
	    !candidates_observe(annotator->candidates, record))
		return false;
	if (queue && !belongs(queue->passed, record) &&
	    belongs(g_queue_peek_head(&queue->events), record))
		pass_event(annotator, queue);
	if (queue && belongs(queue->passed, record)) {
		partner = g_steal_pointer(&queue->passed);
		memcpy(&queue->claimed, partner, partner->size + offsetof(struct queued, event));
		probe_events_detail(annotator->events, &partner->event.head, partner->size, detail);
	} else if (annotator->errors && record->kind == RECORD_EXIT && !detail->marks) {
		detail->marks = candidates_excuse(annotator->candidates, record);
	}
	return true;
}

void annotator_learn(struct annotator *annotator)
{
	candidates_hook_more(annotator->candidates);
}

void annotator_report(struct annotator *annotator, struct health *health)
{
	struct health hooks = { 0 };

	hookset_report(annotator->probes->hookset, &hooks);
	health_merge(health, &(struct health){ .skipped = hooks.skipped });
	health_clear(&hooks);
	if (candidates_are_too_many(annotator->candidates))
		list_add(
			&health->notes,
			_("Too many functions run for all to show their values; narrow them with -G or -T."));
}
