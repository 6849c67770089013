/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/merge.h"

#include "model/narrow.h"
#include "model/pattern.h"
#include "model/scribe.h"

#define MAX_LISTED 200 /* bytes of host names */

bool spec_wants_all(const struct spec *spec)
{
	return !spec->functions && !spec->pairs && spec->graph == GRAPH_OFF;
}

bool spec_wants_graph(const struct spec *spec)
{
	return spec->graph != GRAPH_OFF || !spec->stdio || spec_wants_all(spec);
}

static bool setting_is_set(const struct spec *spec, const struct setting *setting)
{
	g_auto(GStrv) texts = spec_get(spec, setting);

	return texts;
}

static bool setting_agrees(const struct spec *a, const struct spec *b,
			   const struct setting *setting)
{
	g_auto(GStrv) left = spec_get(a, setting);
	g_auto(GStrv) right = spec_get(b, setting);

	return left && right ? g_strv_equal((const char **)left, (const char **)right) :
			       left == right;
}

static void setting_take(struct spec *into, const struct spec *from, const struct setting *setting)
{
	g_auto(GStrv) texts = spec_get(from, setting);

	spec_unset(into, setting);
	for (GStrv text = texts; text && *text; text++)
		spec_set(into, setting, *text, NULL);
}

static void replace_text(char **text, char *with)
{
	g_free(*text);
	*text = with;
}

static void adopt_facts(struct snapshot *into, const struct snapshot *from)
{
	spec_free(into->spec);
	into->spec = spec_copy(from->spec);
	replace_text(&into->kernel, g_strdup(from->kernel));
	replace_text(&into->host, g_strdup(from->host));
	into->started = from->started;
	into->elapsed = from->elapsed;
}

void snapshot_adopt(struct snapshot *into, const struct snapshot *from)
{
	adopt_facts(into, from);
	for (unsigned int i = 0; i < from->watches->len; i++)
		g_ptr_array_add(into->watches, watch_share(from->watches->pdata[i]));
	if (from->graph)
		into->graph = graph_ref(from->graph);
}

/* Runs of one machine that follow each other, as rotated files do, add up in time too. */
static bool are_in_sequence(const struct snapshot *a, const struct snapshot *b)
{
	const struct snapshot *first = a->started <= b->started ? a : b;
	uint64_t apart = (uint64_t)MAX(a->started, b->started) - (uint64_t)first->started;

	return first->started && *a->host && g_str_equal(a->host, b->host) &&
	       apart > first->elapsed / NS_PER_US / 2;
}

/* However many files are merged, their sum keeps no more single calls and lines than one run. */
static void thin_calls(GPtrArray *calls)
{
	struct keeper *keeper = keeper_new();

	for (unsigned int i = 0; i < calls->len; i++)
		keeper_offer(keeper, calls->pdata[i]);
	g_ptr_array_set_size(calls, 0);
	keeper_list(keeper, calls);
	keeper_free(keeper);
}

static void thin_lines(GArray *lines)
{
	if (lines->len > TRACE_RECENT_LINES)
		g_array_remove_range(lines, 0, lines->len - TRACE_RECENT_LINES);
}

static void drop_parts(struct watch *watch)
{
	g_clear_pointer(&watch->by, g_free);
	g_hash_table_remove_all(watch->part_index);
	g_ptr_array_set_size(watch->parts, 0);
	list_add(&watch->health.notes,
		 _("The files are broken down differently, so their sum is not."));
}

/* What must add up to the total survives only if both sides have it. */
static void merge_watch(struct watch *into, const struct watch *from, bool in_sequence)
{
	bool same_parts = g_strcmp0(into->by, from->by) == 0;
	bool both_wait = into->has_waits && from->has_waits;
	uint64_t elapsed = into->elapsed + from->elapsed;

	watch_merge(into, from);
	thin_calls(into->calls);
	if (in_sequence)
		into->elapsed = elapsed;
	histogram_clear(&into->recent);
	g_array_set_size(into->history, 0);
	if (!same_parts)
		drop_parts(into);
	if (!both_wait) {
		into->has_waits = false;
		memset(into->waits, 0, sizeof(into->waits));
		g_ptr_array_set_size(into->blockages, 0);
	}
}

static void merge_graph(struct snapshot *into, const struct graph *from, bool in_sequence)
{
	struct graph *sum = graph_new();

	if (into->graph)
		graph_merge(sum, into->graph);
	graph_merge(sum, from);
	if (into->graph) {
		thin_calls(sum->calls);
		thin_lines(sum->trace->lines);
	}
	if (into->graph && in_sequence)
		sum->elapsed = into->graph->elapsed + from->elapsed;
	graph_unref(into->graph);
	into->graph = sum;
}

static void merge_names(char **list, const char *name)
{
	g_auto(GStrv) names = g_strsplit(*list, ", ", -1);

	if (!*name || list_has(names, name) || list_has(names, "..."))
		return;
	replace_text(list, g_strconcat(*list, **list ? ", " : "",
				       strlen(*list) < MAX_LISTED ? name : "...", NULL));
}

/* The sum was measured with the settings on which its files agree. */
static void merge_specs(struct spec *into, const struct spec *from)
{
	unsigned int graph = MAX(into->graph, from->graph);

	for (GStrv name = from->functions; name && *name; name++)
		list_add(&into->functions, *name);
	for (GStrv name = from->pairs; name && *name; name++)
		list_add(&into->pairs, *name);
	for (const struct setting *setting = settings; setting->name; setting++)
		if (setting->group != GROUP_WATCH && setting->group != GROUP_BUCKETS &&
		    !setting_agrees(into, from, setting))
			spec_unset(into, setting);
	into->graph = graph;
}

void snapshot_merge(struct snapshot *into, const struct snapshot *from)
{
	bool in_sequence = are_in_sequence(into, from);

	for (unsigned int i = 0; i < from->watches->len; i++) {
		struct watch *watch = from->watches->pdata[i];
		struct watch *sum = snapshot_watch(into, watch->name);

		if (sum)
			merge_watch(snapshot_own_watch(into, sum), watch, in_sequence);
		else
			g_ptr_array_add(into->watches, watch_share(watch));
	}
	if (from->graph)
		merge_graph(into, from->graph, in_sequence);
	merge_specs(into->spec, from->spec);
	merge_names(&into->kernel, from->kernel);
	merge_names(&into->host, from->host);
	into->elapsed =
		in_sequence ? into->elapsed + from->elapsed : MAX(into->elapsed, from->elapsed);
	if (from->started && (!into->started || from->started < into->started))
		into->started = from->started;
}

/* Whether a setting has no bearing on sums that are counted already. */
static bool only_shows(const struct setting *setting)
{
	static const char *const harmless[] = {
		"all-cpus", "engine",	"hooks",      "buffer-size", "args", "retval", "retaddr",
		"graph",    "disjoint", "generation", "call-graph",  "keep", NULL,
	};

	return !setting->restarts || g_strv_contains(harmless, setting->name);
}

bool spec_is_demanding(const struct spec *spec)
{
	for (const struct setting *setting = settings; setting->name; setting++)
		if (!only_shows(setting) && setting_is_set(spec, setting))
			return true;
	return spec->functions || spec->pairs;
}

static bool take_settings(struct spec *into, const struct spec *spec, GError **error)
{
	bool wants_all = spec_wants_all(spec);
	bool sets_rows = spec->bucket_range || spec->min_latency != TIME_UNSET || spec->max_latency;

	for (const struct setting *setting = settings; setting->name; setting++) {
		bool is_set = setting_is_set(spec, setting);

		if (only_shows(setting)) {
			if (is_set || (!wants_all && !setting->restarts) ||
			    (sets_rows && setting->group == GROUP_BUCKETS))
				setting_take(into, spec, setting);
		} else if (is_set && !setting_agrees(into, spec, setting)) {
			if (!narrow_applies(setting))
				return fail(
					error, ERROR_FAILED,
					_("a snapshot holds sums, so the setting \"%s\" cannot change; measure again with it"),
					setting->name);
			setting_take(into, spec, setting);
		}
	}
	return true;
}

static struct graph *select_graph(const struct snapshot *saved, const struct spec *spec)
{
	for (const struct setting *setting = settings; setting->name; setting++)
		if (narrow_applies(setting) && !setting_agrees(saved->spec, spec, setting))
			return narrow_graph(saved->graph, spec);
	return graph_ref(saved->graph);
}

static bool is_asked_for(const struct watch *watch, const struct spec *spec)
{
	return list_has(spec->pairs, watch->name) || list_has(spec->functions, watch->name) ||
	       (!watch->is_pair && patterns_match_label(spec->functions, watch->name));
}

struct snapshot *snapshot_select(const struct snapshot *saved, const struct spec *spec,
				 GError **error)
{
	g_autoptr(snapshot_t) selected = snapshot_new(spec);
	bool every_watch =
		!spec->functions && !spec->pairs && (!spec->stdio || spec_wants_all(spec));

	adopt_facts(selected, saved);
	if (!take_settings(selected->spec, spec, error))
		return NULL;
	g_clear_pointer(&selected->spec->functions, g_strfreev);
	g_clear_pointer(&selected->spec->pairs, g_strfreev);
	for (unsigned int i = 0; i < saved->watches->len; i++) {
		struct watch *watch = saved->watches->pdata[i];

		if (!every_watch && !is_asked_for(watch, spec))
			continue;
		g_ptr_array_add(selected->watches, watch_share(watch));
		list_add(watch->is_pair ? &selected->spec->pairs : &selected->spec->functions,
			 watch->name);
	}
	if (saved->graph && spec_wants_graph(spec))
		selected->graph = select_graph(saved, selected->spec);
	if (!selected->graph)
		selected->spec->graph = GRAPH_OFF;
	else if (selected->spec->graph == GRAPH_OFF)
		selected->spec->graph = GRAPH_PROFILE;
	return g_steal_pointer(&selected);
}
