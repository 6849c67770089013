/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How files are written, and when. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>

#include "export/export.h"
#include "export/output.h"
#include "export/recorder.h"
#include "tests/unit/samples.h"

static const struct sample_size size = { .watches = 1, .functions = 3, .nodes = 3 };

static char *contents(const char *path)
{
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

static void assert_holds(const char *path, const char *expected)
{
	g_autofree char *text = contents(path);

	g_assert_cmpstr(text, ==, expected);
}

static unsigned int files_made(void)
{
	g_autoptr(GDir) folder = g_dir_open(sample_folder(), 0, NULL);
	unsigned int count = 0;

	while (g_dir_read_name(folder))
		count++;
	return count;
}

static unsigned int mode_of(const char *path)
{
	GStatBuf status;

	g_assert_cmpint(g_stat(path, &status), ==, 0);
	return status.st_mode & 0777;
}

static void test_replacing(void)
{
	g_autofree char *path = sample_path("file");
	g_autoptr(output_t) racer = output_open(path, 0, NULL);
	g_autoptr(GError) error = NULL;

	g_assert_true(output_save(path, "old", 3, 0, NULL));
	g_assert_false(output_save(path, "new", 3, 0, &error));
	g_assert_error(error, FNTOP_ERROR, ERROR_EXISTS);
	g_assert_false(output_commit(racer, NULL, NULL));
	assert_holds(path, "old");
	g_assert_true(output_save(path, "new", 3, OUTPUT_REPLACE, NULL));
	assert_holds(path, "new");
}

static void test_link(void)
{
	g_autofree char *target = sample_file("target", "old", -1);
	g_autofree char *path = sample_path("link");

	g_assert_cmpint(symlink(target, path), ==, 0);
	g_assert_true(output_save(path, "new", 3, OUTPUT_REPLACE, NULL));
	assert_holds(target, "new");
}

static void test_no_room(void)
{
	g_autofree char *path = sample_file("file", "old", -1);
	g_autoptr(GError) error = NULL;
	struct rlimit limit;
	bool saved;

	getrlimit(RLIMIT_FSIZE, &limit);
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4, limit.rlim_max });
	saved = output_save(path, "too long", 8, OUTPUT_REPLACE, &error);
	setrlimit(RLIMIT_FSIZE, &limit);
	g_assert_false(saved);
	g_assert_nonnull(strstr(error->message, g_strerror(EFBIG)));
	assert_holds(path, "old");
	g_assert_cmpuint(files_made(), ==, 1);
}

static void test_formats(void)
{
	g_autoptr(snapshot_t) snapshot =
		random_snapshot(1, &(struct sample_size){ 1, .calls = 1, 3, 3 }, false);

	umask(022);
	for (const struct format *format = formats; format->name; format++) {
		g_autofree char *name = g_strconcat("a.b", format->extension, NULL);
		g_autofree char *path = sample_path(name);

		g_assert_true(format_choose(NULL, path, NULL) == format);
		g_assert_true(format_choose(format->name, "a.csv", NULL) == format);
		g_assert_true(export_save(snapshot, path, NULL, false, NULL));
		g_assert_cmpuint(mode_of(path), ==, g_str_has_suffix(name, ".prom") ? 0644 : 0600);
	}
	g_assert_true(format_choose(NULL, "a.b/plain", NULL) == formats);
	g_assert_null(format_choose(NULL, "a.svg", NULL));
	g_assert_null(format_choose("svg", NULL, NULL));
}

static struct recorder *recorder_for(struct spec *spec, const char *name, const char *rotation)
{
	g_free(spec->output);
	g_free(spec->switch_output);
	spec->output = sample_path(name);
	spec->switch_output = g_strdup(rotation);
	return recorder_new(spec, NULL);
}

/* Returns whether the recorder asks for a cut. */
static bool update(struct recorder *recorder, struct snapshot *snapshot, uint64_t ms)
{
	bool cut;

	snapshot->elapsed = ms * NS_PER_MS;
	g_assert_true(recorder_update(recorder, snapshot, &cut, NULL));
	return cut;
}

static void test_early_refusals(void)
{
	g_autoptr(spec_t) spec = spec_new();

	list_add(&spec->functions, "f");
	g_assert_null(recorder_for(spec, "missing/a.json", NULL));
	g_assert_null(recorder_for(spec, "", NULL));
	g_assert_null(recorder_for(spec, "a.folded", NULL));
	g_assert_null(recorder_for(spec, "a.json", "10"));
	g_assert_null(recorder_for(spec, "a.json", "0s"));
	g_assert_cmpuint(files_made(), ==, 0);
}

static void test_interval(void)
{
	g_autoptr(snapshot_t) snapshot = random_snapshot(1, &size, false);
	g_autoptr(recorder_t) recorder = NULL;

	snapshot->spec->interval = NS_PER_S;
	recorder = recorder_for(snapshot->spec, "a.prom", NULL);
	update(recorder, snapshot, 300);
	g_assert_cmpuint(files_made(), ==, 0);
	update(recorder, snapshot, 999);
	g_assert_cmpint(g_unlink(snapshot->spec->output), ==, 0);
	update(recorder, snapshot, 1300);
	g_assert_cmpuint(files_made(), ==, 0);
	update(recorder, snapshot, 2001);
	g_assert_cmpuint(files_made(), ==, 1);
}

static void test_rotation(void)
{
	g_autoptr(snapshot_t) snapshot = random_snapshot(1, &size, false);
	g_autoptr(recorder_t) recorder = recorder_for(snapshot->spec, "a.json", "10m");
	g_autofree char *name = NULL;

	g_assert_false(update(recorder, snapshot, 599000));
	g_assert_true(update(recorder, snapshot, 600000));
	g_assert_false(update(recorder, snapshot, 600001));
	g_assert_true(recorder_cut(recorder, snapshot, NULL));
	name = recorder_take_saved(recorder);
	g_assert_true(g_regex_match_simple("/a\\.\\d{8}T\\d{6}\\.\\d{3}Z\\.json$", name, 0, 0));
	recorder_signal(recorder);
	g_assert_true(update(recorder, snapshot, 1));
	g_assert_true(recorder_cut(recorder, snapshot, NULL));
	g_assert_true(recorder_finish(recorder, snapshot, NULL));
	g_assert_cmpuint(files_made(), ==, 3);
}

/* Every line is in exactly one of the files. */
static void test_rotation_of_a_stream(void)
{
	g_autoptr(snapshot_t) snapshot = random_snapshot(1, &size, false);
	g_autoptr(recorder_t) recorder = NULL;
	struct line line = { .kind = LINE_LEAF, .function = "counted", .duration = 1 };
	const unsigned int total = 10000;
	unsigned int found = 0;

	snapshot->spec->graph = GRAPH_TRACE;
	recorder = recorder_for(snapshot->spec, "a.trace.json", "100K");
	for (unsigned int i = 1; i <= total; i++) {
		g_autofree char *name = NULL, *text = NULL;

		recorder_sink(recorder)->write(recorder_sink(recorder)->data, &line);
		if (i == total)
			g_assert_true(recorder_finish(recorder, snapshot, NULL));
		else if (update(recorder, snapshot, i))
			g_assert_true(recorder_cut(recorder, snapshot, NULL));
		name = recorder_take_saved(recorder);
		text = name ? contents(name) : NULL;
		g_assert_true(!text || g_str_has_suffix(text, "]}\n"));
		for (const char *at = text; at && (at = strstr(at, "counted")); at++)
			found++;
	}
	g_assert_cmpuint(found, ==, total);
	g_assert_cmpuint(files_made(), >, 5);
}

static void test_rescue(void)
{
	g_autoptr(snapshot_t) snapshot = random_snapshot(1, &size, false);
	g_autoptr(recorder_t) recorder = recorder_for(snapshot->spec, "a.csv", NULL);
	g_autoptr(GError) error = NULL;
	g_autofree char *text = NULL;
	const char *kept;

	g_assert_cmpint(g_rmdir(sample_folder()), ==, 0);
	g_assert_false(recorder_finish(recorder, snapshot, &error));
	kept = strstr(error->message, "kept as ") + strlen("kept as ");
	text = contents(kept);
	g_assert_nonnull(strstr(text, "fntop-snapshot"));
	g_unlink(kept);
}

int main(int argc, char **argv)
{
	g_unsetenv("SUDO_UID");
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/saving/replacing", test_replacing);
	g_test_add_func("/saving/link", test_link);
	g_test_add_func("/saving/no-room", test_no_room);
	g_test_add_func("/saving/formats", test_formats);
	g_test_add_func("/saving/early-refusals", test_early_refusals);
	g_test_add_func("/saving/interval", test_interval);
	g_test_add_func("/saving/rotation", test_rotation);
	g_test_add_func("/saving/rotation-of-a-stream", test_rotation_of_a_stream);
	g_test_add_func("/saving/rescue", test_rescue);
	return g_test_run();
}
