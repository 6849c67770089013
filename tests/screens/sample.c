/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "sample.h"

#include "model/assembler.h"
#include "model/pair.h"

#define DEEPEST 24
#define THICKET_CALLS 4000 /* in one root call */
#define THICKET_SHAPES 17

struct spec *sample_spec(const char *options)
{
	g_auto(GStrv) words = g_strsplit(options, " ", -1);
	struct spec *spec = spec_new();

	for (GStrv word = words; *word; word++) {
		g_auto(GStrv) halves = g_strsplit(*word, "=", 2);

		g_assert_true(spec_set(spec, setting_find(halves[0]), halves[1], NULL));
	}
	return spec;
}

static void add_samples(struct histogram *histogram, unsigned int count, uint64_t ns)
{
	while (count--)
		histogram_add(histogram, ns);
}

static void add_call(struct watch *watch, uint64_t duration, const char *task, bool failed)
{
	struct call *call = call_new();

	*call = (struct call){ NS_PER_S,
			       duration,
			       g_strdup(watch->name),
			       g_strdup(task),
			       g_strdup("fd=3, count=4096"),
			       g_strdup(failed ? "-5 [EIO]" : "0"),
			       42,
			       1,
			       failed,
			       g_strsplit("ksys_read do_syscall_64", " ", -1) };
	g_ptr_array_add(watch->calls, call);
}

static void add_causes(struct watch *watch, const struct spec *spec, unsigned int seconds)
{
	char *stack[] = { "__schedule", "io_schedule", "folio_wait_bit", "filemap_read", NULL };
	struct blockage *blockage;

	if (spec->by) {
		watch->by = g_strdup(spec->by);
		add_samples(&watch_part(watch, "reader", "comm == reader")->histogram, 95 * seconds,
			    300000);
		add_samples(&watch_part(watch, HOSTILE_NAME, "comm == " HOSTILE_NAME)->histogram,
			    5 * seconds, 5000000);
		add_samples(&watch_part(watch, "other", NULL)->histogram,
			    strlen(watch->name) * seconds, 2000);
	}
	if (spec->off_cpu) {
		watch->has_waits = true;
		watch->waits[WAIT_ON_CPU] = watch->total.sum / 4;
		watch->waits[WAIT_IO] = watch->total.sum - watch->total.sum / 4;
		blockage = watch_blockage(watch, stack, WAIT_IO);
		blockage->count = 5 * seconds;
		blockage->time = watch->waits[WAIT_IO];
	}
	if (spec_keeps_calls(spec)) {
		add_call(watch, 5000000, HOSTILE_NAME, true);
		add_call(watch, 300000, "reader", false);
	}
}

static struct watch *sample_watch(const struct spec *spec, const char *name, unsigned int seconds)
{
	struct watch *watch = watch_new(name);
	struct moment moment;

	watch->is_pair = list_has(spec->pairs, name);
	watch->keys = g_strsplit("comm pid cpu caller retval fd count", " ", -1);
	watch->elapsed = seconds * NS_PER_S;
	watch->health = (struct health){ .engine = g_strdup("fentry"), .cost = 45, .floor = 20 };
	list_add(&watch->members, name);
	if (g_str_equal(name, "idle") || !seconds)
		return watch;
	add_samples(&watch->recent, 95, 300000);
	add_samples(&watch->recent, 5, 5000000);
	add_samples(&watch->recent, strlen(name), 2000);
	moment = moment_of(&watch->recent, 0, NS_PER_S);
	for (unsigned int i = 0; i < seconds; i++) {
		moment.end += NS_PER_S;
		histogram_merge(&watch->total, &watch->recent);
		g_array_append_val(watch->history, moment);
	}
	if (spec_focuses(spec, name))
		add_causes(watch, spec, seconds);
	return watch;
}

static const char *const labels[] = { NULL,
				      "do_fsync",
				      "ext4_sync_file [ext4]",
				      "file_write_and_wait",
				      "jbd2_log_wait_commit [jbd2]",
				      "_raw_spin_lock",
				      "handle_irq" };
enum { FSYNC = 1, SYNC_FILE, WRITE, COMMIT, LOCK, IRQ };

static char *label(G_GNUC_UNUSED void *data, uint64_t function)
{
	return function <= IRQ ? g_strdup(labels[function]) :
				 g_strdup_printf("some_function_%u", (unsigned int)function);
}

struct player {
	struct assembler *assembler;
	uint64_t time, starts[DEEPEST + 1];
	uint16_t depth;
	uint8_t context;
};

static void enter(struct player *player, uint64_t function)
{
	const struct record_detail detail = { .text = function == FSYNC ? "fd=3" : NULL };
	const struct record record = { RECORD_ENTRY,	       .context = player->context,
				       .depth = player->depth, .tid = 42,
				       .time = player->time,   .function = function,
				       .detail = &detail };

	player->starts[player->depth++] = player->time;
	assembler_feed(player->assembler, &record, 1);
}

static void leave(struct player *player, uint64_t function, uint64_t us, bool failed)
{
	const struct record_detail detail = { .result_text = failed ? "-5 [EIO]" : "0",
					      .result = failed ? -5 : 0,
					      .marks = MARK_RESULT | (failed ? MARK_FAILED : 0) };
	struct record record = { RECORD_EXIT, .context = player->context, .tid = 42,
				 .function = function, .detail = &detail };

	record.depth = --player->depth;
	record.time = player->time += us * NS_PER_US;
	record.duration = player->time - player->starts[player->depth];
	assembler_feed(player->assembler, &record, 1);
}

static void play_fsync(struct player *player, bool slow)
{
	enter(player, FSYNC);
	enter(player, LOCK);
	leave(player, LOCK, 2, false);
	enter(player, SYNC_FILE);
	enter(player, WRITE);
	enter(player, LOCK);
	leave(player, LOCK, 3, false);
	leave(player, WRITE, 65, false);
	if (slow) {
		enter(player, COMMIT);
		player->context = CONTEXT_HARDIRQ;
		enter(player, IRQ);
		leave(player, IRQ, 10, false);
		player->context = 0;
		leave(player, COMMIT, 1990, true);
	}
	leave(player, SYNC_FILE, 20, slow);
	leave(player, FSYNC, 10, slow);
}

static void play_thicket(struct player *player, unsigned int functions, unsigned int call)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(call % THICKET_SHAPES);
	uint64_t open[DEEPEST + 1] = { FSYNC };

	enter(player, FSYNC);
	for (unsigned int i = 0; i < THICKET_CALLS; i++) {
		uint64_t function = IRQ + 1 + g_rand_int_range(random, 0, functions);

		open[player->depth] = i % 10 ? function : LOCK;
		enter(player, open[player->depth]);
		while (player->depth > 1 &&
		       (player->depth > DEEPEST || g_rand_int_range(random, 0, 9) < 4 ||
			open[player->depth - 1] == LOCK))
			leave(player, open[player->depth - 1], 1 + function % 7 * call, false);
	}
	while (player->depth)
		leave(player, open[player->depth - 1], 1, false);
}

static struct player begin_graph(const struct snapshot *snapshot)
{
	const struct assembler_setup setup = { snapshot->spec, .labeller = { label } };
	struct player player = { assembler_new(&setup), NS_PER_S };

	assembler_name_thread(player.assembler, 42, "writer");
	return player;
}

static void end_graph(struct player *player, struct snapshot *snapshot)
{
	g_clear_pointer(&snapshot->graph, graph_unref);
	assembler_report(player->assembler, snapshot, snapshot->elapsed,
			 &(struct health){ .engine = "ftrace", .cost = 500, .floor = 100 });
	assembler_free(player->assembler);
}

static void add_graph(struct snapshot *snapshot, unsigned int seconds)
{
	struct player player = begin_graph(snapshot);

	for (unsigned int i = 1; i <= 20 * seconds; i++)
		play_fsync(&player, i % 20 == 0);
	end_graph(&player, snapshot);
}

void sample_add_thicket(struct snapshot *snapshot, unsigned int functions, unsigned int calls)
{
	struct player player = begin_graph(snapshot);

	for (unsigned int call = 0; call < calls; call++)
		play_thicket(&player, functions, call);
	end_graph(&player, snapshot);
}

struct snapshot *sample_snapshot(const struct spec *spec, unsigned int seconds)
{
	struct snapshot *snapshot = snapshot_new(spec);
	const GStrv lists[] = { spec->functions, spec->pairs };

	snapshot->live = true;
	snapshot->elapsed = seconds * NS_PER_S;
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		for (GStrv name = lists[i]; name && *name; name++)
			g_ptr_array_add(snapshot->watches, sample_watch(spec, *name, seconds));
	if (spec->graph)
		add_graph(snapshot, seconds);
	return snapshot;
}

struct catalog *sample_catalog(void)
{
	static const struct entry entries[] = {
		{ "vfs_readv", NULL, "ssize_t vfs_readv(struct file *file)" },
		{ "vfs_read", NULL,
		  "ssize_t vfs_read(struct file *file, char *buf, size_t count)" },
		{ "vfs_write" },
		{ "very_fast_spread" },
		{ "do_fsync" },
		{ "idle" },
		{ "refused" },
		{ "ACPI_Sleep" },
		{ "ext4_sync_file", "ext4", "int ext4_sync_file(struct file *file, int datasync)" },
		{ "init_once", "ext4" },
		{ "init_once", "xfs" },
		{ "__x64_sys_read", .kind = ENTRY_SYSCALL },
		{ "syscalls:sys_enter_read", .kind = ENTRY_TRACEPOINT },
		{ "syscalls:sys_enter_readv", .kind = ENTRY_TRACEPOINT },
		{ "syscalls:sys_exit_read", .kind = ENTRY_TRACEPOINT },
		{ "block:block_rq_issue", .kind = ENTRY_TRACEPOINT },
		{ "block:block_rq_complete", .kind = ENTRY_TRACEPOINT },
	};
	struct catalog *catalog = catalog_new();

	g_array_append_vals(catalog->entries, entries, G_N_ELEMENTS(entries));
	for (const struct preset *preset = presets; preset->name; preset++) {
		struct entry entry = { preset->name, NULL, preset->help, ENTRY_PRESET };

		g_array_append_val(catalog->entries, entry);
	}
	return catalog;
}
