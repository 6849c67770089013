/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <malloc.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <tracefs.h>
#include <unistd.h>

#define TRACEFS "/sys/kernel/tracing"

struct kernel {
	GRecMutex lock;
	char *tracefs;
	int mount; /* the private mount, or -1 */
	char *modules; /* those that were loaded when the tables were read */
	struct functions *functions;
	struct symbols *symbols;
	struct types *types;
	GData *costs;
};

struct kernel *kernel_new(void)
{
	struct kernel *kernel = g_new0(struct kernel, 1);

	g_rec_mutex_init(&kernel->lock);
	kernel->mount = -1;
	return kernel;
}

void kernel_trim(struct kernel *kernel)
{
	G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&kernel->lock);

	g_clear_pointer(&kernel->symbols, symbols_unref);
	g_clear_pointer(&kernel->types, types_unref);
	malloc_trim(0);
}

void kernel_free(struct kernel *kernel)
{
	if (!kernel)
		return;
	kernel_trim(kernel);
	g_clear_pointer(&kernel->functions, functions_unref);
	if (kernel->mount >= 0)
		close(kernel->mount);
	g_datalist_clear(&kernel->costs);
	g_rec_mutex_clear(&kernel->lock);
	g_free(kernel->tracefs);
	g_free(kernel->modules);
	g_free(kernel);
}

struct hook_cost *kernel_cost(struct kernel *kernel, const char *hook)
{
	G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&kernel->lock);

	if (!g_datalist_get_data(&kernel->costs, hook))
		g_datalist_set_data_full(&kernel->costs, hook, g_new0(struct hook_cost, 1), g_free);
	return g_datalist_get_data(&kernel->costs, hook);
}

static bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

bool kernel_is_locked_down(void)
{
	g_autofree char *level = NULL;

	return g_file_get_contents("/sys/kernel/security/lockdown", &level, NULL, NULL) &&
	       strstr(level, "[confidentiality]");
}

static const char *missing_right(void)
{
	if (kernel_is_locked_down())
		return _(
			"the kernel is in confidentiality lockdown, which forbids tracing; boot with lockdown=integrity");
	if (has_capability(CAP_SYS_ADMIN))
		return _(
			"permission was denied even with CAP_SYS_ADMIN; leave any user namespace, or look for a security module's refusal in the kernel log");
	if (!has_capability(CAP_BPF) || !has_capability(CAP_PERFMON))
		return _(
			"this needs root, or at least CAP_BPF and CAP_PERFMON; run fntop with sudo");
	return _(
		"this needs root (CAP_SYS_ADMIN) beyond CAP_BPF and CAP_PERFMON; run fntop with sudo");
}

bool kernel_refusal(GError **error, int code, const char *action)
{
	return fail(error, ERROR_UNSUPPORTED, _("cannot %s: %s"), action,
		    code == EPERM || code == EACCES ? missing_right() : g_strerror(code));
}

/* A mount that is attached nowhere: no one else sees it, and it ends with its descriptor. */
static int mount_privately(const char *type)
{
	int context = fsopen(type, FSOPEN_CLOEXEC), mount = -1;

	if (context < 0)
		return -1;
	if (fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
		mount = fsmount(context, FSMOUNT_CLOEXEC, 0);
	close(context);
	return mount;
}

bool kernel_preempts(void)
{
	g_autofree char *path = NULL;
	g_autofree char *modes = NULL;
	struct utsname system;
	int debugfs;

	if (uname(&system) != 0 || !strstr(system.version, "PREEMPT"))
		return false;
	/* A kernel that chooses at boot lists its modes here, with the one in force in brackets. */
	debugfs = mount_privately("debugfs");
	if (debugfs < 0)
		return true;
	path = g_strdup_printf("/proc/self/fd/%d/sched/preempt", debugfs);
	g_file_get_contents(path, &modes, NULL, NULL);
	close(debugfs);
	return !modes || !(strstr(modes, "(none)") || strstr(modes, "(voluntary)"));
}

const char *kernel_tracefs(struct kernel *kernel, GError **error)
{
	G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&kernel->lock);
	struct statfs status;

	if (kernel->tracefs)
		return kernel->tracefs;
	if (statfs(TRACEFS, &status) == 0 && status.f_type == TRACEFS_MAGIC) {
		if (faccessat(AT_FDCWD, TRACEFS, R_OK | X_OK, AT_EACCESS) == 0)
			kernel->tracefs = g_strdup(TRACEFS);
	} else {
		kernel->mount = mount_privately("tracefs");
		if (kernel->mount >= 0)
			kernel->tracefs = g_strdup_printf("/proc/self/fd/%d", kernel->mount);
	}
	if (kernel->tracefs)
		tracefs_set_tracing_dir(kernel->tracefs);
	else if (errno == ENODEV)
		error_set(error, ERROR_UNSUPPORTED,
			  _("this kernel has no tracefs; it must be built with CONFIG_FTRACE"));
	else
		kernel_refusal(error, errno, _("open tracefs"));
	return kernel->tracefs;
}

/* The name and address of each module; the columns between them change with use. */
static char *list_modules(void)
{
	GString *list = g_string_new(NULL);
	g_autofree char *text = NULL;
	char *rest;

	g_file_get_contents("/proc/modules", &text, NULL, NULL);
	for (rest = text; rest && *rest;) {
		char *line = strsep(&rest, "\n");

		g_string_append_printf(list, "%.*s%s", (int)strcspn(line, " "), line,
				       strstr(line, " 0x") ?: " ");
	}
	return g_string_free(list, false);
}

/* Locks the tables, and drops them if modules have come or gone. */
static GRecMutexLocker *lock_fresh(struct kernel *kernel)
{
	GRecMutexLocker *locker = g_rec_mutex_locker_new(&kernel->lock);
	char *modules = list_modules();

	if (kernel->modules && strcmp(modules, kernel->modules) != 0) {
		g_clear_pointer(&kernel->functions, functions_unref);
		kernel_trim(kernel);
	}
	g_free(kernel->modules);
	kernel->modules = modules;
	return locker;
}

struct functions *kernel_functions(struct kernel *kernel, GError **error)
{
	G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = lock_fresh(kernel);

	if (!kernel->functions)
		kernel->functions = functions_load(kernel_tracefs(kernel, NULL), error);
	return kernel->functions ? functions_ref(kernel->functions) : NULL;
}

struct symbols *kernel_symbols(struct kernel *kernel, GError **error)
{
	G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = lock_fresh(kernel);

	if (!kernel->symbols)
		kernel->symbols = symbols_load(error);
	return kernel->symbols ? symbols_ref(kernel->symbols) : NULL;
}

struct types *kernel_types(struct kernel *kernel, GError **error)
{
	G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = lock_fresh(kernel);

	if (!kernel->types)
		kernel->types = types_load(error);
	return kernel->types ? types_ref(kernel->types) : NULL;
}
