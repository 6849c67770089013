/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/survey.h"

#include <poll.h>

#include "kernel/events.h"
#include "kernel/user.h"
#include "model/pair.h"
#include "model/pattern.h"

#define COUNTING_US G_TIME_SPAN_SECOND
#define COUNTING_POLL_MS 50

static void add(struct catalog *catalog, enum entry_kind kind, const char *name, const char *module,
		const char *detail)
{
	struct entry entry = {
		.name = g_string_chunk_insert(catalog->strings, name),
		.module = module ? g_string_chunk_insert_const(catalog->strings, module) : NULL,
		.detail = detail ? g_string_chunk_insert_const(catalog->strings, detail) : NULL,
		.kind = kind,
	};

	g_array_append_val(catalog->entries, entry);
}

static void add_functions(struct catalog *catalog, const struct functions *functions,
			  struct types *types)
{
	g_autoptr(GHashTable) twins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (unsigned int i = 0; i < functions->all->len; i++) {
		const struct function *function =
			&g_array_index(functions->all, struct function, i);
		const char *name = function->name, *module = function->module;
		g_autofree char *detail = types ? types_declaration(types, name, module) : NULL;

		if (function->ambiguous && !g_hash_table_add(twins, function_label(name, module)))
			continue;
		add(catalog,
		    g_str_has_prefix(name, SYSCALL_PREFIX) ? ENTRY_SYSCALL : ENTRY_FUNCTION, name,
		    module, detail);
	}
}

static void add_user_functions(struct catalog *catalog, pid_t pid)
{
	g_auto(GStrv) names = user_list(pid);

	for (char **name = names; name && *name; name++)
		add(catalog, ENTRY_USER, *name, NULL, NULL);
}

struct catalog *survey_names(struct kernel *kernel, pid_t process, GError **error)
{
	g_autoptr(functions_t) functions = kernel_functions(kernel, error);
	g_autoptr(types_t) types = kernel_types(kernel, NULL);
	g_auto(GStrv) events = events_list(kernel);
	struct catalog *catalog;

	if (!functions)
		return NULL;
	catalog = catalog_new();
	for (const struct preset *preset = presets; preset->name; preset++)
		add(catalog, ENTRY_PRESET, preset->name, NULL, _(preset->help));
	add_functions(catalog, functions, types);
	for (char **event = events; event && *event; event++)
		add(catalog, ENTRY_TRACEPOINT, *event, NULL, NULL);
	add_user_functions(catalog, process);
	return catalog;
}

static struct snapshot *count(struct source *source, const struct spec *spec)
{
	int64_t end = g_get_monotonic_time() + COUNTING_US;
	struct snapshot *snapshot = snapshot_new(spec);

	while (g_get_monotonic_time() < end) {
		poll(&(struct pollfd){ source->fd, POLLIN }, 1, COUNTING_POLL_MS);
		source->ops->drain(source);
	}
	source->ops->stop(source);
	source->ops->report(source, snapshot);
	g_clear_error(&source->failure);
	source->ops->close(source);
	return snapshot;
}

GHashTable *survey_activity(struct kernel *kernel, const struct spec *spec,
			    const struct launch *launch, GError **error)
{
	g_autoptr(spec_t) plain = spec_copy(spec);
	struct source_request request = { kernel, plain, plain->functions, .launch = *launch };
	g_autoptr(snapshot_t) snapshot = NULL;
	struct source *source;
	GHashTable *rates;

	for (const struct setting *setting = settings; setting->name; setting++)
		if (setting->group != GROUP_TARGET && setting->group != GROUP_WATCH &&
		    strcmp(setting->name, "command") != 0)
			spec_unset(plain, setting);
	source = source_open_ftrace_watches(&request, error);
	if (!source)
		return NULL;
	snapshot = count(source, plain);
	rates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (unsigned int i = 0; i < snapshot->watches->len; i++) {
		const struct watch *watch = snapshot->watches->pdata[i];
		uint64_t elapsed = MAX(watch->elapsed, 1);

		g_hash_table_insert(
			rates, g_strdup(watch->name),
			GSIZE_TO_POINTER((watch->total.count * NS_PER_S + elapsed - 1) / elapsed));
	}
	return rates;
}
