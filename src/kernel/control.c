/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/control.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "kernel/kernel.h"

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* "[local] global" shows a choice, and "7 (expanded: 1408)" the size after the first use. */
static char *chosen_part(const char *file, const char *text)
{
	const char *mark = g_str_equal(file, "trace_clock") ? "[" : "(expanded: ";
	const char *start = strstr(text, mark);

	if (!start)
		return NULL;
	start += strlen(mark);
	return g_strndup(start, strcspn(start, "])"));
}

char *control_read(const char *folder, const char *file)
{
	g_autofree char *path = g_build_filename(folder, file, NULL);
	g_autoptr(GPtrArray) words = g_ptr_array_new();
	bool is_filter = g_str_has_prefix(file, "set_ftrace_");
	g_autofree char *text = NULL;
	char *chosen, *rest;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return NULL;
	chosen = chosen_part(file, text);
	if (chosen)
		return chosen;
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		/* A filter also lists commands, such as "f:traceoff", which a write leaves alone. */
		if (*line == '#' || g_str_equal(line, "no pid") || (is_filter && strchr(line, ':')))
			continue;
		if (g_str_has_suffix(line, "]"))
			line[strcspn(line, " ")] = '\0';
		g_ptr_array_add(words, line);
	}
	g_ptr_array_sort(words, compare_words);
	g_ptr_array_add(words, NULL);
	return g_strjoinv(" ", (GStrv)words->pdata);
}

bool control_is(const char *folder, const char *file, const char *value)
{
	g_autofree char *current = control_read(folder, file);

	/* A list of threads that have all ended reads as no list does, yet lets nothing through. */
	return g_strcmp0(current, value) == 0 && !g_str_has_suffix(file, "_pid");
}

bool control_exists(const char *folder, const char *file)
{
	g_autofree char *path = g_build_filename(folder, file, NULL);

	return access(path, F_OK) == 0;
}

/* A filter takes one word from each write, and all of them when it is closed. */
static bool write_words(const char *folder, const char *file, const char *value, int flags,
			GError **error)
{
	g_autofree char *path = g_build_filename(folder, file, NULL);
	g_autofree char *line = g_strconcat(value, *value ? "\n" : "", NULL);
	g_autofree char *action = NULL;
	int fd = open(path, O_WRONLY | O_CLOEXEC | flags);
	int code = fd < 0 ? errno : 0;

	for (size_t done = 0, length = strlen(line); !code && done < length;) {
		ssize_t written = write(fd, line + done, length - done);

		if (written > 0)
			done += written;
		else if (written == 0 || errno != EINTR)
			code = written ? errno : EIO;
	}
	if (fd >= 0)
		close(fd);
	if (!code)
		return true;
	if (code == EBUSY || code == ENOSPC)
		return fail(error, ERROR_BUSY,
			    _("cannot set %s in tracefs: another tracer holds it"), file);
	action = g_strdup_printf(_("set %s in tracefs"), file);
	return kernel_refusal(error, code, action);
}

bool control_write(const char *folder, const char *file, const char *value, GError **error)
{
	return write_words(folder, file, value, O_TRUNC, error);
}

bool control_append(const char *folder, const char *file, const char *value, GError **error)
{
	return write_words(folder, file, value, O_APPEND, error);
}

GStrv control_filled_buffers(const char *folder)
{
	g_autofree char *cpus = g_build_filename(folder, "per_cpu", NULL);
	g_autoptr(GStrvBuilder) filled = g_strv_builder_new();
	g_autoptr(GDir) dir = g_dir_open(cpus, 0, NULL);

	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		g_autofree char *cpu = g_build_filename(cpus, name, NULL);
		g_autofree char *path = g_build_filename(cpu, "stats", NULL);
		g_autofree char *stats = NULL;

		if (g_file_get_contents(path, &stats, NULL, NULL) &&
		    !g_str_has_prefix(stats, "entries: 0\n"))
			g_strv_builder_add(filled, cpu);
	}
	return g_strv_builder_end(filled);
}
