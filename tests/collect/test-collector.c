/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The collector and its threads, on files and pipes, which need no kernel. */
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/collector.h"

#define PATIENCE_S 120
#define LARGE 40000 /* calls that outlast several turns of the draining thread */

/* A call of 12 us with two of 1.5 us inside it. */
static const char one_call[] = " 0)  reader-7  |               |  vfs_read() {\n"
			       " 0)  reader-7  |   1.500 us    |    fsnotify();\n"
			       " 0)  reader-7  |   1.500 us    |    fsnotify();\n"
			       " 0)  reader-7  | + 12.000 us   |  }\n";

struct rig {
	struct collector *collector;
	char *folder, *path;
	int pipe;
	unsigned int watchdog;
	struct line_sink sink;
	GMutex gate; /* the sink waits for it */
	unsigned int lines; /* the sink's, which is read only after a notice or the end */

	struct snapshot *snapshot; /* the latest */
	GArray *replies; /* enum notice_kind, of those that answer an order */
	GError *error; /* of the latest notice that had one */
	unsigned int heard[NOTICE_ACTIVITY + 1], errors;
};

/* Whenever it was taken, a snapshot holds whole calls only. */
static void check_snapshot(const struct snapshot *snapshot)
{
	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		const struct watch *watch = snapshot->watches->pdata[i];

		g_assert_true(list_has(snapshot->spec->functions, watch->name));
		g_assert_cmpuint(watch->total.sum, ==,
				 watch->total.count *
					 (g_str_equal(watch->name, "vfs_read") ? 12000 : 1500));
	}
}

static void listen(void *data, const struct notice *notice)
{
	struct rig *rig = data;
	enum notice_kind kind = notice->kind;

	rig->heard[kind]++;
	if (kind == NOTICE_ANSWER || (kind >= NOTICE_CUT && kind <= NOTICE_RESUMED))
		g_array_append_val(rig->replies, kind);
	if (notice->error) {
		g_clear_error(&rig->error);
		rig->error = g_error_copy(notice->error);
		rig->errors++;
	}
	if (notice->snapshot) {
		check_snapshot(notice->snapshot);
		snapshot_unref(rig->snapshot);
		rig->snapshot = snapshot_ref(notice->snapshot);
	}
}

static void count_line(void *data, G_GNUC_UNUSED const struct line *line)
{
	struct rig *rig = data;

	g_mutex_lock(&rig->gate);
	rig->lines++;
	g_mutex_unlock(&rig->gate);
}

static bool keep_reading(G_GNUC_UNUSED void *data)
{
	return true;
}

static gboolean give_up(G_GNUC_UNUSED void *data)
{
	g_error("the collector does not answer");
	return G_SOURCE_REMOVE;
}

static void set_up(struct rig *rig, G_GNUC_UNUSED const void *data)
{
	rig->folder = g_dir_make_tmp(NULL, NULL);
	rig->path = g_build_filename(rig->folder, "trace", NULL);
	rig->pipe = -1;
	rig->replies = g_array_new(false, false, sizeof(enum notice_kind));
	rig->sink = (struct line_sink){ count_line, keep_reading, rig };
	rig->collector = collector_new(&rig->sink, listen, rig);
	rig->watchdog = g_timeout_add_seconds(PATIENCE_S, give_up, NULL);
}

static void tear_down(struct rig *rig, G_GNUC_UNUSED const void *data)
{
	g_clear_pointer(&rig->collector, collector_free);
	g_source_remove(rig->watchdog);
	if (rig->pipe >= 0)
		close(rig->pipe);
	g_remove(rig->path);
	g_remove(rig->folder);
	g_free(rig->path);
	g_free(rig->folder);
	snapshot_unref(rig->snapshot);
	g_array_unref(rig->replies);
	g_clear_error(&rig->error);
}

static void feed(struct rig *rig, unsigned int calls)
{
	while (calls--)
		g_assert_cmpint(write(rig->pipe, one_call, strlen(one_call)), ==, strlen(one_call));
}

static void end_input(struct rig *rig)
{
	close(rig->pipe);
	rig->pipe = -1;
}

static void make_file(struct rig *rig, unsigned int calls)
{
	rig->pipe = creat(rig->path, 0600);
	feed(rig, calls);
	end_input(rig);
}

/* With a pipe, the test decides how far the collector can have read. */
static void make_pipe(struct rig *rig, unsigned int calls)
{
	g_assert_no_errno(mkfifo(rig->path, 0600));
	rig->pipe = open(rig->path, O_RDWR | O_CLOEXEC);
	feed(rig, calls);
}

/* As text, a file is read by the draining thread alone; for the screens it is tried out first. */
static void apply(struct rig *rig, const char *path, const char *function, bool as_text)
{
	g_autoptr(spec_t) spec = spec_new();

	list_add(&spec->inputs, path);
	list_add(&spec->functions, function);
	spec->graph = GRAPH_TRACE;
	spec->stdio = as_text;
	collector_apply(rig->collector, spec, &(struct launch){ 0 });
}

static void await(struct rig *rig, enum notice_kind kind, unsigned int count)
{
	while (rig->heard[kind] < count)
		g_main_context_iteration(NULL, true);
}

static void order(struct rig *rig, enum order_kind kind, enum notice_kind reply)
{
	collector_order(rig->collector, kind);
	await(rig, reply, rig->heard[reply] + 1);
}

static uint64_t calls_of(const struct rig *rig, const char *function)
{
	const struct watch *watch = rig->snapshot ? snapshot_watch(rig->snapshot, function) : NULL;

	return watch ? watch->total.count : 0;
}

static void await_calls(struct rig *rig, const char *function, uint64_t count)
{
	while (calls_of(rig, function) < count)
		g_main_context_iteration(NULL, true);
	g_assert_cmpuint(calls_of(rig, function), ==, count);
}

static void test_apply(struct rig *rig, G_GNUC_UNUSED const void *data)
{
	const struct graph_node *root;

	make_file(rig, LARGE);
	order(rig, ORDER_REPORT, NOTICE_SNAPSHOT);
	g_assert_null(rig->snapshot);
	apply(rig, rig->path, "fsnotify", true);
	await(rig, NOTICE_ANSWER, 1);
	await(rig, NOTICE_FINISHED, 1);
	g_assert_no_error(rig->error);
	g_assert_false(rig->snapshot->live);
	g_assert_cmpuint(calls_of(rig, "fsnotify"), ==, 2 * LARGE);
	g_assert_cmpuint(rig->lines, ==, 4 * LARGE);
	root = &g_array_index(rig->snapshot->graph->nodes, struct graph_node, 0);
	g_assert_cmpuint(root->tally.total, ==, LARGE * 12 * NS_PER_US);
	g_assert_cmpuint(root->tally.self, ==, LARGE * 9 * NS_PER_US);

	apply(rig, rig->path, "vfs_read", false);
	await(rig, NOTICE_ANSWER, 2);
	await_calls(rig, "vfs_read", LARGE);
	g_assert_cmpuint(rig->snapshot->watches->len, ==, 1);
}

static void test_rejected_spec(struct rig *rig, G_GNUC_UNUSED const void *data)
{
	make_pipe(rig, 10);
	apply(rig, rig->path, "vfs_read", false);
	await_calls(rig, "vfs_read", 10);
	apply(rig, "/nonexistent", "fsnotify", false);
	await(rig, NOTICE_ANSWER, 2);
	g_assert_error(rig->error, FNTOP_ERROR, ERROR_FAILED);
	g_assert_nonnull(strstr(rig->error->message, "/nonexistent"));
	g_assert_cmpstrv(rig->snapshot->spec->functions, ((char *[]){ "vfs_read", NULL }));
	feed(rig, 5);
	await_calls(rig, "vfs_read", 15);
	/* The old source went on: a new one would have written its lines again. */
	g_clear_pointer(&rig->collector, collector_free);
	g_assert_cmpuint(rig->lines, ==, 4 * 15);
}

static void test_failure_while_reading(struct rig *rig, G_GNUC_UNUSED const void *data)
{
	make_file(rig, 3);
	apply(rig, rig->path, "vfs_write", true);
	await(rig, NOTICE_FINISHED, 1);
	g_assert_error(rig->error, FNTOP_ERROR, ERROR_FAILED);
	g_assert_nonnull(strstr(rig->error->message, "vfs_write"));
}

/* What a file holds cannot be counted anew, so neither order may lose any of it. */
static void test_reset_and_cut(struct rig *rig, G_GNUC_UNUSED const void *data)
{
	make_pipe(rig, 10);
	apply(rig, rig->path, "vfs_read", false);
	await_calls(rig, "vfs_read", 10);
	g_clear_pointer(&rig->snapshot, snapshot_unref);
	collector_order(rig->collector, ORDER_RESET);
	order(rig, ORDER_CUT, NOTICE_CUT);
	g_assert_cmpuint(calls_of(rig, "vfs_read"), ==, 10);
	feed(rig, 7);
	end_input(rig);
	await(rig, NOTICE_FINISHED, 1);
	g_assert_cmpuint(calls_of(rig, "vfs_read"), ==, 17);
}

static void test_stop(struct rig *rig, G_GNUC_UNUSED const void *data)
{
	make_pipe(rig, 10);
	apply(rig, rig->path, "vfs_read", false);
	await_calls(rig, "vfs_read", 10);
	g_assert_true(rig->snapshot->live);
	order(rig, ORDER_STOP, NOTICE_STOPPED);
	feed(rig, 5);
	order(rig, ORDER_RESUME, NOTICE_RESUMED);
	order(rig, ORDER_CUT, NOTICE_CUT);
	g_assert_false(rig->snapshot->live);
	g_assert_cmpuint(calls_of(rig, "vfs_read"), ==, 10);
	g_assert_nonnull(strstr(snapshot_watch(rig->snapshot, "vfs_read")->health.notes[0],
				"stopped before the end"));
}

static void test_suspend_and_resume(struct rig *rig, G_GNUC_UNUSED const void *data)
{
	make_pipe(rig, 10);
	apply(rig, rig->path, "vfs_read", false);
	await_calls(rig, "vfs_read", 10);
	order(rig, ORDER_SUSPEND, NOTICE_SUSPENDED);
	feed(rig, 5);
	/* The draining thread posts these, so it has had its turns. */
	await(rig, NOTICE_SNAPSHOT, rig->heard[NOTICE_SNAPSHOT] + 2);
	g_assert_cmpuint(calls_of(rig, "vfs_read"), ==, 10);
	order(rig, ORDER_RESUME, NOTICE_RESUMED);
	await_calls(rig, "vfs_read", 15);
	g_assert_true(rig->snapshot->live);
	g_assert_no_error(rig->error);
}

static void test_cancel(struct rig *rig, G_GNUC_UNUSED const void *data)
{
	make_pipe(rig, 10);
	apply(rig, rig->path, "vfs_read", false);
	await_calls(rig, "vfs_read", 10);
	/* The sink holds the control thread in the first of these, so the second is still queued. */
	g_mutex_lock(&rig->gate);
	apply(rig, rig->path, "vfs_*", false);
	apply(rig, rig->path, "fsnotify", false);
	collector_cancel(rig->collector);
	g_mutex_unlock(&rig->gate);
	await(rig, NOTICE_ANSWER, 3);
	g_assert_error(rig->error, FNTOP_ERROR, ERROR_CANCELLED);
	g_assert_null(snapshot_watch(rig->snapshot, "fsnotify"));
	apply(rig, rig->path, "fsnotify", false);
	await_calls(rig, "fsnotify", 20);
}

/* Adds the reply that is due to `expected`. Returns whether that must be a refusal. */
static bool order_at_random(struct rig *rig, GRand *random, GArray *expected)
{
	static const struct {
		enum order_kind order;
		enum notice_kind reply;
	} orders[] = {
		{ ORDER_APPLY, NOTICE_ANSWER },	     { ORDER_APPLY, NOTICE_ANSWER },
		{ ORDER_REPORT, NOTICE_SNAPSHOT },   { ORDER_RESET, NOTICE_SNAPSHOT },
		{ ORDER_CUT, NOTICE_CUT },	     { ORDER_STOP, NOTICE_STOPPED },
		{ ORDER_SUSPEND, NOTICE_SUSPENDED }, { ORDER_RESUME, NOTICE_RESUMED },
	};
	int chosen = g_rand_int_range(random, 0, G_N_ELEMENTS(orders));
	bool refused = orders[chosen].order == ORDER_APPLY && !g_rand_int_range(random, 0, 4);

	if (refused)
		apply(rig, "/nonexistent", "absent", false);
	else if (orders[chosen].order == ORDER_APPLY)
		apply(rig, rig->path, g_rand_boolean(random) ? "vfs_read" : "fsnotify", true);
	else
		collector_order(rig->collector, orders[chosen].order);
	if (orders[chosen].reply != NOTICE_SNAPSHOT)
		g_array_append_val(expected, orders[chosen].reply);
	if (g_rand_boolean(random))
		g_main_context_iteration(NULL, false);
	g_usleep(g_rand_int_range(random, 0, 2000));
	return refused;
}

static void test_random_orders(struct rig *rig, G_GNUC_UNUSED const void *data)
{
	g_autoptr(GArray) expected = g_array_new(false, false, sizeof(enum notice_kind));
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	unsigned int refusals = 0;

	make_file(rig, LARGE / 10);
	for (int i = 0; i < (g_test_thorough() ? 5000 : 300); i++)
		refusals += order_at_random(rig, random, expected);
	while (rig->replies->len < expected->len)
		g_main_context_iteration(NULL, true);
	g_assert_cmpmem(rig->replies->data, rig->replies->len * sizeof(enum notice_kind),
			expected->data, expected->len * sizeof(enum notice_kind));
	g_assert_cmpuint(rig->errors, ==, refusals);
	apply(rig, rig->path, "fs*", false);
	await_calls(rig, "fs*", 2 * LARGE / 10);
}

/* Notices that nobody has taken are dropped, and none comes afterwards. */
static void test_free_while_busy(struct rig *rig, G_GNUC_UNUSED const void *data)
{
	g_autoptr(GArray) expected = g_array_new(false, false, sizeof(enum notice_kind));

	make_file(rig, LARGE);
	for (unsigned int seed = 0; seed < 12; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		unsigned int replies;

		apply(rig, rig->path, "vfs_read", true);
		for (unsigned int i = 0; i < seed; i++)
			order_at_random(rig, random, expected);
		collector_free(rig->collector);
		replies = rig->replies->len;
		while (g_main_context_iteration(NULL, false))
			continue;
		g_assert_cmpuint(rig->replies->len, ==, replies);
		rig->collector = collector_new(&rig->sink, listen, rig);
	}
}

static void add(const char *path, void (*test)(struct rig *rig, const void *data))
{
	g_test_add(path, struct rig, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	add("/collector/apply", test_apply);
	add("/collector/rejected-spec", test_rejected_spec);
	add("/collector/failure-while-reading", test_failure_while_reading);
	add("/collector/reset-and-cut", test_reset_and_cut);
	add("/collector/stop", test_stop);
	add("/collector/suspend-and-resume", test_suspend_and_resume);
	add("/collector/cancel", test_cancel);
	add("/collector/random-orders", test_random_orders);
	add("/collector/free-while-busy", test_free_while_busy);
	return g_test_run();
}
