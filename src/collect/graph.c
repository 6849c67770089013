/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/graph.h"

#include "collect/bpf_graph.h"
#include "collect/ftrace.h"
#include "collect/ftrace_hooks.h"
#include "collect/hookset.h"
#include "collect/light.h"
#include "kernel/control.h"

/* What the choice rests on. */
struct prospects {
	bool has_bpf, has_multi;
	bool suits_bpf; /* -T names a set that BPF can hook whole, quickly and without loss */
	bool needs_care; /* it would, were its hooks never skipped */
	const char *missing_value; /* that the spec wants and the kernel's graph tracer lacks */
};

/* BTF takes a while to read, so it is asked only where it can change the choice. */
static bool find_prospects(const struct source_request *request, struct prospects *prospects,
			   GError **error)
{
	const char *tracefs = kernel_tracefs(request->kernel, NULL);
	const struct spec *spec = request->spec;
	g_autoptr(selection_t) selection = NULL;
	g_autoptr(types_t) types = NULL;
	struct link_kinds kinds;

	prospects->missing_value = tracefs ? ftrace_missing_value(tracefs, spec) : NULL;
	if (spec->engine == ENGINE_FTRACE ||
	    !(spec->only || spec->light || spec->engine == ENGINE_BPF || prospects->missing_value))
		return true;
	types = kernel_types(request->kernel, spec->engine == ENGINE_BPF ? error : NULL);
	if (!types)
		return spec->engine != ENGINE_BPF;
	kinds = link_find_kinds(types);
	prospects->has_bpf = true;
	prospects->has_multi = link_has_session(&kinds);
	if (!spec->only)
		return true;
	selection = selection_of_graph(request->kernel, spec, error);
	prospects->suits_bpf = selection && hookset_suits(&kinds, types, selection->hooked);
	prospects->needs_care = prospects->suits_bpf && bpf_graph_needs_care(request);
	if (prospects->needs_care)
		prospects->suits_bpf =
			prospects->missing_value && kinds.kprobe_session >= 0 && !request->careful;
	return selection != NULL;
}

static struct source *open_light(const struct source_request *request,
				 const struct prospects *prospects, GError **error)
{
	const char *reason = _("--light, on a kernel without a multi link");

	if (!request->spec->roots)
		return fail_null(error, ERROR_USAGE,
				 _("--light needs a root function; name one with -G"));
	if (prospects->has_multi) {
		g_autoptr(GError) refusal = NULL;
		struct source *source = light_open(
			request, true, _("--light, with one link for the set"), &refusal);

		if (source || !source_gives_way(refusal) || request->spec->engine == ENGINE_BPF) {
			if (refusal)
				g_propagate_error(error, g_steal_pointer(&refusal));
			return source;
		}
		reason = _("--light, where BPF cannot be used");
	}
	return light_open(
		request, false,
		request->spec->engine == ENGINE_FTRACE ? _("chosen with --engine") : reason, error);
}

static struct source *open_chosen_bpf(const struct source_request *request,
				      const struct prospects *prospects, GError **error)
{
	const struct spec *spec = request->spec;

	if (spec->only)
		return bpf_graph_open(request, false, _("chosen with --engine"), error);
	if (spec->roots && prospects->missing_value)
		return ftrace_open_graph(
			request, _("ftrace finds the functions, and BPF their values"), error);
	if (spec->roots && prospects->has_multi)
		return open_light(request, prospects, error);
	return fail_null(error, ERROR_USAGE,
			 _("the BPF engine needs a set of functions; name them with -T"));
}

static struct source *open_best(const struct source_request *request,
				const struct prospects *prospects, GError **error)
{
	const char *reason = request->spec->only ?
				     _("BPF cannot hook all of this set as well here") :
				     _("the set of functions is not bounded by -T");
	g_autoptr(GError) refusal = NULL;
	struct source *source;

	if (prospects->suits_bpf) {
		source = bpf_graph_open(request, false,
					_("-T bounds the set, and these hooks cost least"),
					&refusal);
		if (source)
			return source;
		reason = refusal->message;
	}
	if (!progress_take(request->progress, 0, error))
		return NULL;
	if (request->careful)
		reason = _("the kernel skipped BPF hooks, so the totals have started again");
	else if (prospects->needs_care)
		reason = _(
			"preemption would make the kernel skip BPF hooks; --hooks cheap accepts that");
	else if (prospects->missing_value)
		reason = _("ftrace finds the functions, and BPF their values");
	source = ftrace_open_graph(request, reason, error);
	if (source || !error || !source_gives_way(*error) || !request->spec->only ||
	    !prospects->has_bpf || refusal)
		return source;
	source = bpf_graph_open(request, false, (*error)->message, NULL);
	if (source)
		g_clear_error(error);
	return source;
}

struct source *source_open_graph(const struct source_request *request, GError **error)
{
	const struct spec *spec = request->spec;
	struct prospects prospects = { 0 };

	if (spec->tracer == TRACER_FUNCTION && (spec->engine == ENGINE_BPF || spec->light))
		return fail_null(
			error, ERROR_USAGE,
			_("the function tracer is ftrace's own; for BPF or --light pass -t function_graph"));
	if (spec->tracer == TRACER_FUNCTION)
		return ftrace_open_graph(request, _("the function tracer is ftrace's own"), error);
	if (!find_prospects(request, &prospects, error))
		return NULL;
	if (prospects.missing_value && !prospects.has_bpf)
		return fail_null(
			error, ERROR_UNSUPPORTED,
			spec->engine == ENGINE_FTRACE ?
				_("this kernel's function_graph was built without %s; leave out --engine ftrace, and BPF will supply it") :
				_("this kernel's function_graph was built without %s, and without BTF no BPF hook can supply it"),
			prospects.missing_value);
	if (spec->light)
		return open_light(request, &prospects, error);
	if (spec->engine == ENGINE_BPF)
		return open_chosen_bpf(request, &prospects, error);
	if (spec->engine == ENGINE_FTRACE)
		return ftrace_open_graph(request, _("chosen with --engine"), error);
	return open_best(request, &prospects, error);
}

static const char *describe_sets(const struct link_kinds *kinds, bool has_bpf)
{
	if (kinds->fsession_multi >= 0 && kernel_preempts())
		return _(
			"BPF (fsession.multi) on the screens or with --hooks cheap; otherwise ftrace, as preemption makes the kernel skip BPF hooks");
	if (kinds->fsession_multi >= 0)
		return _(
			"BPF (fsession.multi), which costs least; ftrace if a function cannot be hooked so");
	if (kinds->kprobe_session >= 0)
		return _(
			"BPF (fentry) for a few functions; ftrace for more, as kprobe.session loses calls when many sleep");
	return has_bpf ?
		       _("BPF (fentry) for a few functions; ftrace for more, as there is no multi link") :
		       _("ftrace, as there is no BTF");
}

char *graph_describe_engines(struct kernel *kernel)
{
	const char *tracefs = kernel_tracefs(kernel, NULL);
	g_autofree char *tracers = tracefs ? control_read(tracefs, "available_tracers") : NULL;
	g_autoptr(types_t) types = kernel_types(kernel, NULL);
	struct link_kinds kinds =
		types ? link_find_kinds(types) : (struct link_kinds){ -1, -1, -1, -1 };
	const char *missing =
		tracefs ? ftrace_missing_value(
				  tracefs,
				  &(struct spec){ .args = true, .retval = true, .retaddr = true }) :
			  "args";

	return g_strdup_printf(
		_("whole graph: %s\nset of -T: %s\n--light: %s\nargs, retval, retaddr: %s\n"),
		tracers && strstr(tracers, "function_graph") ?
			_("ftrace, which alone can hook every function") :
			_("none, as function_graph cannot be reached"),
		describe_sets(&kinds, types),
		kinds.fsession_multi >= 0 ?
			_("BPF (fsession.multi)") :
		kinds.kprobe_session >= 0 ?
			_("BPF (kprobe.session)") :
			_("ftrace with a narrowed filter, as there is no multi link"),
		!missing ? _("function_graph's own") :
		types	 ? _("BPF hooks, as function_graph was built without some of them") :
			_("not all, as function_graph was built without some and there is no BTF"));
}
