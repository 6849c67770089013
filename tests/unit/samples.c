/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/unit/samples.h"

#include <unistd.h>

struct dice {
	GRand *rand;
	bool hostile;
	char text[128];
};

static uint32_t below(struct dice *dice, uint32_t limit)
{
	return limit ? (uint32_t)g_rand_int_range(dice->rand, 0, (int32_t)limit) : 0;
}

/* Of any magnitude up to `bits`. */
static uint64_t number(struct dice *dice, unsigned int bits)
{
	uint64_t high = g_rand_int(dice->rand);
	uint64_t value = high << 32 | g_rand_int(dice->rand);

	return value >> (63 - below(dice, bits));
}

/* Lent until the next call. */
static const char *word(struct dice *dice, const char *stem, unsigned int index)
{
	static const char *const traps[] = {
		"=1+1",
		"</script><img src=x onerror=alert(1)>",
		"\"\\,;",
		"\033[2J\n\t\x7f",
		"-\u00e9\u4e2d\U0001f600",
		"@{a=\"b\"} ",
		"",
	};

	g_snprintf(dice->text, sizeof(dice->text), "%s%s_%u",
		   dice->hostile ? traps[below(dice, G_N_ELEMENTS(traps))] : "", stem, index);
	return dice->text;
}

static char *maybe_word(struct dice *dice, const char *stem)
{
	return below(dice, 3) ? g_strdup(word(dice, stem, below(dice, 50))) : NULL;
}

static GStrv words(struct dice *dice, const char *stem)
{
	GStrv list = NULL;

	for (unsigned int i = below(dice, 4); i > 0; i--)
		list_add(&list, word(dice, stem, i));
	return list;
}

static void fill_health(struct dice *dice, struct health *health)
{
	health->lost = number(dice, 20);
	health->unmatched = number(dice, 10);
	health->in_flight = number(dice, 10);
	health->unreadable = number(dice, 10);
	health->engine = g_strdup(word(dice, "engine", 0));
	health->reason = maybe_word(dice, "reason");
	health->cost = number(dice, 10);
	health->floor = number(dice, 8);
	health->skipped = words(dice, "skipped");
	health->notes = words(dice, "note");
}

static void fill_histogram(struct dice *dice, struct histogram *histogram, const struct spec *spec)
{
	struct layout layout = spec_layout(spec);

	histogram_count_exactly(histogram, &layout);
	for (unsigned int i = below(dice, 300); i > 0; i--)
		histogram_add(histogram, number(dice, dice->hostile ? 42 : 26));
}

static void fill_trace(struct dice *dice, struct trace *trace, unsigned int lines)
{
	uint64_t time = number(dice, 56);

	for (unsigned int i = 0; i < lines; i++) {
		g_autofree char *function =
			g_strdup(word(dice, "traced_function", below(dice, 99)));
		g_autofree char *task = g_strdup(word(dice, "task", i / 100));
		struct line line = { .serial = i + 7, .function = function, .task = task };

		line.kind = below(dice, below(dice, 8) ? LINE_FUNCTION : LINE_LOSS + 1);
		line.time = time += number(dice, 12);
		line.duration = line.kind == LINE_ENTRY ? 0 : number(dice, 24);
		line.tid = (int32_t)(i / 100 % 5 * 1000);
		line.cpu = below(dice, 300);
		line.depth = below(dice, 12);
		line.context = below(dice, 256);
		line.preempt_count = below(dice, 4);
		if (line.kind > LINE_FUNCTION || !below(dice, 8))
			line.text = word(dice, "text", i);
		if (dice->hostile && below(dice, 2)) {
			line.result = -number(dice, 64);
			line.marks = below(dice, 16);
			line.result_text = task;
			line.caller = function;
		}
		trace_append(trace, &line);
	}
}

static void fill_calls(struct dice *dice, GPtrArray *calls, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		struct call *call = call_new();

		call->time = number(dice, 40);
		call->duration = (count - i) * NS_PER_MS + below(dice, 1000);
		call->function = g_strdup(word(dice, "kept", i));
		call->task = maybe_word(dice, "task");
		call->arguments = maybe_word(dice, "secret=0xffff8880");
		call->result = maybe_word(dice, "result");
		call->tid = (int32_t)below(dice, 1 << 22);
		call->cpu = below(dice, 300);
		call->failed = below(dice, 2);
		call->stack = words(dice, "frame");
		call->trace = below(dice, 2) ? trace_new() : NULL;
		if (call->trace)
			fill_trace(dice, call->trace, below(dice, 20));
		g_ptr_array_add(calls, call);
	}
}

static void fill_waits(struct dice *dice, struct watch *watch)
{
	watch->has_waits = true;
	for (enum wait_state state = 0; state < WAIT_STATES; state++) {
		g_auto(GStrv) stack = words(dice, "blocked");
		struct blockage *blockage = watch_blockage(watch, stack, state);

		watch->waits[state] = number(dice, 40);
		blockage->count = number(dice, 20);
		blockage->time = watch->waits[state];
	}
}

static struct watch *make_watch(struct dice *dice, const struct sample_size *size,
				struct spec *spec, unsigned int index)
{
	struct watch *watch = watch_new(word(dice, "watch", index));

	watch->is_pair = index % 3 == 2;
	list_add(watch->is_pair ? &spec->pairs : &spec->functions, watch->name);
	watch->members = words(dice, "member");
	watch->keys = words(dice, "key");
	watch->elapsed = size->moments * NS_PER_S + number(dice, 20);
	fill_health(dice, &watch->health);
	for (unsigned int i = 0; i < size->moments; i++) {
		struct moment moment;

		histogram_clear(&watch->recent);
		fill_histogram(dice, &watch->recent, spec);
		moment = moment_of(&watch->recent, (i + 1) * NS_PER_S, NS_PER_S);
		g_array_append_val(watch->history, moment);
	}
	watch->by = size->parts ? g_strdup(index % 2 ? "address" : "comm") : NULL;
	for (unsigned int i = 0; i < size->parts; i++) {
		g_autofree char *where = maybe_word(dice, "where");
		struct part *part =
			watch_part(watch, word(dice, index % 2 ? "secret" : "part", i), where);

		fill_histogram(dice, &part->histogram, spec);
		histogram_merge(&watch->total, &part->histogram);
	}
	if (!size->parts)
		fill_histogram(dice, &watch->total, spec);
	fill_calls(dice, watch->calls, size->calls);
	if (index % 2 == 0)
		fill_waits(dice, watch);
	watch_sort(watch);
	return watch;
}

static void fill_tally(struct dice *dice, struct tally *tally)
{
	tally->count = tally->outermost = 1 + number(dice, 16);
	tally->min = 1 + number(dice, 12);
	tally->max = tally->min + number(dice, 20);
	tally->sum = tally->total = tally->count * (tally->min + tally->max) / 2;
	tally->self = tally->sum / (1 + below(dice, 4));
	tally->children = number(dice, 16);
	tally->descendants = tally->children + number(dice, 16);
	tally->hidden = number(dice, 8);
}

static struct graph *make_graph(struct dice *dice, const struct sample_size *size)
{
	struct graph *graph = graph_new();

	graph->elapsed = number(dice, 40);
	graph->subset = below(dice, 2);
	fill_health(dice, &graph->health);
	for (unsigned int i = 0; i < size->functions; i++) {
		struct graph_function function = { g_strdup(word(dice, "kernel_function", i)) };

		g_array_append_val(graph->functions, function);
	}
	for (unsigned int i = 0; i < size->nodes; i++) {
		/* Siblings are neighbours, so they have different functions. */
		struct graph_node node = { i < 3 ? NODE_NONE : i / 3 - 1, i % size->functions };

		node.interrupt = i >= 3 && !below(dice, 10);
		fill_tally(dice, &node.tally);
		g_array_append_val(graph->nodes, node);
	}
	graph_sum_nodes(graph);
	fill_trace(dice, graph->trace, size->lines);
	fill_calls(dice, graph->calls, size->calls);
	return graph;
}

static void fill_setting(struct dice *dice, struct spec *spec, const struct setting *setting)
{
	static const char *const texts[] = {
		[SETTING_FLAG] = "yes", [SETTING_NUMBER] = "12", [SETTING_TIME] = "1500us",
		[SETTING_SIZE] = "64K", [SETTING_IDS] = "1,4-6", [SETTING_THRESHOLD] = "p99.9",
	};
	const char *text = texts[setting->type];

	if (setting->type == SETTING_CHOICE)
		text = setting->choices[1];
	g_assert_true(spec_set(spec, setting, text ? text : word(dice, "setting", 0), NULL));
}

static void fill_spec(struct dice *dice, struct spec *spec)
{
	for (const struct setting *setting = settings; dice->hostile && setting->name; setting++)
		if (setting->group != GROUP_RUN && setting->group != GROUP_BUCKETS &&
		    setting->group != GROUP_WATCH && below(dice, 4))
			fill_setting(dice, spec, setting);
	g_clear_pointer(&spec->sort, g_free);
	g_clear_pointer(&spec->fields, g_free);
	g_strfreev(spec->command);
	spec->command = g_strsplit("sleep 1 1", " ", -1);
	spec->hide_empty = below(dice, 2);
	spec->nsec = below(dice, 2);
	if (dice->hostile && below(dice, 2)) {
		spec->bucket_range = 1 + number(dice, 20);
		spec->min_latency = number(dice, 20);
	}
}

struct snapshot *random_snapshot(uint32_t seed, const struct sample_size *size, bool hostile)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
	struct dice dice = { rand, hostile };
	g_autoptr(spec_t) spec = spec_new();
	struct snapshot *snapshot = snapshot_new(spec);

	fill_spec(&dice, snapshot->spec);
	g_free(snapshot->kernel);
	g_free(snapshot->host);
	snapshot->kernel = g_strdup(word(&dice, "kernel", 6));
	snapshot->host = g_strdup(word(&dice, "host", seed));
	snapshot->started = INT64_C(1700000000000000) + (int64_t)number(&dice, 40);
	snapshot->elapsed = size->moments * NS_PER_S + number(&dice, 30);
	for (unsigned int i = 0; i < size->watches; i++)
		g_ptr_array_add(snapshot->watches, make_watch(&dice, size, snapshot->spec, i));
	snapshot->graph = size->functions ? make_graph(&dice, size) : NULL;
	snapshot->spec->graph = snapshot->graph ? GRAPH_PROFILE : GRAPH_OFF;
	return snapshot;
}

static void remove_folder(void *data)
{
	g_autofree char *path = g_steal_pointer((char **)data);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		g_autofree char *file = g_build_filename(path, name, NULL);

		unlink(file);
	}
	rmdir(path);
}

const char *sample_folder(void)
{
	static char *path;

	if (!path) {
		path = g_dir_make_tmp("fntop-test-XXXXXX", NULL);
		g_test_queue_destroy(remove_folder, &path);
	}
	return path;
}

char *sample_path(const char *name)
{
	return g_build_filename(sample_folder(), name, NULL);
}

char *sample_file(const char *name, const char *data, gssize length)
{
	char *path = sample_path(name);

	unlink(path);
	g_assert_true(g_file_set_contents_full(path, data, length, 0, 0600, NULL));
	return path;
}
