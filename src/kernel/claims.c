/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/claims.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "kernel/control.h"
#include "kernel/journal.h"
#include "kernel/kernel.h"
#include "model/text.h"

#define FOLDER "/run/fntop"
#define SHARED_JOURNAL FOLDER "/shared.journal"
#define WRITTEN_ROOTS FOLDER "/shared.roots"
#define ROOTS "set_graph_function"
#define ANYWHERE "*"

/* The controls that act on every graph tracer, with the value that hides nothing. */
static const struct global {
	const char *file, *neutral;
} globals[] = {
	{ ROOTS, "" },
	{ "set_graph_notrace", "" },
	{ "max_graph_depth", "0" },
	{ "tracing_thresh", "0" },
	{ "options/sleep-time", "1" },
	{ "options/funcgraph-irqs", "1" },
};

/* The lock is on tracefs itself, so that it also holds between containers. */
int claims_lock(const char *tracefs, GError **error)
{
	int fd = open(tracefs, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0)
		return fd;
	kernel_refusal(error, errno, _("lock tracefs"));
	if (fd >= 0)
		close(fd);
	return -1;
}

static char *claim_path(const char *name)
{
	return g_build_filename(FOLDER, name, NULL);
}

char *claim_journal(const char *name)
{
	return g_strconcat(FOLDER "/", name, ".journal", NULL);
}

int claim_make(const char *name, GError **error)
{
	g_autofree char *path = claim_path(name);
	int fd;

	g_mkdir_with_parents(FOLDER, 0700);
	fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		error_set(error, ERROR_UNSUPPORTED,
			  _("cannot write in %s, where changes to tracefs are noted: %s"), FOLDER,
			  g_strerror(errno));
	else
		flock(fd, LOCK_EX);
	return fd;
}

bool claim_graph(int claim, GStrv roots, GError **error)
{
	g_autofree char *text = roots ? g_strjoinv(" ", roots) : g_strdup(ANYWHERE);

	if (ftruncate(claim, 0) != 0 ||
	    pwrite(claim, text, strlen(text), 0) != (ssize_t)strlen(text))
		return fail(error, ERROR_FAILED, _("cannot write in %s: %s"), FOLDER,
			    g_strerror(errno));
	return true;
}

bool claim_exists(const char *name)
{
	return control_exists(FOLDER, name);
}

static bool is_alive(const char *name)
{
	g_autofree char *path = claim_path(name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool alive = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0;

	if (fd >= 0)
		close(fd);
	return alive;
}

static GStrv list_folder(const char *folder, const char *prefix)
{
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	for (const char *name; dir && (name = g_dir_read_name(dir));)
		if (g_str_has_prefix(name, prefix))
			g_strv_builder_add(names, name);
	return g_strv_builder_end(names);
}

char *claims_borrower(void)
{
	g_auto(GStrv) names = list_folder(FOLDER, CLAIM_PREFIX);

	for (char **name = names; *name; name++) {
		g_autofree char *journal = claim_journal(*name);

		if (is_alive(*name) && access(journal, F_OK) == 0)
			return g_strdup(*name);
	}
	return NULL;
}

/* A change of tracer empties only the buffers of CPUs that are online. They were all found empty. */
static bool give_back_top_level(const char *tracefs, const char *journal)
{
	g_auto(GStrv) filled = NULL;

	if (access(journal, F_OK) != 0)
		return true;
	if (!journal_undo(journal, tracefs))
		return false;
	if (control_is(tracefs, "current_tracer", "nop") && control_is(tracefs, "set_event", ""))
		filled = control_filled_buffers(tracefs);
	for (char **cpu = filled; cpu && *cpu; cpu++)
		control_write(*cpu, "trace", "", NULL);
	return true;
}

/* The kernel refuses to remove an instance whose owner lives, since that holds a file open. */
static void clear_the_dead(const char *tracefs, const char *instances)
{
	g_auto(GStrv) made = list_folder(instances, CLAIM_PREFIX);
	g_auto(GStrv) names = list_folder(FOLDER, CLAIM_PREFIX);

	for (char **name = made; *name; name++) {
		g_autofree char *path = g_build_filename(instances, *name, NULL);

		if (!is_alive(*name))
			rmdir(path);
	}
	for (char **name = names; *name; name++) {
		g_autofree char *journal = claim_journal(*name);
		g_autofree char *path = claim_path(*name);

		if (!strchr(*name, '.') && !is_alive(*name) && !control_exists(instances, *name) &&
		    give_back_top_level(tracefs, journal))
			unlink(path);
	}
}

/* The latency tracers obey tracing_thresh too. */
static bool heeds_globals(const char *folder)
{
	g_autofree char *tracer = control_read(folder, "current_tracer");
	const char *const heedless[] = { "nop", "function", "blk", NULL };

	return tracer && !g_strv_contains(heedless, tracer);
}

static bool foreign_tracer_runs(const char *tracefs, const char *instances)
{
	g_auto(GStrv) names = list_folder(instances, "");
	g_autofree char *borrower = claims_borrower();
	bool runs = !borrower && heeds_globals(tracefs);

	for (char **name = names; *name && !runs; name++) {
		g_autofree char *folder = g_build_filename(instances, *name, NULL);

		runs = !claim_exists(*name) && heeds_globals(folder);
	}
	return runs;
}

/* The words for set_graph_function that serve every claim, or NULL if none runs a graph. */
static char *unite_roots(void)
{
	g_auto(GStrv) names = list_folder(FOLDER, CLAIM_PREFIX);
	g_auto(GStrv) all = NULL;

	for (char **name = names; *name; name++) {
		g_autofree char *text = is_alive(*name) ? control_read(FOLDER, *name) : NULL;
		g_auto(GStrv) words = g_strsplit(text ? text : "", " ", -1);

		for (char **word = words; *word; word++)
			list_add(&all, *word);
	}
	if (!all)
		return NULL;
	return list_has(all, ANYWHERE) ? g_strdup("") : g_strjoinv(" ", all);
}

static bool override(const char *tracefs, const char *file, const char *value, bool foreign,
		     GError **error)
{
	bool is_roots = g_str_equal(file, ROOTS);
	bool owned = journal_owns(SHARED_JOURNAL, tracefs, file);

	/* Each word of the roots costs the kernel a search of all symbols, and globs read back as names. */
	if (control_is(tracefs, file, value) || !control_exists(tracefs, file) ||
	    (is_roots && owned && control_is("/", WRITTEN_ROOTS, value)) || (foreign && !owned))
		return true;
	if (!journal_note(SHARED_JOURNAL, tracefs, file, error))
		return false;
	/* Roots only save work, so they give way to a foreign tracer or to a name that is gone. */
	if (is_roots && (foreign || !control_write(tracefs, file, value, NULL)))
		value = "";
	if ((!is_roots || !*value) && !control_write(tracefs, file, value, error))
		return false;
	journal_seal(SHARED_JOURNAL, tracefs, file);
	return !is_roots || g_file_set_contents(WRITTEN_ROOTS, value, -1, error);
}

bool claims_settle(const char *tracefs, GError **error)
{
	g_autofree char *instances = g_build_filename(tracefs, "instances", NULL);
	g_autofree char *roots = NULL;
	bool foreign;

	clear_the_dead(tracefs, instances);
	roots = unite_roots();
	if (!roots) {
		journal_undo(SHARED_JOURNAL, tracefs);
		unlink(WRITTEN_ROOTS);
		rmdir(FOLDER);
		return true;
	}
	foreign = foreign_tracer_runs(tracefs, instances);
	for (size_t i = 0; i < G_N_ELEMENTS(globals); i++)
		if (!override(tracefs, globals[i].file, i ? globals[i].neutral : roots, foreign,
			      error))
			return false;
	return true;
}

bool claims_turn_on(const char *tracefs, const char *instance, const char *file, GError **error)
{
	if (control_is(instance, file, "1"))
		return true;
	if (!journal_note(SHARED_JOURNAL, tracefs, file, error) ||
	    !control_write(instance, file, "1", error))
		return false;
	journal_seal(SHARED_JOURNAL, tracefs, file);
	return true;
}

static bool lists_all(const char *text, GStrv names)
{
	g_auto(GStrv) listed = g_strsplit(text, " ", -1);

	for (char **name = names; name && *name; name++)
		if (!list_has(listed, *name))
			return false;
	return names != NULL;
}

const char *claims_obstacle(const char *tracefs, const char *instance, GStrv roots)
{
	for (size_t i = 0; i < G_N_ELEMENTS(globals); i++) {
		const char *file = globals[i].file;
		g_autofree char *value =
			control_read(g_str_has_prefix(file, "options/") ? instance : tracefs, file);

		if (value && !g_str_equal(value, globals[i].neutral) &&
		    (i || !lists_all(value, roots)))
			return file;
	}
	return NULL;
}
