/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/functions.h"

#include <errno.h>
#include <string.h>

#include "kernel/control.h"
#include "kernel/kernel.h"
#include "model/pattern.h"
#include "model/text.h"

#define LIST "available_filter_functions"

static void add(struct functions *functions, struct function function)
{
	function.name = g_string_chunk_insert(functions->strings, function.name);
	if (function.module)
		function.module = g_string_chunk_insert_const(functions->strings, function.module);
	g_array_append_val(functions->all, function);
}

static bool read_traceable(struct functions *functions, const char *tracefs, GError **error)
{
	bool has_hooks = control_exists(tracefs, LIST "_addrs");
	g_autofree char *path = g_build_filename(tracefs, has_hooks ? LIST "_addrs" : LIST, NULL);
	g_autofree char *text = NULL;
	g_autoptr(GError) cause = NULL;
	uint32_t number = 0;

	if (!g_file_get_contents(path, &text, NULL, &cause)) {
		if (cause->code == G_FILE_ERROR_ACCES || cause->code == G_FILE_ERROR_PERM ||
		    kernel_is_locked_down())
			return kernel_refusal(error, EPERM, _("list the kernel's functions"));
		if (cause->code != G_FILE_ERROR_NOENT)
			return fail(error, ERROR_UNSUPPORTED, _("cannot %s: %s"),
				    _("list the kernel's functions"), cause->message);
		return fail(
			error, ERROR_UNSUPPORTED,
			_("this kernel cannot trace functions; it must be built with CONFIG_DYNAMIC_FTRACE"));
	}
	for (char *rest = text; rest && *rest;) {
		char *name = strsep(&rest, "\n");
		uint64_t hook = has_hooks ? strtoull(strsep(&name, " "), NULL, 16) : 0;
		const char *module = name ? label_split(name) : NULL;

		number++;
		/* A weak function that was replaced keeps its line, under this name. */
		if (name && !g_str_has_prefix(name, "__ftrace_invalid_address__"))
			add(functions, (struct function){ name, module, hook, number });
	}
	return true;
}

static bool read_symbols(struct functions *functions, GError **error)
{
	g_autoptr(symbols_t) symbols = symbols_load(error);

	for (unsigned int i = 0; symbols && i < symbols->all->len; i++) {
		const struct symbol *symbol = &g_array_index(symbols->all, struct symbol, i);

		add(functions, (struct function){ symbol->name, symbol->module });
	}
	return symbols;
}

static unsigned int stem_hash(const void *item)
{
	unsigned int hash = 0;

	for (const char *at = ((const struct function *)item)->name; *at && *at != '.'; at++)
		hash = hash * 33 + *at;
	return hash;
}

static gboolean stem_equal(const void *left, const void *right)
{
	const char *a = ((const struct function *)left)->name,
		   *b = ((const struct function *)right)->name;
	size_t length = strcspn(a, ".");

	return strncmp(a, b, length) == 0 && (!b[length] || b[length] == '.');
}

/* From the end, so that each family is linked in the kernel's order. */
static void link_families(struct functions *functions)
{
	for (unsigned int i = functions->all->len; i--;) {
		struct function *function = &g_array_index(functions->all, struct function, i);

		function->relative = g_hash_table_lookup(functions->families, function);
		g_hash_table_add(functions->families, function);
		for (struct function *other = function->relative; other && !function->ambiguous;
		     other = other->relative)
			if (g_str_equal(other->name, function->name))
				other->ambiguous = function->ambiguous = true;
	}
}

struct functions *functions_load(const char *tracefs, GError **error)
{
	g_autoptr(functions_t) functions = g_atomic_rc_box_new0(struct functions);

	functions->all = g_array_new(false, false, sizeof(struct function));
	functions->families = g_hash_table_new(stem_hash, stem_equal);
	functions->strings = g_string_chunk_new(1 << 16);
	if (!(tracefs ? read_traceable(functions, tracefs, error) : read_symbols(functions, error)))
		return NULL;
	link_families(functions);
	return g_steal_pointer(&functions);
}

struct functions *functions_ref(struct functions *functions)
{
	return g_atomic_rc_box_acquire(functions);
}

static void functions_clear(void *data)
{
	struct functions *functions = data;

	g_hash_table_unref(functions->families);
	g_array_unref(functions->all);
	g_string_chunk_free(functions->strings);
}

void functions_unref(struct functions *functions)
{
	if (functions)
		g_atomic_rc_box_release_full(functions, functions_clear);
}

struct symbols *functions_symbols(const struct functions *functions)
{
	const struct function *all = (const struct function *)functions->all->data;
	struct symbols *symbols = functions->all->len && all->hook ? symbols_new() : NULL;

	for (unsigned int i = 0; symbols && i < functions->all->len; i++)
		symbols_add(symbols, (struct symbol){ all[i].hook, all[i].name, all[i].module });
	return symbols ? symbols_sort(symbols) : NULL;
}

static void explain_absence(const struct functions *functions, const char *pattern, GError **error)
{
	g_autofree char *name = g_strndup(pattern, strcspn(pattern, ":"));
	struct nearest *nearest = nearest_new(name);
	g_autoptr(symbols_t) symbols = pattern_is_glob(pattern) ? NULL : symbols_load(NULL);
	const char *cause = _("It may be inlined, or in a module that is not loaded.");
	g_autofree char *hint = NULL;

	for (unsigned int i = 0; i < functions->all->len; i++)
		nearest_offer(nearest, g_array_index(functions->all, struct function, i).name);
	hint = nearest_finish(nearest);
	for (unsigned int i = 0; symbols && i < symbols->all->len; i++) {
		const struct symbol *symbol = &g_array_index(symbols->all, struct symbol, i);
		const struct symbol *first;
		g_autoptr(GPtrArray) aliases = NULL;

		if (!pattern_matches(pattern, symbol->name, symbol->module))
			continue;
		/* Code with several names, such as a system call without arguments, goes by the first. */
		first = symbols_find(symbols, symbol->address);
		aliases = first ? functions_match(functions, first->name, NULL) : NULL;
		if (aliases) {
			error_set(error, ERROR_FAILED,
				  _("the kernel traces '%s' under another of its names: %s"),
				  pattern, first->name);
			return;
		}
		cause = _(
			"The kernel has it, but built it without a hook (notrace); watch its caller.");
	}
	error_set(error, ERROR_FAILED, _("no traceable function matches '%s'. %s%s"), pattern,
		  cause, hint);
}

GPtrArray *functions_match(const struct functions *functions, const char *pattern, GError **error)
{
	g_autoptr(GPtrArray) matches = g_ptr_array_new();
	size_t literal = strcspn(pattern, "*?[\\:");
	struct function *relative =
		pattern[literal] ?
			NULL :
			g_hash_table_lookup(functions->families, &(struct function){ pattern });

	for (; relative; relative = relative->relative)
		if (pattern_matches(pattern, relative->name, relative->module))
			g_ptr_array_add(matches, relative);
	for (unsigned int i = 0; pattern[literal] && i < functions->all->len; i++) {
		struct function *function = &g_array_index(functions->all, struct function, i);

		if ((!literal || *pattern == *function->name) &&
		    strncmp(pattern, function->name, literal) == 0 &&
		    pattern_matches(pattern, function->name, function->module))
			g_ptr_array_add(matches, function);
	}
	if (matches->len)
		return g_steal_pointer(&matches);
	if (error)
		explain_absence(functions, pattern, error);
	return NULL;
}

void functions_find_addresses(const struct symbols *symbols, const GPtrArray *functions,
			      void (*found)(void *data, const struct function *function,
					    uint64_t address),
			      void *data)
{
	g_autoptr(GHashTable) by_label =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned int i = 0; i < functions->len; i++) {
		const struct function *function = functions->pdata[i];

		g_hash_table_add(names, (void *)function->name);
		g_hash_table_insert(by_label, function_label(function->name, function->module),
				    (void *)function);
	}
	for (unsigned int i = 0; functions->len && i < symbols->all->len; i++) {
		const struct symbol *symbol = &g_array_index(symbols->all, struct symbol, i);
		g_autofree char *label = NULL;

		if (!g_hash_table_contains(names, symbol->name))
			continue;
		label = function_label(symbol->name, symbol->module);
		if (g_hash_table_contains(by_label, label))
			found(data, g_hash_table_lookup(by_label, label), symbol->address);
	}
}

static const struct denial {
	const char *reason;
	const char *const *globs;
} denials[] = {
	{ N_("BPF hooks call it themselves"),
	  (const char *const[]){ "__bpf_prog_*", "__bpf_tramp_*", "bpf_get_*", "bpf_ktime_*",
				 "bpf_probe_read*", "bpf_ringbuf_*", "*htab_*", "*migrate_disable",
				 "*migrate_enable", "preempt_count_*", "*rcu_read_lock*",
				 "*rcu_read_unlock*", "copy_from_kernel_nofault*", NULL } },
	{ N_("a BPF hook on a spin lock can deadlock the machine"),
	  (const char *const[]){ "*_raw_spin_*", "*queued_spin_*", "*res_spin_*", "pv_wait*",
				 "kvm_wait", NULL } },
	{ N_("it runs where RCU is not watching, which BPF hooks rely on"),
	  (const char *const[]){ "ct_*_enter*", "ct_*_exit*", "rcu_irq_e*", "rcu_nmi_*",
				 "rcu_is_watching", "arch_cpu_idle", "default_idle*", NULL } },
	{ N_("it never returns"),
	  (const char *const[]){ "do_exit", "do_group_exit", "do_task_dead", "make_task_dead",
				 "__*_sys_exit", "__*_sys_exit_group", "kthread_exit",
				 "*_and_kthread_exit", "kthread_complete_and_exit",
				 "cpu_startup_entry", "panic", NULL } },
};

const char *function_denial(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(denials); i++)
		for (const char *const *glob = denials[i].globs; *glob; glob++)
			if (pattern_matches(*glob, name, NULL))
				return _(denials[i].reason);
	return NULL;
}
