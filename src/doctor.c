/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "doctor.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "batch.h"
#include "collect/graph.h"
#include "kernel/events.h"
#include "kernel/link.h"

/* Each check returns what it found, or fails with the cause and the remedy. */

static char *check_tracefs(struct kernel *kernel, GError **error)
{
	const char *folder = kernel_tracefs(kernel, error);

	if (folder && g_str_has_prefix(folder, "/proc/"))
		return g_strdup(_("not mounted, so fntop mounts it for itself alone"));
	return g_strdup(folder);
}

static char *check_functions(struct kernel *kernel, GError **error)
{
	g_autoptr(functions_t) functions = kernel_functions(kernel, error);

	return functions ? g_strdup_printf(_("%u names"), functions->all->len) : NULL;
}

static char *check_events(struct kernel *kernel, GError **error)
{
	g_auto(GStrv) events = kernel_tracefs(kernel, error) ? events_list(kernel) : NULL;

	if (events)
		return g_strdup_printf(_("%u names"), g_strv_length(events));
	if (!*error)
		kernel_refusal(error, errno, _("read the kernel's events"));
	return NULL;
}

static char *check_addresses(struct kernel *kernel, GError **error)
{
	g_autoptr(symbols_t) symbols = kernel_symbols(kernel, error);

	if (!symbols || !symbols_need_addresses(symbols, error))
		return NULL;
	return g_strdup(_("for ftrace, kprobes, callers and stacks"));
}

static char *check_types(struct kernel *kernel, GError **error)
{
	g_autoptr(types_t) types = kernel_types(kernel, error);

	return types ? g_strdup(_("prototypes and typed values")) : NULL;
}

static char *check_bpf(struct kernel *kernel, GError **error)
{
	static const struct bpf_insn nothing[] = { { BPF_ALU64 | BPF_MOV },
						   { BPF_JMP | BPF_EXIT } };
	g_autoptr(types_t) types = kernel_types(kernel, NULL);
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", nothing,
			       G_N_ELEMENTS(nothing), NULL);

	if (fd < 0 || kernel_is_locked_down()) {
		kernel_refusal(error, fd < 0 ? errno : EPERM, _("load BPF programs"));
		return NULL;
	}
	close(fd);
	if (!types)
		return fail_null(error, ERROR_UNSUPPORTED, _("it needs BTF"));
	return g_strdup(link_find_kinds(types).fexit_multi >= 0 ?
				_("fentry, and one link for a large set") :
				_("fentry; a large set goes to ftrace"));
}

static char *check_probes(const char *kind, const char *option, const char *use, GError **error)
{
	g_autofree char *path = g_strconcat("/sys/bus/event_source/devices/", kind, NULL);

	if (access(path, F_OK) == 0)
		return g_strdup(use);
	return fail_null(error, ERROR_UNSUPPORTED, _("the kernel is built without %s"), option);
}

static char *check_kprobes(G_GNUC_UNUSED struct kernel *kernel, GError **error)
{
	return check_probes("kprobe", "CONFIG_KPROBE_EVENTS",
			    _("the last resort for clones and namesakes"), error);
}

static char *check_uprobes(G_GNUC_UNUSED struct kernel *kernel, GError **error)
{
	return check_probes("uprobe", "CONFIG_UPROBE_EVENTS", _("user-space functions"), error);
}

static char *check_clock(G_GNUC_UNUSED struct kernel *kernel, GError **error)
{
	g_autofree char *name = NULL;

	if (!g_file_get_contents("/sys/devices/system/clocksource/clocksource0/current_clocksource",
				 &name, NULL, error))
		return NULL;
	if (list_has((char *[]){ "hpet", "acpi_pm", "jiffies", "refined-jiffies", NULL },
		     g_strchomp(name)))
		return fail_null(
			error, ERROR_UNSUPPORTED,
			_("%s is slow or coarse, which raises the cost and the floor; prefer tsc"),
			name);
	return g_steal_pointer(&name);
}

/* Tracing needs the functions, and all that one of the engines needs. */
enum { NEEDED_BY_BPF = 1, NEEDED_BY_FTRACE = 2, NEEDED_BY_BOTH = 3 };

static const struct check {
	const char *name;
	char *(*run)(struct kernel *kernel, GError **error);
	unsigned int needed_by;
} checks[] = {
	{ "tracefs", check_tracefs, NEEDED_BY_FTRACE },
	{ "functions", check_functions, NEEDED_BY_BOTH },
	{ "tracepoints", check_events },
	{ "addresses", check_addresses, NEEDED_BY_FTRACE },
	{ "BTF", check_types, NEEDED_BY_BPF },
	{ "BPF", check_bpf, NEEDED_BY_BPF },
	{ "kprobes", check_kprobes },
	{ "uprobes", check_uprobes },
	{ "clock", check_clock },
};

bool doctor_run(GError **error)
{
	g_autoptr(kernel_t) kernel = kernel_new();
	g_autoptr(GString) out = g_string_new(NULL);
	g_autofree char *engines = NULL;
	unsigned int broken = 0;
	struct utsname system;

	libbpf_set_print(NULL);
	uname(&system);
	g_string_printf(out, "%s %s\n\n", system.sysname, system.release);
	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
		g_autoptr(GError) cause = NULL;
		g_autofree char *found = checks[i].run(kernel, &cause);

		g_string_append_printf(out, "%-12s %s: %s\n", checks[i].name,
				       found ? _("yes") : _("NO"), found ?: cause->message);
		broken |= found ? 0 : checks[i].needed_by;
	}
	if (broken != NEEDED_BY_BOTH) {
		engines = graph_describe_engines(kernel);
		g_string_append_printf(out, "\n%s\n", g_strchomp(engines));
	}
	return batch_print(out, error) &&
	       (broken != NEEDED_BY_BOTH ||
		fail(error, ERROR_FAILED, _("neither BPF nor ftrace can work here")));
}
