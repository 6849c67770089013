/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/tasks.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <tasks.skel.h>
#include <unistd.h>

#include "kernel/kernel.h"

#define INITIAL_PID_NAMESPACE 0xeffffffcU /* the kernel's fixed inode number for it */

bool tasks_are_listed(const struct spec *spec)
{
	return spec->pids->len || spec->tids->len || spec_targets_command(spec);
}

static bool in_initial_namespace(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == INITIAL_PID_NAMESPACE;
}

/* Adds the threads of a process, the given one first. Returns false if it is gone. */
static bool add_threads(GArray *tids, uint32_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/task", pid);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	const char *name;

	if (!folder)
		return false;
	g_array_append_val(tids, pid);
	while ((name = g_dir_read_name(folder))) {
		uint32_t tid = strtoul(name, NULL, 10);

		if (tid != pid)
			g_array_append_val(tids, tid);
	}
	return true;
}

/* The list grows as it is walked, so it reaches every generation. */
static void add_descendants(GArray *tids)
{
	for (unsigned int i = 0; i < tids->len; i++) {
		uint32_t tid = g_array_index(tids, uint32_t, i), child;
		g_autofree char *path = g_strdup_printf("/proc/%u/task/%u/children", tid, tid);
		g_autofree char *text = NULL;

		if (!g_file_get_contents(path, &text, NULL, NULL))
			continue;
		for (char *at = text; (child = strtoul(at, &at, 10));)
			add_threads(tids, child);
	}
}

/* Maps the ids of this namespace to those of the initial one, which only the kernel knows. */
static GHashTable *read_global_ids(unsigned int *level, GError **error)
{
	struct tasks_bpf *program = tasks_bpf__open_and_load();
	int fd = -1;
	GHashTable *table = NULL;
	uint32_t ids[3] = { 0 };
	FILE *file;

	if (program && tasks_bpf__attach(program) == 0)
		fd = bpf_iter_create(bpf_link__fd(program->links.list_task));
	file = fd < 0 ? NULL : fdopen(fd, "r");
	if (file) {
		table = g_hash_table_new(NULL, NULL);
		while (fread(ids, sizeof(ids), 1, file) == 1)
			g_hash_table_insert(table, GUINT_TO_POINTER(ids[0]),
					    GUINT_TO_POINTER(ids[1]));
		*level = ids[2];
		fclose(file);
	} else {
		kernel_refusal(error, errno,
			       _("use BPF to identify the tasks of this pid namespace"));
	}
	tasks_bpf__destroy(program);
	return table;
}

/* Takes `tids`, and returns it without those that have ended meanwhile. */
static GArray *make_global(GArray *tids, GError **error)
{
	g_autoptr(GHashTable) table = NULL;
	unsigned int kept = 0, level;

	if (in_initial_namespace())
		return tids;
	table = read_global_ids(&level, error);
	if (!table) {
		g_array_unref(tids);
		return NULL;
	}
	for (unsigned int i = 0; i < tids->len; i++) {
		void *id = g_hash_table_lookup(table,
					       GUINT_TO_POINTER(g_array_index(tids, uint32_t, i)));

		if (id)
			g_array_index(tids, uint32_t, kept++) = GPOINTER_TO_UINT(id);
	}
	return g_array_set_size(tids, kept);
}

static bool add_process(GArray *tids, uint32_t pid, GError **error)
{
	return add_threads(tids, pid) ||
	       fail(error, ERROR_FAILED, _("there is no process %u; it may have ended"), pid);
}

GArray *tasks_list(const struct spec *spec, const struct launch *launch, GError **error)
{
	g_autoptr(GArray) tids = g_array_new(false, false, sizeof(uint32_t));

	if (spec_targets_command(spec)) {
		if (!launch->pid || !add_threads(tids, launch->pid))
			return fail_null(error, ERROR_FAILED,
					 _("the command has ended; choose another target"));
		if (!spec->no_inherit)
			add_descendants(tids);
	}
	for (unsigned int i = 0; i < spec->pids->len; i++)
		if (!add_process(tids, g_array_index(spec->pids, uint32_t, i), error))
			return NULL;
	for (unsigned int i = 0; i < spec->tids->len; i++) {
		uint32_t tid = g_array_index(spec->tids, uint32_t, i);
		g_autofree char *path = g_strdup_printf("/proc/%u", tid);

		if (access(path, F_OK) != 0)
			return fail_null(error, ERROR_FAILED,
					 _("there is no thread %u; it may have ended"), tid);
		g_array_append_val(tids, tid);
	}
	return make_global(g_steal_pointer(&tids), error);
}

GArray *tasks_of_process(pid_t pid, GError **error)
{
	g_autoptr(GArray) tids = g_array_new(false, false, sizeof(uint32_t));

	return add_process(tids, pid, error) ? make_global(g_steal_pointer(&tids), error) : NULL;
}

unsigned int tasks_namespace_level(void)
{
	unsigned int level = 0;
	g_autoptr(GHashTable) table = in_initial_namespace() ? NULL : read_global_ids(&level, NULL);

	return table ? level : 0;
}

bool tasks_has_ended(uint32_t tid)
{
	return tid && sched_getscheduler(tid) < 0 && errno == ESRCH && in_initial_namespace();
}

char *tasks_cgroup_root(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char text[PATH_MAX], *root = NULL;
	struct mntent entry;

	while (mounts && !root && getmntent_r(mounts, &entry, text, sizeof(text)))
		if (strcmp(entry.mnt_type, "cgroup2") == 0)
			root = g_strdup(entry.mnt_dir);
	if (mounts)
		endmntent(mounts);
	return root;
}

static int open_if_cgroup(const char *path)
{
	struct statfs status;

	if (statfs(path, &status) != 0 || status.f_type != CGROUP2_SUPER_MAGIC)
		return -1;
	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int tasks_open_cgroup(const char *path, GError **error)
{
	g_autofree char *root = tasks_cgroup_root();
	g_autofree char *full = g_build_filename(root ?: "/", path, NULL);
	int fd = open_if_cgroup(full);

	if (fd < 0)
		fd = open_if_cgroup(path);
	if (fd < 0)
		error_set(
			error, ERROR_FAILED,
			_("'%s' is not a cgroup of version 2; /proc/PID/cgroup names that of a process"),
			path);
	return fd;
}

uint64_t tasks_cgroup_id(const char *path, GError **error)
{
	int fd = tasks_open_cgroup(path, error);
	struct stat status = { 0 };

	if (fd >= 0) {
		fstat(fd, &status);
		close(fd);
	}
	return status.st_ino;
}
