/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "export/recorder.h"

#include "export/output.h"
#include "export/spout.h"
#include "model/merge.h"

#define DEFAULT_PATH "fntop.json"
#define SIZE_CHECK_PERIOD NS_PER_S
#define TIME_SLACK (100 * NS_PER_MS)

enum rotation { ROTATE_NEVER, ROTATE_SIGNAL, ROTATE_SIZE, ROTATE_TIME };

struct recorder {
	char *path; /* NULL without -o */
	const struct format *format;
	struct spout *spout; /* if the trace streams */
	enum rotation rotation;
	uint64_t limit; /* bytes or nanoseconds */
	uint64_t interval; /* 0 if the file is not rewritten */
	uint64_t next_write, next_size_check; /* in the snapshot's elapsed time */
	int64_t last_stamp;
	bool signalled, cutting;
	char *saved;
};

/* As in perf record, "10M" is a size and "10m" a time. */
static bool parse_rotation(struct recorder *recorder, const char *text, GError **error)
{
	const char *unit = text + strspn(text, "0123456789. ");
	uint64_t days;

	if (g_str_equal(text, "signal")) {
		recorder->rotation = ROTATE_SIGNAL;
		return true;
	}
	if (g_str_equal(unit, "d") && (days = g_ascii_strtoull(text, NULL, 10)) < 100000 &&
	    !strchr(text, '.')) {
		recorder->rotation = ROTATE_TIME;
		recorder->limit = days * 24 * 3600 * NS_PER_S;
	} else if (*unit && text_parse_time(text, 1, &recorder->limit, NULL)) {
		recorder->rotation = ROTATE_TIME;
	} else if (text_parse_size(text, &recorder->limit, NULL)) {
		recorder->rotation = ROTATE_SIZE;
	}
	return recorder->limit ||
	       fail(error, ERROR_USAGE,
		    _("--switch-output takes \"signal\", a size such as 10M or a time such as 30s, not \"%s\""),
		    text);
}

/* What the run is sure to have. Files, and a run that starts in the picker, may have anything. */
static unsigned int spec_has(const struct spec *spec)
{
	bool only_watches = spec->graph == GRAPH_OFF && (spec->functions || spec->pairs);

	return NEEDS_WATCHES | (only_watches ? 0 : NEEDS_GRAPH);
}

static bool prepare_output(struct recorder *recorder, const struct spec *spec, GError **error)
{
	g_autoptr(output_t) trial = NULL;
	bool is_file = g_file_test(recorder->path, G_FILE_TEST_IS_REGULAR) ||
		       !g_file_test(recorder->path, G_FILE_TEST_EXISTS);

	if (recorder->rotation && (!is_file || g_str_equal(recorder->path, "-")))
		return fail(error, ERROR_USAGE, _("--switch-output needs the name of a file"));
	recorder->format = format_choose(spec->format, recorder->path, error);
	if (!recorder->format || !format_check(recorder->format, spec_has(spec), error))
		return false;
	/* Files may turn out to hold a trace, of which a snapshot would keep only the end. */
	if (recorder->format->stream &&
	    (spec->graph == GRAPH_TRACE || (spec->inputs && spec_wants_all(spec)))) {
		recorder->spout = spout_open(recorder->path, recorder->format, spec, error);
		return recorder->spout;
	}
	if (recorder->rotation == ROTATE_NEVER && !spec->inputs)
		recorder->interval = recorder->next_write = spec->interval;
	/* To open a pipe and close it again would end its reader. */
	if (!is_file && !g_file_test(recorder->path, G_FILE_TEST_IS_DIR))
		return true;
	trial = output_open(recorder->path, OUTPUT_REPLACE, error);
	return trial;
}

struct recorder *recorder_new(const struct spec *spec, GError **error)
{
	g_autoptr(recorder_t) recorder = g_new0(struct recorder, 1);

	if (spec->switch_output && spec->inputs)
		return fail_null(error, ERROR_USAGE, _("--switch-output cannot be used with -i"));
	if (spec->switch_output && !parse_rotation(recorder, spec->switch_output, error))
		return NULL;
	if (spec->output) {
		recorder->path = g_strdup(spec->output);
	} else if (spec->switch_output) {
		const struct format *format = format_choose(spec->format, NULL, error);

		if (!format)
			return NULL;
		recorder->path = g_strconcat("fntop", format->extension, NULL);
	} else if (spec->format) {
		return fail_null(error, ERROR_USAGE,
				 _("--format needs -o FILE, or -o - for standard output"));
	}
	if (recorder->path && !prepare_output(recorder, spec, error))
		return NULL;
	return g_steal_pointer(&recorder);
}

void recorder_free(struct recorder *recorder)
{
	if (!recorder)
		return;
	spout_free(recorder->spout);
	g_free(recorder->path);
	g_free(recorder->saved);
	g_free(recorder);
}

const struct line_sink *recorder_sink(struct recorder *recorder)
{
	return recorder->spout ? spout_sink(recorder->spout) : NULL;
}

void recorder_signal(struct recorder *recorder)
{
	recorder->signalled = true;
}

char *recorder_take_saved(struct recorder *recorder)
{
	return g_steal_pointer(&recorder->saved);
}

/* "run.json" becomes "run.20270131T235959.123Z.json". Names sort in the order of their making. */
static char *stamped_name(struct recorder *recorder, const char *path, const struct format *format)
{
	int64_t ms = MAX(g_get_real_time() / 1000, recorder->last_stamp + 1);
	g_autoptr(GDateTime) now = g_date_time_new_from_unix_utc(ms / 1000);
	g_autofree char *stamp = g_date_time_format(now, "%Y%m%dT%H%M%S");
	const char *extension = g_str_has_suffix(path, format->extension) ? format->extension : "";

	recorder->last_stamp = ms;
	return g_strdup_printf("%.*s.%s.%03dZ%s", (int)(strlen(path) - strlen(extension)), path,
			       stamp, (int)(ms % 1000), extension);
}

/* Takes `name`, to announce it. */
static bool announce(struct recorder *recorder, char *name, bool saved)
{
	g_free(saved ? recorder->saved : name);
	if (saved)
		recorder->saved = name;
	return saved;
}

/* For totals that are about to be dropped: keeps them in the folder for temporary files. */
static bool rescue(struct recorder *recorder, const struct snapshot *snapshot, GError *failure,
		   GError **error)
{
	g_autofree char *path = g_build_filename(g_get_tmp_dir(), DEFAULT_PATH, NULL);
	g_autofree char *name = stamped_name(recorder, path, formats);

	if (!snapshot->spec->inputs && export_save(snapshot, name, NULL, false, NULL))
		error_set(error, ERROR_FAILED, _("%s. The snapshot is kept as %s"),
			  failure->message, name);
	else
		error_set(error, ERROR_FAILED, "%s", failure->message);
	g_error_free(failure);
	return false;
}

static bool write_final(struct recorder *recorder, const struct snapshot *snapshot, bool again,
			GError **error)
{
	char *name = recorder->rotation ? stamped_name(recorder, recorder->path, recorder->format) :
					  NULL;
	GError *failure = NULL;
	bool saved = recorder->spout ? spout_commit(recorder->spout, name, again, &failure) :
				       export_save(snapshot, name ? name : recorder->path,
						   recorder->format->name, !name, &failure);

	return announce(recorder, name, saved) || rescue(recorder, snapshot, failure, error);
}

static bool is_full(struct recorder *recorder, const struct snapshot *snapshot)
{
	g_autoptr(GString) out = NULL;

	if (recorder->spout)
		return spout_size(recorder->spout) >= recorder->limit;
	if (snapshot->elapsed < recorder->next_size_check)
		return false;
	recorder->next_size_check = snapshot->elapsed + SIZE_CHECK_PERIOD;
	out = g_string_new(NULL);
	return export_write(out, recorder->format, snapshot, NULL) && out->len >= recorder->limit;
}

static bool period_is_over(struct recorder *recorder, const struct snapshot *snapshot)
{
	/* A report that is due at the end of the period may come a moment before it. */
	uint64_t slack = MIN(recorder->limit / 10, TIME_SLACK);

	return recorder->signalled ||
	       (recorder->rotation == ROTATE_TIME &&
		snapshot->elapsed + slack >= recorder->limit) ||
	       (recorder->rotation == ROTATE_SIZE && is_full(recorder, snapshot));
}

static bool save_on_signal(struct recorder *recorder, const struct snapshot *snapshot,
			   GError **error)
{
	bool to_output = recorder->path && !recorder->spout;
	char *name = to_output ? g_strdup(recorder->path) :
				 stamped_name(recorder, DEFAULT_PATH, formats);

	recorder->signalled = false;
	return announce(recorder, name,
			export_save(snapshot, name, to_output ? recorder->format->name : NULL,
				    to_output, error));
}

static bool rewrite_is_due(struct recorder *recorder, uint64_t elapsed)
{
	uint64_t interval = recorder->interval;
	/* Snapshots come once an interval, a little early or late. A reset turns the clock back. */
	bool due = elapsed + interval / 4 >= recorder->next_write ||
		   elapsed + 2 * interval < recorder->next_write;

	if (interval && due)
		recorder->next_write = (elapsed + interval / 4) / interval * interval + interval;
	return interval && due;
}

bool recorder_update(struct recorder *recorder, const struct snapshot *snapshot, bool *cut,
		     GError **error)
{
	*cut = false;
	if (recorder->rotation) {
		*cut = !recorder->cutting && period_is_over(recorder, snapshot);
		recorder->cutting |= *cut;
		recorder->signalled &= !*cut;
		return true;
	}
	if (recorder->signalled)
		return save_on_signal(recorder, snapshot, error);
	return !rewrite_is_due(recorder, snapshot->elapsed) ||
	       export_save(snapshot, recorder->path, recorder->format->name, true, error);
}

bool recorder_cut(struct recorder *recorder, const struct snapshot *snapshot, GError **error)
{
	recorder->cutting = false;
	recorder->next_size_check = SIZE_CHECK_PERIOD;
	return write_final(recorder, snapshot, true, error);
}

bool recorder_finish(struct recorder *recorder, const struct snapshot *snapshot, GError **error)
{
	if (recorder->spout && snapshot->spec->inputs && !spout_has_lines(recorder->spout))
		g_clear_pointer(&recorder->spout, spout_free);
	return !recorder->path || write_final(recorder, snapshot, false, error);
}
