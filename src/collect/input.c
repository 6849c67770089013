/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIPE_WAIT_MS 20
#define PIPE_BYTES (1 << 20)

struct spool {
	int pipe, file;
	GMutex taking; /* a new spec is tried out while the old one still reads */
	_Atomic uint64_t size;
	_Atomic bool ended;
};

struct input {
	int fd;
	struct spool *spool; /* read in its place, unless it is a plain file */
	uint64_t offset, size;
	bool ended, once;
	GString *undecoded; /* NULL unless the input is UTF-16 */
	GIConv utf16;
};

/* A pipe belongs to the process and outlives each reader, so its spool does too. */
G_LOCK_DEFINE_STATIC(spools);
static GHashTable *spools;

static bool system_failed(GError **error)
{
	return fail(error, ERROR_FAILED, "%s", g_strerror(errno));
}

static struct spool *spool_find(const char *path)
{
	struct spool *spool;

	G_LOCK(spools);
	spool = spools ? g_hash_table_lookup(spools, path) : NULL;
	G_UNLOCK(spools);
	return spool;
}

static struct spool *spool_new(const char *path, int pipe, GError **error)
{
	g_autofree char *name = NULL;
	int file = g_file_open_tmp("fntop-XXXXXX", &name, error);
	struct spool *spool;

	if (file < 0)
		return NULL;
	unlink(name);
	fcntl(pipe, F_SETPIPE_SZ, PIPE_BYTES);
	spool = g_new0(struct spool, 1);
	*spool = (struct spool){ fcntl(pipe, F_DUPFD_CLOEXEC, 0), file };
	G_LOCK(spools);
	if (!spools)
		spools = g_hash_table_new(g_str_hash, g_str_equal);
	g_hash_table_insert(spools, g_strdup(path), spool);
	G_UNLOCK(spools);
	return spool;
}

struct input *input_open(const char *path, GError **error)
{
	g_autoptr(input_t) input = g_new0(struct input, 1);
	struct stat status;

	input->fd = g_str_equal(path, "-") ?
			    fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			    open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (input->fd < 0 || fstat(input->fd, &status) < 0)
		return fail_null(error, ERROR_FAILED, "%s", g_strerror(errno));
	input->size = status.st_size;
	/* The files of tracefs have no size, and cannot be read twice either. */
	if (S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && status.st_size))
		return g_steal_pointer(&input);
	input->spool = spool_find(path);
	if (!input->spool)
		input->spool = spool_new(path, input->fd, error);
	return input->spool ? g_steal_pointer(&input) : NULL;
}

void input_free(struct input *input)
{
	if (!input)
		return;
	if (input->fd >= 0)
		close(input->fd);
	if (input->undecoded) {
		g_iconv_close(input->utf16);
		g_string_free(input->undecoded, TRUE);
	}
	g_free(input);
}

static bool spool_keep(struct spool *spool, const char *data, size_t size, GError **error)
{
	while (size) {
		ssize_t written = pwrite(spool->file, data, size, (off_t)spool->size);

		if (written < 0)
			return fail(error, ERROR_FAILED, _("cannot keep a copy in %s: %s"),
				    g_get_tmp_dir(), g_strerror(errno));
		spool->size += written;
		data += written;
		size -= written;
	}
	return true;
}

static bool pipe_is_ready(const struct spool *spool, int wait_ms)
{
	return !spool->ended && poll(&(struct pollfd){ spool->pipe, POLLIN }, 1, wait_ms) > 0;
}

static bool take_from_pipe(struct input *input, char *data, size_t *size, GError **error)
{
	struct spool *spool = input->spool;
	bool waiting = pipe_is_ready(spool, 0);
	ssize_t count = waiting ? read(spool->pipe, data, *size) : 0;

	*size = MAX(count, 0);
	if (count < 0)
		return errno == EAGAIN || errno == EINTR || system_failed(error);
	spool->ended |= waiting && !count;
	input->ended = spool->ended;
	return input->once || spool_keep(spool, data, *size, error);
}

static bool read_file(struct input *input, char *data, size_t *size, GError **error)
{
	ssize_t count = pread(input_file(input), data, *size, (off_t)input->offset);

	*size = MAX(count, 0);
	input->ended = !count;
	return count >= 0 || system_failed(error);
}

static bool read_pipe(struct input *input, char *data, size_t *size, GError **error)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = NULL;

	pipe_is_ready(input->spool, PIPE_WAIT_MS);
	locker = g_mutex_locker_new(&input->spool->taking);
	return (input->offset < input->spool->size ? read_file : take_from_pipe)(input, data, size,
										 error);
}

/* Converts what follows the first `kept` bytes. Half a character waits for the next read. */
static void decode(struct input *input, GString *buffer, size_t kept)
{
	GString *raw = g_string_append_len(input->undecoded, buffer->str + kept,
					   (gssize)(buffer->len - kept));
	size_t left = raw->len, room = 2 * raw->len;
	char *from = raw->str, *to = g_string_set_size(buffer, kept + room)->str + kept;

	g_iconv(input->utf16, &from, &left, &to, &room);
	g_string_truncate(buffer, to - buffer->str);
	g_string_erase(raw, 0, from - raw->str);
}

void input_decode_utf16(struct input *input, GString *start)
{
	input->utf16 = g_iconv_open("UTF-8//IGNORE", "UTF-16");
	input->undecoded = g_string_new(NULL);
	decode(input, start, 0);
}

bool input_read(struct input *input, GString *buffer, size_t size, GError **error)
{
	size_t used = buffer->len;
	bool fresh = input->spool && input->offset >= input->spool->size;
	bool done;

	g_string_set_size(buffer, used + size);
	done = (fresh ? read_pipe : read_file)(input, buffer->str + used, &size, error);
	g_string_truncate(buffer, used + size);
	input->offset += size;
	if (input->undecoded)
		decode(input, buffer, used);
	return done;
}

bool input_ended(const struct input *input)
{
	return input->ended;
}

double input_progress(const struct input *input)
{
	uint64_t size = input->spool && input->spool->ended ? input->spool->size : input->size;

	return size ? MIN((double)input->offset / (double)size, 1) : 0;
}

void input_pass_once(struct input *input)
{
	input->once = true;
}

int input_file(const struct input *input)
{
	return input->spool ? input->spool->file : input->fd;
}

bool input_is_pipe(const struct input *input)
{
	return input->spool;
}
