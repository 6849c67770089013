/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "batch.h"

#include <errno.h>
#include <unistd.h>

#include "collect/files.h"
#include "export/export.h"
#include "export/latency_text.h"
#include "export/profile_text.h"
#include "export/trace_text.h"
#include "model/pattern.h"
#include "session.h"

#define SKIPPED_SHOWN 10
#define WATCHES_SHOWN 10
#define PATIENCE_US G_TIME_SPAN_SECOND

struct batch {
	const struct invocation *invocation;
	struct session *session;
	struct snapshot *earlier; /* at the end of the last interval */
	unsigned int intervals;
	bool streams; /* a trace goes to the terminal as it comes */
	int64_t progress_from; /* when work has taken long enough to be shown; INT64_MAX for never */
	int progress_length; /* of the line that is on show */
};

void batch_say(const char *format, ...)
{
	g_autofree char *message = NULL;
	g_autofree char *printable = NULL;
	va_list arguments;

	va_start(arguments, format);
	message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	printable = text_printable(message);
	fprintf(stderr, PACKAGE ": %s\n", printable);
}

bool batch_print(const GString *text, GError **error)
{
	if (fwrite(text->str, 1, text->len, stdout) == text->len && fflush(stdout) == 0)
		return true;
	return errno == EPIPE ||
	       fail(error, ERROR_FAILED, _("cannot write the result: %s"), g_strerror(errno));
}

static void say_health(const char *name, const struct health *health, bool chatty)
{
	g_autofree char *summary = health_summary(health);
	g_autofree char *method = health_method(health);
	unsigned int skipped = list_length(health->skipped);
	unsigned int shown = chatty ? skipped : MIN(skipped, SKIPPED_SHOWN);

	batch_say("%s%s%s; %s", name ?: "", name ? ": " : "", summary, method);
	if (chatty && health->reason)
		batch_say("%s", health->reason);
	for (char **note = health->notes; note && *note; note++)
		batch_say("%s", *note);
	for (unsigned int i = 0; i < shown; i++)
		batch_say(_("not hooked: %s"), health->skipped[i]);
	if (shown < skipped)
		batch_say(_("not hooked: %u more, which -v lists"), skipped - shown);
}

static bool is_flawless(const struct health *health)
{
	return !health->lost && !health->unmatched && !health->unreadable && !health->skipped &&
	       !health->notes;
}

static void say_all_health(const struct snapshot *snapshot, bool chatty)
{
	unsigned int unsaid = 0;

	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		const struct watch *watch = snapshot->watches->pdata[i];
		g_autofree char *members = watch->members ? g_strjoinv(", ", watch->members) : NULL;

		if (i >= WATCHES_SHOWN && !chatty && is_flawless(&watch->health)) {
			unsaid++;
			continue;
		}
		say_health(watch->name, &watch->health, chatty);
		/* Clones and namesakes come as a surprise; the matches of a glob do not. */
		if (members && (chatty || (!watch->is_pair && !pattern_is_glob(watch->name) &&
					   (watch->members[1] || strchr(members, '.')))))
			batch_say(_("%s covers %s"), watch->name, members);
	}
	if (unsaid)
		batch_say(_("exact: %u more, which -v lists"), unsaid);
	if (snapshot->graph)
		say_health(NULL, &snapshot->graph->health, chatty);
}

static bool write_result(GString *out, const struct invocation *invocation,
			 const struct snapshot *snapshot, GError **error)
{
	switch (invocation->task) {
	case TASK_LATENCY:
		if (invocation->spec->inputs && !snapshot->watches->len)
			return fail(
				error, ERROR_USAGE,
				_("the input holds no histogram; name a function with -T, or two events with -e"));
		latency_text_write(out, snapshot, invocation->spec);
		return true;
	case TASK_PROFILE:
		return !snapshot->graph ||
		       profile_text_write(out, snapshot->graph, invocation->spec, error);
	case TASK_PICK:
		return export_write(out, format_choose("text", NULL, NULL), snapshot, error);
	default: /* a trace has been written as it came */
		return true;
	}
}

/* The watches of one interval; a profile stays cumulative. */
static struct snapshot *since(const struct snapshot *snapshot, const struct snapshot *earlier)
{
	struct snapshot *change = snapshot_new(snapshot->spec);

	change->graph = snapshot->graph ? graph_ref(snapshot->graph) : NULL;
	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		const struct watch *now = snapshot->watches->pdata[i];
		const struct watch *before = earlier ? snapshot_watch(earlier, now->name) : NULL;
		struct watch *watch = watch_new(now->name);

		watch_merge(watch, now);
		if (before)
			watch_subtract(watch, before);
		g_ptr_array_add(change->watches, watch);
	}
	return change;
}

/* Blanks overwrite the line on any terminal; it has no more columns than bytes. */
static void erase_progress(struct batch *batch)
{
	if (batch->progress_length > 0)
		fprintf(stderr, "\r%*s\r", batch->progress_length, "");
	batch->progress_length = 0;
}

static char *describe_reading(double progress)
{
	return g_strdup_printf(_("reading, %.0f%%"), progress * 100);
}

static char *describe_progress(const struct notice *notice)
{
	const struct snapshot *snapshot = notice->snapshot;

	if (notice->kind == NOTICE_PROGRESS && notice->total)
		return g_strdup_printf(_("attaching hooks, %u of %u"), notice->done, notice->total);
	if (notice->kind == NOTICE_PROGRESS)
		return g_strdup(_("setting up"));
	if (notice->kind == NOTICE_MOMENT && snapshot && snapshot->progress > 0 &&
	    snapshot->progress < 1)
		return describe_reading(snapshot->progress);
	return NULL;
}

static int64_t patience_end(uint64_t delay)
{
	return isatty(STDERR_FILENO) ?
		       g_get_monotonic_time() + (int64_t)(delay / NS_PER_US) + PATIENCE_US :
		       INT64_MAX;
}

static void write_progress(struct batch *batch, const char *text)
{
	erase_progress(batch);
	if (text && g_get_monotonic_time() >= batch->progress_from)
		batch->progress_length = fprintf(stderr, PACKAGE ": %s", text);
}

static void show_progress(struct batch *batch, const struct notice *notice)
{
	g_autofree char *text = describe_progress(notice);

	write_progress(batch, text);
	if (notice->kind == NOTICE_ANSWER && batch->streams)
		batch->progress_from = INT64_MAX;
}

static void print_interval(struct batch *batch, const struct notice *notice)
{
	const struct spec *spec = batch->invocation->spec;
	g_autoptr(snapshot_t) change = NULL;
	g_autoptr(GString) out = NULL;

	if (notice->kind != NOTICE_MOMENT || !notice->snapshot || !spec->interval || spec->output ||
	    spec->inputs || batch->invocation->task == TASK_TRACE)
		return;
	change = since(notice->snapshot, batch->earlier);
	snapshot_unref(batch->earlier);
	batch->earlier = snapshot_ref(notice->snapshot);
	out = g_string_new(NULL);
	g_string_printf(out, "# interval %u, ending at %s\n", ++batch->intervals,
			text_time(notice->snapshot->elapsed).text);
	write_result(out, batch->invocation, change, NULL);
	batch_print(g_string_append_c(out, '\n'), NULL);
	if (ferror(stdout))
		session_quit(batch->session);
}

static void on_notice(void *data, const struct notice *notice)
{
	show_progress(data, notice);
	print_interval(data, notice);
}

static void on_message(void *data, const char *message)
{
	erase_progress(data);
	batch_say("%s", message);
}

static bool report(const struct batch *batch, GError **error)
{
	const struct spec *spec = batch->invocation->spec;
	g_autoptr(GString) out = g_string_new(batch->intervals ? "# the whole run\n" : NULL);
	bool quiet = spec->output && (spec->inputs || strcmp(spec->output, "-") == 0);

	if (!batch->session->snapshot) {
		batch_say(_("stopped before anything was measured"));
		return true;
	}
	if (!quiet && (!write_result(out, batch->invocation, batch->session->snapshot, error) ||
		       !batch_print(out, error)))
		return false;
	say_all_health(batch->session->snapshot, spec->chatty);
	return true;
}

bool batch_measure(const struct invocation *invocation, GError **error)
{
	const struct spec *spec = invocation->spec;
	struct batch batch = { invocation, .progress_from = patience_end(spec->delay) };
	struct front front = { &batch, .notice = on_notice, .say = on_message };
	struct trace_text *text = NULL;
	struct line_sink sink;
	bool done;

	if (invocation->task == TASK_TRACE && !spec->output) {
		text = trace_text_new(stdout, spec);
		sink = trace_text_sink(text);
		front.sink = &sink;
		batch.streams = isatty(STDOUT_FILENO);
	}
	batch.session = session_new(spec, &front, error);
	done = batch.session && session_run(batch.session, error);
	if (text)
		done = trace_text_finish(text, done ? error : NULL) && done;
	done = done && report(&batch, error);
	session_free(batch.session);
	snapshot_unref(batch.earlier);
	return done;
}

struct comparison {
	struct batch batch;
	int side; /* 0 for the old file, and 1 for the new */
	int64_t percent; /* that is on show */
};

static void show_reading(void *data, double share)
{
	struct comparison *comparison = data;
	double progress = (comparison->side + share) / 2;
	g_autofree char *text = describe_reading(progress);

	if (!comparison->batch.progress_length || comparison->percent != (int64_t)(progress * 100))
		write_progress(&comparison->batch, text);
	comparison->percent = progress * 100;
}

static struct snapshot *read_side(struct comparison *comparison, const struct spec *spec,
				  GError **error)
{
	g_autoptr(spec_t) whole = spec_new();
	struct snapshot *snapshot =
		files_read(whole, spec->command[comparison->side], show_reading, comparison, error);

	erase_progress(&comparison->batch);
	comparison->side++;
	return snapshot;
}

bool batch_diff(const struct spec *spec, GError **error)
{
	struct comparison comparison = { { .progress_from = patience_end(0) } };
	g_autoptr(snapshot_t) old = read_side(&comparison, spec, error);
	g_autoptr(snapshot_t) new = old ? read_side(&comparison, spec, error) : NULL;
	g_autoptr(GString) out = g_string_new(NULL);

	if (!new)
		return false;
	diff_text_write(out, old, new);
	return batch_print(out, error);
}

bool batch_list(const struct spec *spec, GError **error)
{
	g_autoptr(kernel_t) kernel = kernel_new();
	g_autoptr(functions_t) functions =
		kernel_tracefs(kernel, error) ? kernel_functions(kernel, error) : NULL;
	const char *filter = spec->command ? spec->command[0] : "*";
	bool plain = !pattern_is_glob(filter) && !strchr(filter, ':');
	g_autofree char *pattern = plain ? g_strconcat("*", filter, "*", NULL) : g_strdup(filter);
	g_autoptr(GPtrArray) matches =
		functions ? functions_match(functions, pattern, error) : NULL;
	g_autoptr(GString) out = g_string_new(NULL);

	for (unsigned int i = 0; matches && i < matches->len; i++) {
		const struct function *function = matches->pdata[i];
		g_autofree char *label = function_label(function->name, function->module);

		text_append_printable(out, label);
		g_string_append_c(out, '\n');
	}
	return matches && batch_print(out, error);
}
