/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/assembly.h"

#define FIRST_SWEEP 4096

#define for_each_thread(thread, iterator, assembler)                  \
	for (g_hash_table_iter_init(&iterator, (assembler)->threads); \
	     g_hash_table_iter_next(&iterator, NULL, (void **)&thread);)

static void free_thread(void *data)
{
	struct thread *thread = data;

	g_clear_pointer(&thread->strays, g_array_unref);
	g_free(thread->frames);
	g_free(thread);
}

struct assembler *assembler_new(const struct assembler_setup *setup)
{
	struct assembler *assembler = g_new0(struct assembler, 1);

	assembler->spec = spec_copy(setup->spec);
	assembler->tree = calltree_new(assembler->spec, &setup->labeller);
	if (setup->sink && setup->spec->stdio && setup->spec->graph == GRAPH_TRACE)
		assembler->tree->room = CALLTREE_FEW_NODES;
	if (setup->sink)
		assembler->sink = *setup->sink;
	assembler->scribe = scribe_new(assembler->spec, setup->sink ? &assembler->sink : NULL);
	assembler->meter = meter_new(assembler->spec, setup->functions, setup->pairs);
	assembler->threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread);
	assembler->sweep_at = FIRST_SWEEP;
	assembler->selective = setup->spec->comm || setup->spec->cpus->len;
	assembler->lone_exits = setup->lone_exits;
	assembler->forgetful = setup->forgetful;
	assembler->admit_others = !setup->listed;
	return assembler;
}

static void discard_line(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const struct line *line)
{
}

void assembler_free(struct assembler *assembler)
{
	assembler->sink.write = discard_line;
	assembler_break(assembler);
	g_hash_table_unref(assembler->threads);
	g_clear_pointer(&assembler->meter, meter_free);
	g_clear_pointer(&assembler->scribe, scribe_free);
	calltree_free(assembler->tree);
	spec_free(assembler->spec);
	g_free(assembler);
}

/* Such a thread's end will not be told, but nothing is lost by forgetting it. */
static bool is_dispensable(const struct assembler *assembler, const struct thread *thread)
{
	return thread->tid && thread->top == thread->frames &&
	       thread->admission == ADMISSION_DEFAULT &&
	       (assembler->forgetful || !assembler->admit_others);
}

/* A task makes calls for a while after it has announced its end, so it outlives one sweep. */
static void sweep(struct assembler *assembler)
{
	GHashTableIter iterator;
	struct thread *thread;
	unsigned int living = 0;

	for_each_thread(thread, iterator, assembler)
	{
		if (thread == assembler->current ||
		    (!thread->ended && !is_dispensable(assembler, thread))) {
			living++;
		} else if (!thread->ended || ++thread->ended > 2) {
			assembler_unwind(assembler, thread, 0);
			g_hash_table_iter_remove(&iterator);
		}
	}
	memset(assembler->recent, 0, sizeof(assembler->recent));
	assembler->sweep_at = g_hash_table_size(assembler->threads) + MAX(living, FIRST_SWEEP);
}

struct thread *assembler_look_up_thread(struct assembler *assembler, int32_t identity)
{
	void *key = GINT_TO_POINTER(identity);
	struct thread *thread = g_hash_table_lookup(assembler->threads, key);

	if (thread)
		return thread;
	if (g_hash_table_size(assembler->threads) >= assembler->sweep_at)
		sweep(assembler);
	thread = g_new0(struct thread, 1);
	thread->tid = MAX(identity, 0);
	g_hash_table_insert(assembler->threads, key, thread);
	return thread;
}

bool assembler_selects(const struct assembler *assembler, const struct thread *thread, uint16_t cpu)
{
	const struct spec *spec = assembler->spec;
	bool on_cpu = !spec->cpus->len;

	for (unsigned int i = 0; !on_cpu && i < spec->cpus->len; i++)
		on_cpu = g_array_index(spec->cpus, uint32_t, i) == cpu;
	/* The kernel cuts a task's name to 15 bytes. */
	return on_cpu && (!spec->comm || strncmp(spec->comm, thread->name, 15) == 0);
}

void assembler_name_thread(struct assembler *assembler, int32_t tid, const char *name)
{
	if (tid > 0)
		strncpy(assembler_thread(assembler, tid, 0)->name, name, THREAD_NAME_SIZE - 1);
}

void assembler_place_thread(struct assembler *assembler, int32_t tid, int32_t pid)
{
	assembler_thread(assembler, tid, 0)->pid = pid;
}

void assembler_admit_thread(struct assembler *assembler, int32_t tid, bool admitted)
{
	assembler_thread(assembler, tid, 0)->admission = admitted ? ADMISSION_YES : ADMISSION_NO;
}

void assembler_admit_process(struct assembler *assembler, int32_t pid, bool admitted)
{
	GHashTableIter iterator;
	struct thread *thread;

	assembler_admit_thread(assembler, pid, admitted);
	for_each_thread(thread, iterator, assembler)
	{
		if (thread->pid == pid)
			thread->admission = admitted ? ADMISSION_YES : ADMISSION_NO;
	}
}

void assembler_fork_thread(struct assembler *assembler, int32_t parent, int32_t tid,
			   bool same_process)
{
	struct thread was = *assembler_thread(assembler, parent, 0);
	struct thread *thread = assembler_thread(assembler, tid, 0);

	assembler_unwind(assembler, thread, 0);
	memcpy(thread->name, was.name, sizeof(thread->name));
	thread->pid = !same_process ? tid : was.pid ? was.pid : parent;
	thread->admission = was.admission;
	thread->ended = 0;
	thread->left = 0;
}

void assembler_end_thread(struct assembler *assembler, int32_t tid)
{
	struct thread *thread = g_hash_table_lookup(assembler->threads, GINT_TO_POINTER(tid));

	if (thread)
		thread->ended = 1;
}

void assembler_swap_cpus(struct assembler *assembler, uint16_t first, uint16_t second)
{
	struct thread *one = assembler_thread(assembler, 0, first);
	struct thread *other = assembler_thread(assembler, 0, second);
	struct thread was = *one;

	*one = *other;
	*other = was;
}

void assembler_admit_others(struct assembler *assembler, bool admitted)
{
	assembler->admit_others = admitted;
}

void assembler_flush(struct assembler *assembler, uint64_t time)
{
	GHashTableIter iterator;
	struct thread *thread;

	if (!assembler->scribe)
		return;
	for_each_thread(thread, iterator, assembler)
	{
		if (thread->frames && thread->top->time < time)
			scribe_flush(assembler->scribe, thread);
	}
}

void assembler_break(struct assembler *assembler)
{
	GHashTableIter iterator;
	struct thread *thread;

	for_each_thread(thread, iterator, assembler)
	{
		assembler_unwind(assembler, thread, 0);
		g_clear_pointer(&thread->strays, g_array_unref);
		thread->left = 0;
	}
	if (assembler->meter)
		meter_break(assembler->meter);
}

void assembler_reset(struct assembler *assembler, uint64_t origin)
{
	assembler->origin = origin;
	assembler->lost = assembler->unmatched = 0;
	calltree_reset(assembler->tree);
	if (assembler->scribe)
		scribe_reset(assembler->scribe);
	if (assembler->meter)
		meter_reset(assembler->meter);
}

static void count_open_calls(struct assembler *assembler, struct health *health)
{
	GHashTableIter iterator;
	struct thread *thread;

	for_each_thread(thread, iterator, assembler)
	{
		if (!thread->frames)
			continue;
		*(thread->ended ? &health->unmatched : &health->in_flight) +=
			thread->top->step.level;
		for (struct frame *frame = thread->top; frame > thread->frames; frame--)
			if (assembler->meter && frame->step.callee)
				meter_note_open(assembler->meter, frame->step.callee,
						!thread->ended);
	}
}

void assembler_report(struct assembler *assembler, struct snapshot *snapshot, uint64_t elapsed,
		      const struct health *health)
{
	struct health calls = { .unmatched = assembler->unmatched };
	struct health shared = { .lost = assembler->lost };

	health_merge(&shared, health);
	count_open_calls(assembler, &calls);
	if (assembler->meter)
		meter_report(assembler->meter, snapshot->watches, elapsed, &shared);
	if (assembler->spec->graph != GRAPH_OFF) {
		struct graph *graph = graph_new();

		graph->elapsed = elapsed;
		health_merge(&graph->health, &shared);
		health_merge(&graph->health, &calls);
		calltree_report(assembler->tree, graph);
		if (assembler->scribe)
			scribe_report(assembler->scribe, graph);
		graph_unref(snapshot->graph);
		snapshot->graph = graph;
	}
	health_clear(&shared);
}
