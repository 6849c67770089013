/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/watch_plan.h"

#include <bpf/libbpf.h>

#include "collect/watch_keys.h"
#include "kernel/user.h"
#include "model/pattern.h"

/* Each costs the kernel four grace periods to attach and detach, which add up to seconds. */
#define MOST_TRAMPOLINES 8
/* Each is verified and linked by itself, and reading values makes one for each kind of prototype. */
#define MOST_GROUPS 32
/* One refused function fails the link, and among more that is likely and shows only after seconds. */
#define MOST_FUNCTIONS 1024
#define USUAL_PARTS 400
#define ROW_MEMORY (16 << 20)
#define CACHE_LINE 64

const char *mechanism_name(enum mechanism mechanism)
{
	static const char *const names[] = { "fentry", "fentry.multi", "kprobe.session", "kprobe",
					     "uprobe", "tracepoint",   "tracepoint" };

	return names[mechanism];
}

static void key_clear(void *data)
{
	g_free(((struct key *)data)->name);
}

static void member_free(void *data)
{
	struct member *member = data;

	g_free(member->label);
	g_free(member->name);
	g_free(member->module);
	prototype_free(member->prototype);
	g_array_unref(member->keys);
	g_free(member);
}

struct member *plan_add_member(struct plan *plan, const char *name, const char *module,
			       enum mechanism mechanism)
{
	struct member *member = g_new0(struct member, 1);

	member->label = function_label(name, module);
	member->name = g_strdup(name);
	member->module = g_strdup(module);
	member->mechanism = mechanism;
	member->keys = g_array_new(false, false, sizeof(struct key));
	g_array_set_clear_func(member->keys, key_clear);
	g_ptr_array_add(plan->members, member);
	return member;
}

void plan_skip(struct plan *plan, const char *label, const char *reason)
{
	g_autofree char *line = g_strconcat(label, ": ", reason, NULL);

	list_add(&plan->skipped, line);
}

/* Whether an earlier watch counts it, where the watches are to be added up. */
static bool is_taken(const struct plan *plan, const struct function *function)
{
	for (char **name = plan->spec->functions;
	     plan->spec->disjoint && *name && strcmp(*name, plan->name) != 0; name++)
		if (pattern_matches(*name, function->name, function->module))
			return true;
	return false;
}

static enum mechanism best_probe(const struct plan *plan)
{
	return plan->links.session_is_exact ? MECHANISM_SESSION : MECHANISM_KPROBE;
}

static void add_namesake(void *plan, const struct function *function, uint64_t address)
{
	plan_add_member(plan, function->name, function->module, best_probe(plan))->address =
		address;
}

/* BTF and kprobes both find a function by its name alone, so namesakes go by address. */
static bool add_namesakes(struct plan *plan, const GPtrArray *namesakes, GError **error)
{
	g_autoptr(symbols_t) symbols = namesakes->len ? kernel_symbols(plan->kernel, error) : NULL;

	if (!symbols || !symbols_need_addresses(symbols, error))
		return !namesakes->len;
	functions_find_addresses(symbols, namesakes, add_namesake, plan);
	return true;
}

/* A function that shares its name joins `namesakes` instead. */
static bool add_function(struct plan *plan, struct types *types, const struct function *function,
			 GPtrArray *namesakes, bool last_resort, GError **error)
{
	const char *name = function->name, *module = function->module;
	const char *denial = function_denial(name);
	uint32_t id = link_trampoline_id(types, function);
	bool has_exact_probe = plan->links.session_is_exact;
	struct member *member;

	/* A pool of return probes loses more than a trampoline ever would. */
	if (plan->careful && (has_exact_probe || !last_resort))
		id = 0;
	if (!last_resort && (denial || (!id && !has_exact_probe)))
		return fail(error, ERROR_UNSUPPORTED, _("BPF has no exact hook for %s"), name);
	if (denial) {
		plan_skip(plan, name, denial);
		return true;
	}
	if (function->ambiguous) {
		g_ptr_array_add(namesakes, (void *)function);
		return true;
	}
	member = plan_add_member(plan, name, module, id ? MECHANISM_FENTRY : best_probe(plan));
	member->address = id;
	member->prototype = types_prototype(types, name, module);
	return true;
}

/* Beyond a few, trampolines become one multi link where they can, and probes where they must. */
static bool thin_out_trampolines(struct plan *plan, enum mechanism probe, bool last_resort,
				 GError **error)
{
	bool has_multi = plan->members->len > MOST_TRAMPOLINES && plan->links.fexit_multi >= 0;
	/* Rather than lose calls to a pool, wait for more of them. */
	unsigned int most = MOST_TRAMPOLINES * (probe == MECHANISM_KPROBE && last_resort ? 8 : 1);
	unsigned int singles = 0;

	for (unsigned int i = 0; i < plan->members->len; i++) {
		struct member *member = plan->members->pdata[i];

		if (member->mechanism == MECHANISM_FENTRY && has_multi && !member->module)
			member->mechanism = MECHANISM_MULTI;
		singles += member->mechanism == MECHANISM_FENTRY;
	}
	if (singles > most && probe == MECHANISM_KPROBE && !last_resort)
		return fail(error, ERROR_UNSUPPORTED, _("too many functions for fentry"));
	for (unsigned int i = 0; singles > most && i < plan->members->len; i++) {
		struct member *member = plan->members->pdata[i];

		if (member->mechanism == MECHANISM_FENTRY) {
			member->mechanism = probe;
			member->address = 0;
		}
	}
	return true;
}

static bool add_functions(struct plan *plan, struct types *types, bool last_resort, GError **error)
{
	g_autoptr(functions_t) functions = kernel_functions(plan->kernel, error);
	g_autoptr(GPtrArray) matches =
		functions ? functions_match(functions, plan->name, error) : NULL;
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	bool wants_pieces = !pattern_is_glob(plan->name) || function_is_piece(plan->name);
	g_autoptr(GPtrArray) namesakes = g_ptr_array_new();

	if (matches && matches->len > MOST_FUNCTIONS && !last_resort)
		return fail(error, ERROR_UNSUPPORTED, _("too many functions for fentry"));
	for (unsigned int i = 0; matches && i < matches->len; i++) {
		const struct function *function = matches->pdata[i];

		if ((function_is_piece(function->name) && !wants_pieces) ||
		    is_taken(plan, function) ||
		    !g_hash_table_add(seen, function_label(function->name, function->module)))
			continue;
		if (!add_function(plan, types, function, namesakes, last_resort, error))
			return false;
	}
	return matches && add_namesakes(plan, namesakes, error) &&
	       thin_out_trampolines(plan, best_probe(plan), last_resort, error);
}

static bool add_user_functions(struct plan *plan, const struct launch *launch, GError **error)
{
	const struct spec *spec = plan->spec;
	g_autoptr(user_match_t) match = NULL;

	if (!spec->all && !tasks_are_listed(spec) && !spec->comm && !spec->cgroup &&
	    !spec->cpus->len)
		return fail(
			error, ERROR_USAGE,
			_("a probe on %s slows every process that runs it; name a target, or add -a"),
			plan->name);
	match = user_find(plan->name, user_process(spec, launch), spec->unsafe, error);
	if (!match)
		return false;
	plan->path = g_steal_pointer(&match->path);
	plan->skipped = g_steal_pointer(&match->skipped);
	for (unsigned int i = 0; i < match->functions->len; i++) {
		const struct user_function *function =
			&g_array_index(match->functions, struct user_function, i);

		plan_add_member(plan, function->name, NULL, MECHANISM_UPROBE)->address =
			function->offset;
	}
	return true;
}

static bool shares_code(const struct member *a, const struct member *b)
{
	return a->mechanism != MECHANISM_FENTRY && a->mechanism == b->mechanism &&
	       !a->address == !b->address && memcmp(&a->site, &b->site, sizeof(a->site)) == 0;
}

/* Returns the number of groups. */
static unsigned int group_members(struct plan *plan)
{
	g_autoptr(GPtrArray) firsts = g_ptr_array_new();

	for (unsigned int i = 0; i < plan->members->len; i++) {
		struct member *member = plan->members->pdata[i];

		while (member->group < firsts->len &&
		       !shares_code(firsts->pdata[member->group], member))
			member->group++;
		if (member->group == firsts->len)
			g_ptr_array_add(firsts, member);
	}
	return firsts->len;
}

size_t plan_row_size(const struct plan *plan)
{
	size_t size = sizeof(struct row) + plan->config.linear_rows * sizeof(uint64_t);

	return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static void configure(struct plan *plan)
{
	const struct spec *spec = plan->spec;
	struct watch_config *config = &plan->config;
	struct layout layout = spec_layout(spec);
	unsigned int cpus = MAX(libbpf_num_possible_cpus(), 1);

	config->linear_range = layout.range;
	config->linear_min = layout.min;
	config->linear_max = layout.max;
	config->linear_rows = layout.range ? layout_linear_rows(&layout) : 0;
	config->parts = !plan->by ? 1 :
			!strcmp(plan->by, "function") ?
				    MIN(plan->members->len + cpus + 1, WATCH_PARTS) :
				    USUAL_PARTS + 1;
	config->lanes = CLAMP(ROW_MEMORY / (config->parts * plan_row_size(plan)), 1, cpus);
	config->lanes_wrap = config->lanes < cpus;
	/* Nothing keeps a uprobe's program from being preempted by itself. */
	config->shared = config->lanes_wrap || plan->members->len > 1 || plan->path;
	config->keeps = spec_keeps_calls(spec);
	config->keeps_failed = spec->errors;
	config->keep_from = spec->slow.ns;
	if (spec->errors && !spec->keep && !spec->slow.ns && !(spec->slow.percentile > 0))
		config->keep_from = UINT64_MAX;
	config->waits = spec->off_cpu;
	if (plan->by || spec->where || config->keeps)
		config->pid_level = tasks_namespace_level();
}

/*
 * Cheap hooks serve until the kernel is seen to skip one, and by then calls are lost. So they are
 * not tried for a command or a threaded process, whose few calls all matter, nor for a function
 * that blocks, which is called just as tasks change places and whose cost dwarfs any hook's.
 */
static bool needs_care(const struct plan *plan, const struct source_request *request)
{
	static const char *const blocking[] = { "*schedule*", "*sleep*", "*wait*",
						"*futex*",    "*yield*", NULL };
	const struct spec *spec = plan->spec;
	g_autoptr(GArray) tids = NULL;

	if (spec->hooks != HOOKS_AUTO || request->careful)
		return spec->hooks != HOOKS_CHEAP;
	if (!kernel_preempts())
		return false;
	if (spec_targets_command(spec) || patterns_match_label((GStrv)blocking, plan->name))
		return true;
	tids = tasks_are_listed(spec) ? tasks_list(spec, &request->launch, NULL) : NULL;
	return tids && tids->len > 1;
}

bool plan_may_be_skipped(const struct plan *plan)
{
	if (plan->careful || plan->spec->hooks == HOOKS_CHEAP)
		return false;
	for (unsigned int i = 0; i < plan->members->len; i++) {
		enum mechanism mechanism = ((struct member *)plan->members->pdata[i])->mechanism;

		if (mechanism <= MECHANISM_MULTI ||
		    (mechanism == MECHANISM_EVENTS && plan_events_may_be_skipped(plan)))
			return true;
	}
	return false;
}

struct plan *plan_new(const struct source_request *request, bool last_resort, GError **error)
{
	g_autoptr(types_t) types = kernel_types(request->kernel, error);
	g_autoptr(plan_t) plan = g_new0(struct plan, 1);
	bool found;

	plan->kernel = request->kernel;
	plan->spec = spec_copy(request->spec);
	plan->name = g_strdup(request->pairs ? request->pairs[0] : request->functions[0]);
	plan->by = plan->spec->by;
	plan->members = g_ptr_array_new_with_free_func(member_free);
	if (!types)
		return NULL;
	plan->links = link_find_kinds(types);
	plan->careful = needs_care(plan, request);
	if (request->pairs)
		found = plan_add_pair(plan, error);
	else if (pattern_is_user(plan->name))
		found = add_user_functions(plan, &request->launch, error);
	else
		found = add_functions(plan, types, last_resort, error);
	if (!found || !keys_resolve(plan, error))
		return NULL;
	if (!plan->members->len && plan->skipped)
		return fail_null(error, ERROR_UNSUPPORTED, _("BPF cannot hook %s"),
				 plan->skipped[0]);
	if (plan->pair)
		plan_choose_event_hooks(plan);
	if (group_members(plan) > MOST_GROUPS && !last_resort)
		return fail_null(error, ERROR_UNSUPPORTED, _("too many functions for fentry"));
	configure(plan);
	return g_steal_pointer(&plan);
}

void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	spec_free(plan->spec);
	g_free(plan->name);
	g_ptr_array_unref(plan->members);
	g_strfreev(plan->skipped);
	g_free(plan->path);
	pair_free(plan->pair);
	event_free(plan->events[0]);
	event_free(plan->events[1]);
	g_free(plan);
}
