/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/ftrace_targets.h"

#include <linux/sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "decode/decoder.h"
#include "kernel/control.h"

static const char *const life_events[][2] = {
	{ "task", "task_newtask" },
	{ "task", "task_rename" },
	{ "sched", "sched_process_exec" },
	{ "sched", "sched_process_exit" },
};

bool targets_need_names(const struct spec *spec)
{
	return spec->comm || spec->cgroup || spec->by || spec_keeps_calls(spec) ||
	       spec->graph == GRAPH_TRACE || (spec->graph == GRAPH_PROFILE && !spec->stdio);
}

static void name_threads_of(struct assembler *assembler, const char *pid)
{
	g_autofree char *folder = g_build_filename("/proc", pid, "task", NULL);
	g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);

	for (const char *tid; threads && (tid = g_dir_read_name(threads));) {
		g_autofree char *path = g_build_filename(folder, tid, "comm", NULL);
		g_autofree char *name = NULL;
		size_t length;

		if (!g_file_get_contents(path, &name, &length, NULL) || !length)
			continue;
		name[MIN(length - 1, 15)] = '\0';
		assembler_name_thread(assembler, atoi(tid), name);
		assembler_place_thread(assembler, atoi(tid), atoi(pid));
	}
}

static void name_threads(struct assembler *assembler)
{
	g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);

	for (const char *pid; processes && (pid = g_dir_read_name(processes));)
		if (g_ascii_isdigit(*pid))
			name_threads_of(assembler, pid);
}

/* Adds the threads that are new to the kernel's lists, and sets `grew` if there were any. */
static bool write_threads(struct targets *targets, const GArray *tids, bool wanted, bool *grew,
			  GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 0; i < tids->len; i++) {
		uint32_t tid = g_array_index(tids, uint32_t, i);

		if (!g_hash_table_add(targets->written, GUINT_TO_POINTER(tid)))
			continue;
		g_string_append_printf(text, "%u ", tid);
		assembler_admit_thread(targets->assembler, tid,
				       wanted && !targets->held && !targets->spec->cgroup);
	}
	*grew |= text->len > 0;
	if (!text->len)
		return true;
	if (targets->has_functions &&
	    !instance_extend(targets->instance,
			     wanted ? "set_ftrace_pid" : "set_ftrace_notrace_pid", text->str,
			     error))
		return false;
	/* The events of fntop's own threads tell of its new ones, and are dropped only where they are many. */
	return !targets->filters_events || !(wanted || targets->has_pairs) ||
	       instance_extend(targets->instance,
			       wanted ? "set_event_pid" : "set_event_notrace_pid", text->str,
			       error);
}

static void add_cgroup_threads(const char *folder, GHashTable *tids)
{
	g_autofree char *text = control_read(folder, "cgroup.procs");
	g_auto(GStrv) pids = g_strsplit(text ? text : "", " ", -1);
	g_autoptr(GDir) children = g_dir_open(folder, 0, NULL);

	for (char **pid = pids; *pid; pid++) {
		g_autoptr(GArray) threads = atoi(*pid) != getpid() && atoi(*pid) ?
						    tasks_of_process(atoi(*pid), NULL) :
						    NULL;

		for (unsigned int i = 0; threads && i < threads->len; i++)
			g_hash_table_add(tids,
					 GUINT_TO_POINTER(g_array_index(threads, uint32_t, i)));
	}
	for (const char *name; children && (name = g_dir_read_name(children));) {
		g_autofree char *child = g_build_filename(folder, name, NULL);

		if (g_file_test(child, G_FILE_TEST_IS_DIR))
			add_cgroup_threads(child, tids);
	}
}

/* ftrace cannot filter by cgroup, so it records all tasks and the members are admitted here. */
static void admit_cgroup(struct targets *targets)
{
	g_autofree char *folder = g_strdup_printf("/proc/self/fd/%d", targets->cgroup);
	g_autoptr(GHashTable) tids = g_hash_table_new(NULL, NULL);
	GHashTableIter iterator;
	void *tid;

	add_cgroup_threads(folder, tids);
	g_hash_table_iter_init(&iterator, tids);
	while (g_hash_table_iter_next(&iterator, &tid, NULL))
		if (!tasks_are_listed(targets->spec) ||
		    g_hash_table_contains(targets->written, tid))
			assembler_admit_thread(targets->assembler, GPOINTER_TO_INT(tid), true);
}

static bool prepare(struct targets *targets, struct tep_handle *tep, GError **error)
{
	const struct spec *spec = targets->spec;
	struct instance *instance = targets->instance;

	targets->written = g_hash_table_new(NULL, NULL);
	targets->cgroup = spec->cgroup ? tasks_open_cgroup(spec->cgroup, error) : -1;
	if (spec->cgroup &&
	    (targets->cgroup < 0 ||
	     !instance_add_event(instance, tep, "cgroup", "cgroup_attach_task", error)))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(life_events); i++)
		if (!instance_add_event(instance, tep, life_events[i][0], life_events[i][1], error))
			return false;
	if (targets->launch.held && spec_targets_command(spec)) {
		g_autoptr(GArray) tids = tasks_of_process(targets->launch.pid, error);

		if (!tids)
			return false;
		targets->held = g_array_index(tids, uint32_t, 0);
	}
	/* Forks on the other CPUs go unseen, so there the kernel's list must be trusted. */
	assembler_admit_others(targets->assembler,
			       !spec->cgroup && (!tasks_are_listed(spec) ||
						 (spec->cpus->len && targets->filters_events)));
	return (!targets->has_functions ||
		instance_set(instance, "options/function-fork", "1", error)) &&
	       instance_set(instance, "options/event-fork", "1", error);
}

bool targets_apply(struct targets *targets, struct tep_handle *tep, GError **error)
{
	bool first = !targets->written, listed = tasks_are_listed(targets->spec), grew = true;

	if (first && !prepare(targets, tep, error))
		return false;
	/* The kernel follows forks by itself, so a few rounds catch up with even a busy target. */
	for (int round = 0; grew && round < 4; round++) {
		g_autoptr(GArray) own = tasks_of_process(getpid(), error);
		g_autoptr(GArray) tids = NULL;
		bool must = first && !round;

		grew = false;
		if (!own || !write_threads(targets, own, false, &grew, error))
			return false;
		tids = listed ? tasks_list(targets->spec, &targets->launch, must ? error : NULL) :
				NULL;
		if (tids ? !write_threads(targets, tids, true, &grew, error) : listed && must)
			return false;
		/* An empty list would record every task. */
		if (listed && must && !tids->len)
			return fail(error, ERROR_FAILED, _("the target has ended"));
		if (must && targets_need_names(targets->spec) &&
		    g_array_index(own, uint32_t, 0) == (uint32_t)getpid())
			name_threads(targets->assembler);
	}
	if (targets->spec->cgroup)
		admit_cgroup(targets);
	return true;
}

void targets_clear(struct targets *targets)
{
	if (targets->written && targets->cgroup >= 0)
		close(targets->cgroup);
	g_clear_pointer(&targets->written, g_hash_table_unref);
}

static void see_fork(struct targets *targets, int32_t tid, uint64_t flags)
{
	const struct spec *spec = targets->spec;
	bool joins = flags & CLONE_THREAD && (spec->pids->len || !spec->tids->len);

	if (spec->no_inherit && tasks_are_listed(spec) && !joins)
		assembler_admit_thread(targets->assembler, tid, false);
	if (spec->cgroup && flags & CLONE_INTO_CGROUP)
		admit_cgroup(targets);
}

/* The event gives the new cgroup's id, which is the number of its folder's inode. */
static bool holds_cgroup(const char *folder, uint64_t id)
{
	g_autoptr(GDir) children = g_dir_open(folder, 0, NULL);
	struct stat status;
	bool found = children && stat(folder, &status) == 0 && status.st_ino == id;

	for (const char *name; !found && children && (name = g_dir_read_name(children));) {
		g_autofree char *child = g_build_filename(folder, name, NULL);

		found = holds_cgroup(child, id);
	}
	return found;
}

static void see_move(struct targets *targets, int32_t pid, uint64_t id)
{
	g_autofree char *folder = g_strdup_printf("/proc/self/fd/%d", targets->cgroup);
	bool inside = holds_cgroup(folder, id);

	if (!tasks_are_listed(targets->spec) || !inside ||
	    g_hash_table_contains(targets->written, GINT_TO_POINTER(pid)))
		assembler_admit_process(targets->assembler, pid, inside && pid != getpid());
}

void targets_see_event(struct targets *targets, struct tep_event *event, const void *record,
		       size_t size)
{
	uint64_t pid, value;

	if (g_str_equal(event->name, "task_newtask")) {
		if (decoder_read_field(event, "pid", record, size, &pid) &&
		    decoder_read_field(event, "clone_flags", record, size, &value))
			see_fork(targets, pid, value);
	} else if (targets->held && g_str_equal(event->name, "sched_process_exec")) {
		if (decoder_read_field(event, "pid", record, size, &pid) &&
		    (int32_t)pid == targets->held) {
			assembler_admit_thread(targets->assembler, targets->held, true);
			targets->held = 0;
		}
	} else if (targets->spec->cgroup && g_str_equal(event->name, "cgroup_attach_task")) {
		if (decoder_read_field(event, "dst_root", record, size, &value) && !value &&
		    decoder_read_field(event, "pid", record, size, &pid) &&
		    decoder_read_field(event, "dst_id", record, size, &value))
			see_move(targets, pid, value);
	}
}

void targets_see_loss(struct targets *targets)
{
	if (targets->held)
		assembler_admit_thread(targets->assembler, targets->held, true);
	targets->held = 0;
	if (targets->spec->cgroup)
		admit_cgroup(targets);
	else if (targets->filters_events)
		assembler_admit_others(targets->assembler, true);
}
