/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/selection.h"

#include "model/pattern.h"

static struct selection *selection_new(struct kernel *kernel, GError **error)
{
	struct functions *functions = kernel_functions(kernel, error);
	struct selection *selection;

	if (!functions)
		return NULL;
	selection = g_new0(struct selection, 1);
	selection->functions = functions;
	selection->never = g_ptr_array_new();
	selection->pruned = g_ptr_array_new();
	selection->roots = g_ptr_array_new();
	selection->members = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	return selection;
}

void selection_free(struct selection *selection)
{
	functions_unref(selection->functions);
	g_clear_pointer(&selection->hooked, g_ptr_array_unref);
	g_ptr_array_unref(selection->never);
	g_ptr_array_unref(selection->pruned);
	g_ptr_array_unref(selection->roots);
	g_ptr_array_unref(selection->members);
	g_free(selection);
}

/* Adds what the patterns match, unless it is in `taken`, to that and to `into`. */
static bool add_matches(const struct selection *selection, GStrv patterns, GHashTable *taken,
			GPtrArray *into, GError **error)
{
	for (char **pattern = patterns; pattern && *pattern; pattern++) {
		g_autoptr(GPtrArray) found = functions_match(selection->functions, *pattern, error);

		if (!found)
			return false;
		for (unsigned int i = 0; i < found->len; i++)
			if (g_hash_table_add(taken, found->pdata[i]))
				g_ptr_array_add(into, found->pdata[i]);
	}
	return true;
}

struct selection *selection_of_graph(struct kernel *kernel, const struct spec *spec, GError **error)
{
	g_autoptr(selection_t) selection = selection_new(kernel, error);
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) hooked = NULL;

	if (!selection || !add_matches(selection, spec->never, taken, selection->never, error) ||
	    !add_matches(selection, spec->roots, taken, selection->roots, error))
		return NULL;
	hooked = g_ptr_array_copy(selection->roots, NULL, NULL);
	if (!add_matches(selection, spec->only, taken, hooked, error))
		return NULL;
	if ((spec->roots && !selection->roots->len) || (spec->only && !hooked->len))
		return fail_null(error, ERROR_USAGE, _("-N leaves no function to trace"));
	if (!add_matches(selection, spec->pruned, taken, selection->pruned, error))
		return NULL;
	g_ptr_array_extend(hooked, selection->pruned, NULL, NULL);
	if (spec->only)
		selection->hooked = g_steal_pointer(&hooked);
	return g_steal_pointer(&selection);
}

static bool add_watch(struct selection *selection, const char *pattern, bool disjoint,
		      GHashTable *taken, GError **error)
{
	g_autoptr(GStrvBuilder) labels = g_strv_builder_new();
	g_autoptr(GPtrArray) found = functions_match(selection->functions, pattern, error);
	bool any = false;

	if (!found)
		return false;
	for (unsigned int i = 0; i < found->len; i++) {
		const struct function *function = found->pdata[i];
		g_autofree char *label = function_label(function->name, function->module);
		bool first;

		if (pattern_is_glob(pattern) && function_is_piece(function->name))
			continue;
		any = true;
		first = g_hash_table_add(taken, found->pdata[i]);
		if (first)
			g_ptr_array_add(selection->hooked, found->pdata[i]);
		if (first || !disjoint)
			g_strv_builder_add(labels, label);
	}
	g_ptr_array_add(selection->members, g_strv_builder_end(labels));
	return any || fail(error, ERROR_FAILED,
			   _("'%s' matches only pieces of functions; name one in full"), pattern);
}

struct selection *selection_of_watches(struct kernel *kernel, GStrv patterns, bool disjoint,
				       GError **error)
{
	g_autoptr(selection_t) selection = selection_new(kernel, error);
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);

	if (!selection)
		return NULL;
	selection->hooked = g_ptr_array_new();
	for (char **pattern = patterns; pattern && *pattern; pattern++)
		if (!add_watch(selection, *pattern, disjoint, taken, error))
			return NULL;
	return g_steal_pointer(&selection);
}

void selection_spare(struct selection *selection, GStrv patterns)
{
	for (char **pattern = patterns; *pattern; pattern++) {
		g_autoptr(GPtrArray) found = functions_match(selection->functions, *pattern, NULL);

		for (unsigned int i = 0; found && i < found->len; i++)
			if (!g_ptr_array_find(selection->never, found->pdata[i], NULL) &&
			    !g_ptr_array_find(selection->roots, found->pdata[i], NULL))
				g_ptr_array_add(selection->never, found->pdata[i]);
	}
}

GPtrArray *selection_find(const struct selection *selection, GHashTable *labels)
{
	GArray *all = selection->functions->all;
	GPtrArray *found = g_ptr_array_new();

	for (unsigned int i = 0; i < all->len; i++) {
		struct function *function = &g_array_index(all, struct function, i);
		g_autofree char *made =
			function->module ? function_label(function->name, function->module) : NULL;

		if (g_hash_table_contains(labels, made ? made : function->name))
			g_ptr_array_add(found, function);
	}
	return found;
}
