/* SPDX-License-Identifier: GPL-2.0-or-later */
/* calls KIND COUNT: repeat one system call, and print the nanoseconds that each took. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int zero;

static void call_getppid(void)
{
	syscall(SYS_getppid);
}

static void call_read(void)
{
	char byte;

	syscall(SYS_read, zero, &byte, 1);
}

static void call_open(void)
{
	close(open("/dev/null", O_RDONLY));
}

static void call_missing(void)
{
	open("/dev/no-such-file", O_RDONLY);
}

static void call_paced(void)
{
	call_missing();
	usleep(250000);
}

static void call_sleep(void)
{
	usleep(3000);
}

static const struct kind {
	const char *name;
	void (*call)(void);
} kinds[] = {
	{ "getppid", call_getppid },
	{ "read", call_read },
	{ "open", call_open },
	{ "missing", call_missing },
	{ "paced", call_paced },
	{ "sleep3ms", call_sleep },
	{ NULL, NULL },
};

static double now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
	const struct kind *kind = kinds;
	double wall, own;
	long count;

	while (argc == 3 && kind->name && strcmp(kind->name, argv[1]) != 0)
		kind++;
	if (argc != 3 || !kind->name) {
		fputs("usage: calls getppid|read|open|missing|paced|sleep3ms COUNT\n", stderr);
		return 2;
	}
	zero = open("/dev/zero", O_RDONLY);
	count = strtol(argv[2], NULL, 10);
	wall = now(CLOCK_MONOTONIC);
	own = now(CLOCK_THREAD_CPUTIME_ID);
	for (long i = 0; i < count; i++)
		kind->call();
	fprintf(stderr, "calls: %s x %ld: wall %.0f ns/call, own cpu %.0f ns/call\n", kind->name,
		count, (now(CLOCK_MONOTONIC) - wall) / count,
		(now(CLOCK_THREAD_CPUTIME_ID) - own) / count);
	return 0;
}
