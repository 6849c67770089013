/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/job.h"

#include "model/pattern.h"

/* Each BPF watch loads and attaches by itself, whereas ftrace takes any number in one step. */
#define MOST_NEW_BPF_WATCHES 8

struct planner {
	struct source_request request;
	GPtrArray *old, *jobs;
	const struct eviction *eviction;
	bool crowded; /* too many functions are new for each to have a BPF watch */
	GStrv functions, pairs; /* the watches that are left to ftrace */
};

/* The spec as one watch sees it. */
static struct spec *spec_for(const struct spec *spec, const char *name)
{
	struct spec *own = spec_copy(spec);

	for (const struct setting *setting = settings; setting->name; setting++)
		if (setting->group == GROUP_CAUSE && !spec_focuses(spec, name))
			spec_unset(own, setting);
	own->keep &= spec_focuses(spec, name);
	return own;
}

char *job_watch_key(const struct spec *spec, const char *name, bool hooks)
{
	unsigned int focused = RESTARTS_FOCUS | (hooks ? REHOOKS_FOCUS : 0);
	g_autofree char *rest =
		spec_fingerprint(spec, RESTARTS_WATCHES | (spec_focuses(spec, name) ? focused : 0));

	return g_strconcat(name, "\n", rest, NULL);
}

void job_close(struct job *job)
{
	if (job->source) {
		g_clear_error(&job->source->failure);
		job->source->ops->close(job->source);
	}
	g_strfreev(job->keys);
	g_free(job);
}

static GStrv keys_of(const struct spec *spec, GStrv functions, GStrv pairs)
{
	GStrv keys = NULL;

	for (size_t list = 0; list < 2; list++) {
		for (char **name = list ? pairs : functions; name && *name; name++) {
			g_autofree char *key = job_watch_key(spec, *name, true);

			list_append(&keys, key);
		}
	}
	return keys;
}

/* An old job of this kind that serves `key`, or with a NULL `key` any. */
static struct job *find_old(const struct planner *planner, enum job_kind kind, const char *key)
{
	for (unsigned int i = 0; i < planner->old->len; i++) {
		struct job *job = planner->old->pdata[i];

		if (job->source && job->kind == kind && (!key || list_has(job->keys, key)))
			return job;
	}
	return NULL;
}

static bool add(struct planner *planner, enum job_kind kind, struct source *source, GStrv keys)
{
	struct job job = { kind, source, source ? g_strdupv(keys) : NULL };

	if (source)
		g_ptr_array_add(planner->jobs, g_memdup2(&job, sizeof(job)));
	return source;
}

/* For the kinds of which there is one job at most. */
static bool plan_single(struct planner *planner, enum job_kind kind, GStrv keys,
			struct source *(*open)(const struct source_request *, GError **),
			GError **error)
{
	struct job *old = find_old(planner, kind, NULL);
	g_autoptr(GError) cause = NULL;

	if (old && g_strv_equal((const char *const *)old->keys, (const char *const *)keys)) {
		planner->request.careful = old->outgrown;
		if (!old->outgrown) {
			g_ptr_array_add(planner->jobs, old);
			return true;
		}
	}
	if (add(planner, kind, open(&planner->request, &cause), keys))
		return true;
	if (!old || !old->source->exclusive || !g_error_matches(cause, FNTOP_ERROR, ERROR_BUSY)) {
		g_propagate_error(error, g_steal_pointer(&cause));
		return false;
	}
	planner->eviction->evict(planner->eviction->data, old);
	return add(planner, kind, open(&planner->request, error), keys);
}

static bool open_bpf(struct planner *planner, char *name, bool is_pair, bool last_resort,
		     GError **error)
{
	struct source_request request = planner->request;
	g_autoptr(spec_t) own = spec_for(request.spec, name);
	g_autofree char *key = job_watch_key(request.spec, name, true);
	char *names[] = { name, NULL };

	request.spec = own;
	request.careful = find_old(planner, JOB_BPF_WATCH, key);
	request.functions = is_pair ? NULL : names;
	request.pairs = is_pair ? names : NULL;
	return add(planner, JOB_BPF_WATCH, source_open_bpf_watch(&request, last_resort, error),
		   (char *[]){ key, NULL });
}

static bool plan_watch(struct planner *planner, char *name, bool is_pair, GError **error)
{
	const struct spec *spec = planner->request.spec;
	g_autofree char *key = job_watch_key(spec, name, true);
	struct job *old = find_old(planner, JOB_BPF_WATCH, key);
	g_autoptr(GError) cause = NULL;

	if (old && !old->outgrown) {
		g_ptr_array_add(planner->jobs, old);
		return true;
	}
	if (spec->engine != ENGINE_FTRACE &&
	    (!planner->crowded || is_pair || pattern_is_user(name)) &&
	    !find_old(planner, JOB_FTRACE_WATCHES, key)) {
		if (open_bpf(planner, name, is_pair, spec->engine == ENGINE_BPF, &cause))
			return true;
		if (spec->engine == ENGINE_BPF || !source_gives_way(cause)) {
			g_propagate_error(error, g_steal_pointer(&cause));
			return false;
		}
	}
	list_append(is_pair ? &planner->pairs : &planner->functions, name);
	return true;
}

static bool plan_last_resort(struct planner *planner, const GError *refusal, GError **error)
{
	g_autoptr(GError) cause = NULL;

	for (char **name = planner->functions; !cause && name && *name; name++)
		open_bpf(planner, *name, false, true, &cause);
	for (char **name = planner->pairs; !cause && name && *name; name++)
		open_bpf(planner, *name, true, true, &cause);
	if (!cause)
		return true;
	/* Where both engines give the same reason, it is said once. */
	if (!source_gives_way(cause) ||
	    g_str_has_suffix(cause->message, strrchr(refusal->message, ':') ?: refusal->message))
		return fail(error, cause->code, "%s", cause->message);
	return fail(error, ERROR_FAILED, _("%s. Nor can ftrace serve: %s"), cause->message,
		    refusal->message);
}

static unsigned int count_new_functions(const struct planner *planner)
{
	g_auto(GStrv) keys = keys_of(planner->request.spec, planner->request.spec->functions, NULL);
	unsigned int count = 0;

	for (char **key = keys; key && *key; key++)
		count += !find_old(planner, JOB_BPF_WATCH, *key) &&
			 !find_old(planner, JOB_FTRACE_WATCHES, *key);
	return count;
}

/* BPF's exact hooks come first, then ftrace, and last the BPF hooks that are slow or may lose calls. */
static bool plan_watches(struct planner *planner, GError **error)
{
	const struct spec *spec = planner->request.spec;
	g_autoptr(GError) cause = NULL;
	g_auto(GStrv) keys = NULL;

	planner->crowded =
		spec->engine == ENGINE_AUTO && count_new_functions(planner) > MOST_NEW_BPF_WATCHES;
	for (char **name = spec->functions; name && *name; name++)
		if (!plan_watch(planner, *name, false, error))
			return false;
	for (char **name = spec->pairs; name && *name; name++)
		if (!plan_watch(planner, *name, true, error))
			return false;
	planner->request.functions = planner->functions;
	planner->request.pairs = planner->pairs;
	keys = keys_of(spec, planner->functions, planner->pairs);
	if (!keys ||
	    plan_single(planner, JOB_FTRACE_WATCHES, keys, source_open_ftrace_watches, &cause))
		return true;
	if (spec->engine == ENGINE_AUTO && source_gives_way(cause))
		return plan_last_resort(planner, cause, error);
	g_propagate_error(error, g_steal_pointer(&cause));
	return false;
}

static bool plan_all(struct planner *planner, GError **error)
{
	const struct spec *spec = planner->request.spec;
	g_autofree char *graph_key = spec_fingerprint(spec, RESTARTS_GRAPH);
	g_auto(GStrv) keys = NULL;

	if (spec->inputs) {
		planner->request.functions = spec->functions;
		planner->request.pairs = spec->pairs;
		keys = keys_of(spec, spec->functions, spec->pairs);
		list_append(&keys, graph_key);
		return plan_single(planner, JOB_FILES, keys, source_open_files, error);
	}
	if (!plan_watches(planner, error))
		return false;
	planner->request.functions = planner->request.pairs = NULL;
	return spec->graph == GRAPH_OFF ||
	       plan_single(planner, JOB_GRAPH, (char *[]){ graph_key, NULL }, source_open_graph,
			   error);
}

GPtrArray *job_plan(const struct source_request *request, GPtrArray *old,
		    const struct eviction *eviction, GError **error)
{
	struct planner planner = { *request, old, g_ptr_array_new(), eviction };

	if (!progress_take(request->progress, 0, error) || !plan_all(&planner, error) ||
	    !progress_take(request->progress, 0, error)) {
		for (unsigned int i = 0; i < planner.jobs->len; i++)
			if (!g_ptr_array_find(old, planner.jobs->pdata[i], NULL))
				job_close(planner.jobs->pdata[i]);
		g_clear_pointer(&planner.jobs, g_ptr_array_unref);
	}
	g_strfreev(planner.functions);
	g_strfreev(planner.pairs);
	return planner.jobs;
}
