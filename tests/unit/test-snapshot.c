/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The snapshot format: what is saved comes back, and what is damaged is refused with its cause. */
#include <json.h>

#include "collect/files.h"
#include "decode/snapshot_json.h"
#include "export/export.h"
#include "tests/unit/samples.h"

#define HEAD "{\"format\": \"fntop-snapshot\", \"version\": 1, "
#define WATCH(members) HEAD "\"watches\": [{\"name\": \"f\", " members "}]}"
#define GRAPH(members) HEAD "\"graph\": {\"functions\": {\"name\": [\"f\"]}, " members "}}"
#define TOTAL(count, buckets)                                                             \
	"\"total\": {\"count\": " count ", \"sum_ns\": 9, \"min_ns\": 1, \"max_ns\": 8, " \
	"\"bucket_low_ns\": [1, 8], \"bucket_count\": " buckets "}"

static const struct sample_size small = { 3, 4, 3, 2, 7, 20, 40 };

static GString *written(const struct snapshot *snapshot, const struct format *format)
{
	GString *out = g_string_new(NULL);

	export_write(out, format, snapshot, NULL);
	return out;
}

static struct snapshot *opened(const char *path)
{
	g_autoptr(spec_t) spec = spec_new();
	GError *error = NULL;
	struct snapshot *snapshot = files_read(spec, path, NULL, NULL, &error);

	g_assert_no_error(error);
	return snapshot;
}

static void test_round_trip(void)
{
	for (uint32_t seed = 0; seed < 60; seed++) {
		struct sample_size size = { seed % 4,	      seed % 7,	     seed % 3, seed % 5,
					    seed % 6 ? 9 : 0, seed % 13 * 5, seed * 3 };
		g_autoptr(snapshot_t) first = random_snapshot(seed, &size, true);
		g_autoptr(GString) text = written(first, formats);
		g_autofree char *path = sample_file("saved", text->str, -1);
		g_autoptr(snapshot_t) second = opened(path);

		assert_snapshots_equal(first, second);
		for (const struct format *format = formats; format->name; format++) {
			g_autoptr(GString) before = written(first, format);
			g_autoptr(GString) after = written(second, format);

			g_assert_cmpstr(before->str, ==, after->str);
		}
	}
}

static void test_bytes_that_are_not_text(void)
{
	g_autoptr(snapshot_t) first = random_snapshot(1, &(struct sample_size){}, false);
	g_autoptr(snapshot_t) second = NULL;
	g_autoptr(GString) text = NULL;

	g_free(first->host);
	first->host = g_strdup("cut\xe4\xb8");
	text = written(first, formats);
	g_assert_true(g_utf8_validate(text->str, -1, NULL));
	second = snapshot_json_read(text->str, text->len, NULL);
	g_assert_cmpstr(second->host, ==, "cut\\xe4\\xb8");
}

/* Later versions may add members, but must keep every one that the old file has. */
static void assert_contains(json_object *new, json_object *old, const char *name)
{
	g_assert_true(json_object_get_type(new) == json_object_get_type(old));
	if (json_object_is_type(old, json_type_object)) {
		struct json_object_iter member;

		json_object_object_foreachC(old, member)
		{
			assert_contains(json_object_object_get(new, member.key), member.val,
					member.key);
		}
	} else if (json_object_is_type(old, json_type_array)) {
		g_assert_cmpuint(json_object_array_length(new), ==, json_object_array_length(old));
		for (size_t i = 0; i < json_object_array_length(old); i++)
			assert_contains(json_object_array_get_idx(new, i),
					json_object_array_get_idx(old, i), name);
	} else if (!g_str_equal(name, "writer") && !g_str_equal(name, "version")) {
		g_assert_cmpstr(json_object_get_string(new), ==, json_object_get_string(old));
	}
}

/* The kept files are never made anew: they stand for the files that users have. */
static void test_kept_versions(void)
{
	for (int version = 1; version <= SNAPSHOT_VERSION; version++) {
		g_autofree char *name = g_strdup_printf("version-%d.json", version);
		const char *path =
			g_test_get_filename(G_TEST_DIST, "tests/fixtures/files", name, NULL);
		g_autoptr(snapshot_t) snapshot = opened(path);
		g_autoptr(GString) text = written(snapshot, formats);
		json_object *old = json_object_from_file(path);
		json_object *new = json_tokener_parse(text->str);

		g_assert_nonnull(snapshot->graph);
		g_assert_cmpuint(snapshot->watches->len, ==, 3);
		assert_contains(new, old, "");
		json_object_put(old);
		json_object_put(new);
	}
}

static void assert_documented(const struct shape *shape, const char *manual)
{
	for (const struct field *field = shape->fields; field->name; field++) {
		g_autofree char *pattern = g_strdup_printf("^\\.BR? .*\\b%s\\b", field->name);

		if (!g_regex_match_simple(pattern, manual, G_REGEX_MULTILINE, 0))
			g_test_fail_printf("the manual lacks %s", field->name);
		if (field->shape)
			assert_documented(field->shape, manual);
	}
}

static void test_manual(void)
{
	g_autofree char *manual = NULL;

	g_assert_true(
		g_file_get_contents(g_test_get_filename(G_TEST_DIST, "man/fntop-snapshot.5", NULL),
				    &manual, NULL, NULL));
	assert_documented(&snapshot_shape, manual);
}

static void test_unknown_members(void)
{
	const char *text =
		HEAD "\"later\": [1], \"elapsed_ns\": 1e3, \"settings\": {\"later\": \"1\", "
		     "\"output\": \"/etc/passwd\", \"depth\": \"3\"}}";
	g_autoptr(snapshot_t) snapshot = snapshot_json_read(text, strlen(text), NULL);

	g_assert_cmpuint(snapshot->elapsed, ==, 1000);
	g_assert_cmpuint(snapshot->spec->depth, ==, 3);
	g_assert_null(snapshot->spec->output);
}

static void assert_refused(const char *text, const char *cause)
{
	g_autoptr(GError) error = NULL;

	g_assert_null(snapshot_json_read(text, strlen(text), &error));
	if (!strstr(error->message, cause))
		g_test_fail_printf("\"%s\" does not say \"%s\"", error->message, cause);
}

static void test_refusals(void)
{
	static const char *const cases[][2] = {
		{ "{\"traceEvents\": []}", "not a snapshot" },
		{ "{\"format\": \"fntop-snapshot\", \"version\": 999}", "newer fntop" },
		{ "{\"format\": \"fntop-snapshot\"}", "\"version\"" },
		{ HEAD "\"host\": ]}", "damaged at byte" },
		{ HEAD "\"host\": \"\\x\"}", "damaged at byte 53" },
		{ HEAD "\"host\": nul}", "damaged at byte" },
		{ HEAD "\"host\": \"a\"} {}", "more follows" },
		{ HEAD "\"host\": 1}", "\"host\"" },
		{ HEAD "\"elapsed_ns\": -1}", "\"elapsed_ns\"" },
		{ HEAD "\"elapsed_ns\": 1.5}", "\"elapsed_ns\"" },
		{ HEAD "\"settings\": {\"depth\": \"deep\"}}", "\"depth\"" },
		{ HEAD "\"settings\": {\"bucket-range\": \"1ns\", \"max-latency\": \"1h\"}}",
		  "rows" },
		{ HEAD "\"watches\": [{}]}", "\"name\"" },
		{ HEAD "\"watches\": [{\"name\": \"f\"}, {\"name\": \"f\"}]}", "twice" },
		{ WATCH(TOTAL("3", "[1, 1]")), "do not add up" },
		{ WATCH(TOTAL("1", "[1]")), "\"total\"" },
		{ WATCH("\"history\": {\"end_ns\": [1], \"count\": [1, 2]}"), "\"count\"" },
		{ GRAPH("\"nodes\": {\"parent\": [0], \"function\": [0]}"), "before its parent" },
		{ GRAPH("\"nodes\": {\"parent\": [null], \"function\": [1]}"), "no function" },
		{ GRAPH("\"trace\": {\"lines\": {\"kind\": [\"leaf\"]}}"), "no function" },
		{ GRAPH("\"trace\": {\"lines\": {\"kind\": [\"other\"]}}"), "\"kind\"" },
		{ GRAPH("\"trace\": {\"lines\": {\"kind\": [\"loss\"], \"cpu\": [65536]}}"),
		  "\"cpu\"" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assert_refused(cases[i][0], cases[i][1]);
}

static void test_cut_anywhere(void)
{
	g_autoptr(snapshot_t) snapshot = random_snapshot(3, &small, true);
	g_autoptr(GString) text = written(snapshot, formats);

	for (size_t length = text->len - 2; length > 500; length -= 499)
		assert_refused(g_string_truncate(text, length)->str, "cut off");
}

/* Each brace counts as an object, even in a text: the cheapest way to pass a limit. */
static char *too_much(void)
{
	return g_strnfill(SNAPSHOT_MAX_OBJECTS + 1, '{');
}

static void test_limits(void)
{
	g_autofree char *brackets = g_strnfill(100000, '[');
	g_autofree char *objects = too_much();
	g_autoptr(snapshot_t) snapshot = random_snapshot(
		1, &(struct sample_size){ .functions = 3, .nodes = SNAPSHOT_MAX_DEPTH + 1 }, false);
	g_autoptr(GString) text = NULL;

	assert_refused(brackets, "too deep");
	assert_refused(objects, "more than");
	for (uint32_t i = 1; i < snapshot->graph->nodes->len; i++)
		g_array_index(snapshot->graph->nodes, struct graph_node, i).parent = i - 1;
	text = written(snapshot, formats);
	assert_refused(text->str, "nest too deeply");
}

static struct snapshot *saved_and_opened(const struct snapshot *snapshot)
{
	g_autofree char *path = sample_path("saved");

	g_assert_true(export_save(snapshot, path, NULL, true, NULL));
	return opened(path);
}

static void test_too_large_to_save_whole(const void *data)
{
	enum spare spare = GPOINTER_TO_UINT(data);
	g_autoptr(snapshot_t) first = random_snapshot(1, &small, false);
	g_autoptr(snapshot_t) second = NULL;
	g_autofree char *text = too_much();
	const struct line line = { .kind = LINE_EVENT, .text = text };
	struct call *call = call_new();
	const struct watch *before = first->watches->pdata[0], *after;

	call->trace = trace_new();
	g_ptr_array_insert(first->graph->calls, 0, call);
	if (spare == SPARE_PATHS)
		watch_part(first->watches->pdata[0], text, NULL);
	else
		trace_append(spare == SPARE_SINGLES ? first->graph->trace : call->trace, &line);
	second = saved_and_opened(first);
	after = second->watches->pdata[0];
	g_assert_cmpuint(after->total.sum, ==, before->total.sum);
	g_assert_cmpuint(second->graph->functions->len, ==, small.functions);
	g_assert_cmpuint(second->graph->trace->lines->len, ==,
			 spare < SPARE_SINGLES ? small.lines : 0);
	g_assert_cmpuint(after->calls->len, ==, spare < SPARE_SINGLES ? small.calls : 0);
	g_assert_cmpuint(after->parts->len, ==, spare < SPARE_PATHS ? small.parts : 0);
	g_assert_cmpuint(second->graph->nodes->len, ==, spare < SPARE_PATHS ? small.nodes : 0);
	g_assert_nonnull(
		strstr(after->health.notes[list_length(before->health.notes)], "too large"));
}

static void test_too_many_paths(void)
{
	g_autoptr(snapshot_t) first =
		random_snapshot(1, &(struct sample_size){ .functions = 1 }, false);
	g_autoptr(snapshot_t) second = NULL;

	g_array_set_size(first->graph->nodes, SNAPSHOT_MAX_ROWS + 1);
	second = saved_and_opened(first);
	g_assert_cmpuint(second->graph->nodes->len, ==, 0);
	g_assert_cmpuint(second->graph->functions->len, ==, 1);
}

static void test_too_large_to_save(void)
{
	g_autoptr(snapshot_t) snapshot = random_snapshot(1, &small, false);
	g_autofree char *path = sample_path("saved");
	g_autoptr(GError) error = NULL;

	g_free(snapshot->host);
	snapshot->host = too_much();
	g_assert_false(export_save(snapshot, path, NULL, true, &error));
	g_assert_nonnull(strstr(error->message, "more than"));
	g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
}

static void test_rows_a_call_behind(void)
{
	g_autoptr(snapshot_t) first = random_snapshot(1, &(struct sample_size){}, false);
	g_autoptr(snapshot_t) second = NULL;
	struct watch *watch = watch_new("f");

	g_ptr_array_add(first->watches, watch);
	histogram_count_exactly(&watch->total, &(struct layout){ 10, 0, 100, 1 });
	histogram_add(&watch->total, 15);
	histogram_add_bucket(&watch->total, bucket_of(15), 1);
	second = saved_and_opened(first);
	g_assert_cmpuint(snapshot_watch(second, "f")->total.count, ==, 2);
}

static void test_names_that_are_saved_alike(void)
{
	g_autofree char *path = sample_file("text",
					    " 0)   1.000 us    |  f\xff();\n"
					    " 0)   1.000 us    |  f\\xff();\n",
					    -1);
	g_autoptr(snapshot_t) first = opened(path);
	g_autoptr(snapshot_t) second = saved_and_opened(first);

	g_assert_cmpuint(
		g_array_index(second->graph->functions, struct graph_function, 0).tally.count, ==,
		2);
}

/* As another program may have written it again. */
static void test_other_spellings(void)
{
	const char *text =
		"\t{\"host\":\"\\u00e4\\ud83d\\ude00\\ud83d\\/\\n\\\"\" ,\r\n\"kernel\":null,"
		"\"started_us\":-1.5E+3,\"elapsed_ns\":18446744073709552000,"
		"\"hostile\":{\"host\":[[],{}]},\"version\":1.0,\"format\":\"fntop-snapshot\"}\n";
	g_autoptr(snapshot_t) snapshot = snapshot_json_read(text, strlen(text), NULL);

	g_assert_cmpstr(snapshot->host, ==, "\u00e4\U0001f600\ufffd/\n\"");
	g_assert_cmpint(snapshot->started, ==, -1500);
	g_assert_cmpuint(snapshot->elapsed, ==, UINT64_MAX);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/snapshot/round-trip", test_round_trip);
	g_test_add_func("/snapshot/bytes-that-are-not-text", test_bytes_that_are_not_text);
	g_test_add_func("/snapshot/kept-versions", test_kept_versions);
	g_test_add_func("/snapshot/manual", test_manual);
	g_test_add_func("/snapshot/unknown-members", test_unknown_members);
	g_test_add_func("/snapshot/refusals", test_refusals);
	g_test_add_func("/snapshot/cut-anywhere", test_cut_anywhere);
	g_test_add_func("/snapshot/limits", test_limits);
	g_test_add_func("/snapshot/other-spellings", test_other_spellings);
	g_test_add_data_func("/snapshot/too-large/call-trees", GUINT_TO_POINTER(SPARE_CALL_TREES),
			     test_too_large_to_save_whole);
	g_test_add_data_func("/snapshot/too-large/lines", GUINT_TO_POINTER(SPARE_SINGLES),
			     test_too_large_to_save_whole);
	g_test_add_data_func("/snapshot/too-large/parts", GUINT_TO_POINTER(SPARE_PATHS),
			     test_too_large_to_save_whole);
	g_test_add_func("/snapshot/too-large/paths", test_too_many_paths);
	g_test_add_func("/snapshot/too-large/sums", test_too_large_to_save);
	g_test_add_func("/snapshot/rows-a-call-behind", test_rows_a_call_behind);
	g_test_add_func("/snapshot/names-that-are-saved-alike", test_names_that_are_saved_alike);
	return g_test_run();
}
