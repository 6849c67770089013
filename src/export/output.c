/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "export/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/identity.h"

struct output {
	char *path; /* as the user knows it */
	char *target; /* with links resolved */
	char *draft; /* the hidden file that becomes the target; NULL when writing directly */
	unsigned int flags;
	int fd;
	bool unheard;
	const char *data; /* of the write under way */
	size_t length;
};

static bool output_failed(const struct output *output, GError **error)
{
	int code = errno;

	if (code == EEXIST)
		return fail(error, ERROR_EXISTS, _("%s exists already"), output->path);
	if (code == EACCES && getuid() != geteuid())
		return fail(
			error, ERROR_FAILED,
			_("cannot write %s: %s. Under sudo, files are written as the user who ran it"),
			output->path, g_strerror(code));
	return fail(error, ERROR_FAILED, _("cannot write %s: %s"), output->path, g_strerror(code));
}

static int open_draft(struct output *output)
{
	g_autofree char *folder = g_path_get_dirname(output->target);
	g_autofree char *draft = g_build_filename(folder, ".fntop-XXXXXX", NULL);
	int fd;

	if (output->flags & OUTPUT_PARENTS && g_mkdir_with_parents(folder, 0700) < 0)
		return -1;
	fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC,
			    output->flags & OUTPUT_PUBLIC ? 0644 : 0600);
	if (fd >= 0)
		output->draft = g_steal_pointer(&draft);
	return fd;
}

static int open_target(struct output *output)
{
	struct stat status;

	if (g_str_equal(output->path, "-") || g_str_equal(output->path, "/dev/stdout"))
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (stat(output->path, &status) < 0) {
		if (errno != ENOENT || !*output->path)
			return -1;
		output->target = g_strdup(output->path);
		return open_draft(output);
	}
	if (!S_ISREG(status.st_mode))
		return open(output->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (!(output->flags & OUTPUT_REPLACE)) {
		errno = EEXIST;
		return -1;
	}
	/* A rename would get past the file's own protection. */
	if (faccessat(AT_FDCWD, output->path, W_OK, AT_EACCESS) < 0)
		return -1;
	output->target = realpath(output->path, NULL);
	return output->target ? open_draft(output) : -1;
}

static bool step_open(void *data, GError **error)
{
	struct output *output = data;

	output->fd = open_target(output);
	return output->fd >= 0 || output_failed(output, error);
}

static bool step_write(void *data, GError **error)
{
	struct output *output = data;

	while (output->length) {
		ssize_t written = write(output->fd, output->data, output->length);

		if (written < 0 && errno == EINTR)
			continue;
		output->unheard |= written < 0 && errno == EPIPE;
		if (written < 0)
			return output->unheard || output_failed(output, error);
		output->data += written;
		output->length -= written;
	}
	return true;
}

static int rename_draft(const struct output *output)
{
	if (output->flags & OUTPUT_REPLACE)
		return rename(output->draft, output->target);
	if (renameat2(AT_FDCWD, output->draft, AT_FDCWD, output->target, RENAME_NOREPLACE) == 0)
		return 0;
	/* Network file systems lack that flag, but a link does not replace a file either. */
	if (errno != EINVAL || link(output->draft, output->target) < 0)
		return -1;
	return unlink(output->draft);
}

static bool step_commit(void *data, GError **error)
{
	struct output *output = data;

	if (fsync(output->fd) < 0 || rename_draft(output) < 0)
		return output_failed(output, error);
	g_clear_pointer(&output->draft, g_free);
	return true;
}

static bool step_discard(void *data, GError **error)
{
	struct output *output = data;

	return unlink(output->draft) == 0 || output_failed(output, error);
}

struct output *output_open(const char *path, unsigned int flags, GError **error)
{
	g_autoptr(output_t) output = g_new0(struct output, 1);

	output->path = g_strdup(path);
	output->flags = flags;
	output->fd = -1;
	return identity_run(step_open, output, error) ? g_steal_pointer(&output) : NULL;
}

bool output_write(struct output *output, const char *data, size_t length, GError **error)
{
	output->data = data;
	output->length = length;
	return identity_run(step_write, output, error);
}

bool output_is_unheard(const struct output *output)
{
	return output->unheard;
}

bool output_commit(struct output *output, const char *path, GError **error)
{
	if (!output->draft)
		return true;
	if (path) {
		g_free(output->path);
		g_free(output->target);
		output->path = g_strdup(path);
		output->target = g_strdup(path);
	}
	return identity_run(step_commit, output, error);
}

void output_free(struct output *output)
{
	if (!output)
		return;
	if (output->draft)
		identity_run(step_discard, output, NULL);
	if (output->fd >= 0)
		close(output->fd);
	g_free(output->path);
	g_free(output->target);
	g_free(output->draft);
	g_free(output);
}

bool output_save(const char *path, const char *data, size_t length, unsigned int flags,
		 GError **error)
{
	g_autoptr(output_t) output = output_open(path, flags, error);

	return output && output_write(output, data, length, error) &&
	       output_commit(output, NULL, error);
}
