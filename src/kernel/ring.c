/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "kernel/control.h"
#include "kernel/kernel.h"

/* Larger sub-buffers need fewer reads, but the kernel does not try hard to find more than this. */
#define SUBBUFFER_KB "32"
#define SUBBUFFER_WORTHWHILE (1 << 20)
#define WAKE_PERCENT "10"

/* The number after `label` in a file of "label: number" lines. */
static uint64_t read_figure(const char *text, const char *label)
{
	const char *line = strstr(text, label);

	return line ? g_ascii_strtoull(line + strlen(label), NULL, 10) : 0;
}

/* Returns one more than the highest CPU that has a buffer. */
static unsigned int count_cpus(const struct instance *instance)
{
	g_autofree char *path = g_build_filename(instance->folder, "per_cpu", NULL);
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
	unsigned int count = 0;

	for (const char *name; dir && (name = g_dir_read_name(dir));)
		count = MAX(count, read_figure(name, "cpu") + 1);
	return count;
}

static uint64_t choose_size(unsigned int cpus)
{
	g_autofree char *memory = NULL;
	uint64_t total = RING_MAX_TOTAL;

	if (g_file_get_contents("/proc/meminfo", &memory, NULL, NULL))
		total = MIN(total, read_figure(memory, "MemAvailable:") * 1024 / 20);
	return MIN(total / MAX(cpus, 1), RING_MAX_PER_CPU);
}

/* Groups of 32 bits in hexadecimal, the highest first. */
static char *format_mask(const GArray *cpus, unsigned int count)
{
	g_autofree uint32_t *groups = g_new0(uint32_t, count / 32 + 1);
	GString *text = g_string_new(NULL);

	for (unsigned int i = 0; i < (cpus->len ? cpus->len : count); i++) {
		uint32_t cpu = cpus->len ? g_array_index(cpus, uint32_t, i) : i;

		groups[cpu / 32] |= 1U << cpu % 32;
	}
	for (unsigned int i = (count + 31) / 32; i-- > 0;)
		g_string_append_printf(text, "%x%s", groups[i], i ? "," : "");
	return g_string_free(text, false);
}

static bool set_sizes(struct instance *instance, const GArray *cpus, uint64_t size, GError **error)
{
	g_autofree char *kilobytes = g_strdup_printf("%" PRIu64, MAX(size / 1024, 1));

	if (!cpus->len)
		return instance_set(instance, "buffer_size_kb", kilobytes, error);
	for (unsigned int i = 0; i < cpus->len; i++) {
		g_autofree char *file = g_strdup_printf("per_cpu/cpu%u/buffer_size_kb",
							g_array_index(cpus, uint32_t, i));

		if (!control_write(instance->folder, file, kilobytes, error))
			return false;
	}
	return true;
}

bool ring_configure(struct instance *instance, const GArray *cpus, uint64_t size, GError **error)
{
	unsigned int count = count_cpus(instance);
	g_autofree char *mask = NULL;

	for (unsigned int i = 0; i < cpus->len; i++)
		if (g_array_index(cpus, uint32_t, i) >= count)
			return fail(error, ERROR_FAILED, _("there is no CPU %u"),
				    g_array_index(cpus, uint32_t, i));
	mask = format_mask(cpus, count);
	if (!size)
		size = choose_size(cpus->len ? cpus->len : count);
	if (!instance_set(instance, "tracing_cpumask", mask, error))
		return false;
	instance_set(instance, "buffer_percent", WAKE_PERCENT, NULL);
	if (size >= SUBBUFFER_WORTHWHILE && !instance->borrowed &&
	    control_write(instance->folder, "buffer_subbuf_size_kb", SUBBUFFER_KB, NULL)) {
		if (set_sizes(instance, cpus, size, NULL))
			return true;
		control_write(instance->folder, "buffer_subbuf_size_kb", "4", NULL);
	}
	return set_sizes(instance, cpus, size, error);
}

static bool open_pipe(struct ring *ring, const struct instance *instance, unsigned int cpu,
		      GError **error)
{
	g_autofree char *path =
		g_strdup_printf("%s/per_cpu/cpu%u/trace_pipe_raw", instance->folder, cpu);
	struct epoll_event event = { .events = EPOLLIN };

	ring->pipes[cpu] = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (ring->pipes[cpu] < 0)
		return errno == ENOENT || errno == ENODEV ||
		       kernel_refusal(error, errno, _("read the trace buffer"));
	epoll_ctl(ring->fd, EPOLL_CTL_ADD, ring->pipes[cpu], &event);
	/* An offline CPU has no buffer, and would always be ready with an error. */
	if (epoll_wait(ring->fd, &event, 1, 0) == 1 && event.events & EPOLLERR)
		epoll_ctl(ring->fd, EPOLL_CTL_DEL, ring->pipes[cpu], NULL);
	return true;
}

struct ring *ring_open(const struct instance *instance, GError **error)
{
	g_autofree char *kilobytes = control_read(instance->folder, "buffer_subbuf_size_kb");
	struct ring *ring = g_new0(struct ring, 1);
	unsigned int count = count_cpus(instance);

	ring->fd = epoll_create1(EPOLL_CLOEXEC);
	ring->subbuffer_size =
		kilobytes ? read_figure(kilobytes, "") * 1024 : (size_t)getpagesize();
	ring->pipes = g_new(int, count);
	ring->subbuffers = g_new0(void *, count);
	ring->lost = g_new0(uint64_t, count);
	while (ring->cpus < count) {
		if (!open_pipe(ring, instance, ring->cpus++, error)) {
			ring_close(ring);
			return NULL;
		}
	}
	return ring;
}

void ring_close(struct ring *ring)
{
	for (unsigned int cpu = 0; cpu < ring->cpus; cpu++) {
		if (ring->pipes[cpu] >= 0)
			close(ring->pipes[cpu]);
		g_free(ring->subbuffers[cpu]);
	}
	close(ring->fd);
	g_free(ring->lost);
	g_free(ring->pipes);
	g_free(ring->subbuffers);
	g_free(ring);
}

const void *ring_next(void *data, unsigned int cpu, size_t *size)
{
	struct ring *ring = data;
	ssize_t length = 0;

	if (ring->pipes[cpu] < 0)
		return NULL;
	if (!ring->subbuffers[cpu])
		ring->subbuffers[cpu] = g_malloc(ring->subbuffer_size);
	/* 0 is no end: the read has met a writer that was turning the page. */
	for (int tries = 0; !length && tries < 3; tries++)
		length = read(ring->pipes[cpu], ring->subbuffers[cpu], ring->subbuffer_size);
	*size = length;
	return length > 0 ? ring->subbuffers[cpu] : NULL;
}

uint64_t ring_take_lost(struct ring *ring, const struct instance *instance, unsigned int cpu)
{
	g_autofree char *path = g_strdup_printf("%s/per_cpu/cpu%u/stats", instance->folder, cpu);
	uint64_t before = ring->lost[cpu];
	g_autofree char *stats = NULL;

	if (g_file_get_contents(path, &stats, NULL, NULL))
		ring->lost[cpu] = read_figure(stats, "\noverrun:") +
				  read_figure(stats, "commit overrun:") +
				  read_figure(stats, "dropped events:");
	return ring->lost[cpu] - MIN(before, ring->lost[cpu]);
}
