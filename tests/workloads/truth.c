/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * truth MODE ARGUMENT...: workloads whose right answer is known by construction.
 *
 * A "call" is getsid(2) and a "sleep" is nanosleep(2). Neither the C library nor a shell makes
 * them, so even their counts over all tasks are exact.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The arguments as numbers, and the last as text. */
static long first, second;
static const char *last;
static pthread_barrier_t barrier;

static void need(bool done, const char *what)
{
	if (!done)
		err(1, "%s", what);
}

static void call(long count)
{
	while (count-- > 0)
		syscall(SYS_getsid, 0);
}

static void sleep_ms(long ms)
{
	struct timespec time = { ms / 1000, ms % 1000 * 1000000 };

	need(syscall(SYS_nanosleep, &time, NULL) == 0, "nanosleep");
}

static void pin(pid_t task, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	need(sched_setaffinity(task, sizeof(set), &set) == 0, "sched_setaffinity");
}

static void *caller(void *unused)
{
	pthread_barrier_wait(&barrier);
	call(second);
	return unused;
}

static void *repeater(void *unused)
{
	for (;;) {
		caller(NULL);
		pthread_barrier_wait(&barrier);
	}
	return unused;
}

static void *sleeper(void *unused)
{
	pthread_barrier_wait(&barrier);
	sleep_ms(second);
	return unused;
}

static void *mover(void *unused)
{
	usleep(second * 500);
	pin(getpid(), 1);
	return unused;
}

/* Starts `first` threads and releases them together; if `hold`, only on SIGUSR1. */
static void together(void *(*body)(void *), bool hold)
{
	pthread_t *threads = calloc(first, sizeof(*threads));
	pthread_attr_t small;
	sigset_t go;

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 17);
	pthread_attr_setguardsize(&small, 0);
	pthread_barrier_init(&barrier, NULL, first + 1);
	for (long i = 0; i < first; i++)
		need(pthread_create(&threads[i], &small, body, NULL) == 0, "pthread_create");
	if (hold) {
		dprintf(STDOUT_FILENO, "%d\n", getpid());
		need(sigwaitinfo(&go, NULL) == SIGUSR1, "sigwaitinfo");
	}
	pthread_barrier_wait(&barrier);
	while (body == repeater) {
		pthread_barrier_wait(&barrier);
		dprintf(STDOUT_FILENO, "done\n");
		need(sigwaitinfo(&go, NULL) == SIGUSR1, "sigwaitinfo");
		pthread_barrier_wait(&barrier);
	}
	for (long i = 0; i < first; i++)
		pthread_join(threads[i], NULL);
	free(threads);
}

static void calls(void)
{
	call(first);
}

/* 147 is getsid to a 32-bit program, and sched_get_priority_min to a 64-bit one. */
static void compat(void)
{
#ifdef __x86_64__
	for (long i = 0, result; i < first; i++)
		asm volatile("int $0x80"
			     : "=a"(result)
			     : "a"(147), "b"(0)
			     : "r8", "r9", "r10", "r11");
#endif
}

static void threads(void)
{
	together(caller, false);
}

static void held(void)
{
	together(caller, true);
}

static void rounds(void)
{
	together(repeater, true);
}

static void sleepers(void)
{
	together(sleeper, false);
}

static void cpus(void)
{
	pin(0, 0);
	call(first);
	pin(0, 1);
	call(second);
}

static void named(void)
{
	need(prctl(PR_SET_NAME, "=1+1\033[2J\033]0;x\a") == 0, "prctl");
	for (long i = 0; i < first; i++) {
		call(1);
		usleep(10000); /* ftrace learns a name when its task leaves the CPU */
	}
}

static void children(void)
{
	for (long i = 0; i < first; i++) {
		pid_t child = fork();

		need(child >= 0, "fork");
		if (child == 0) {
			call(second);
			_exit(0);
		}
	}
	while (wait(NULL) > 0)
		continue;
}

static void sleeps(void)
{
	for (long i = 0; i < first; i++)
		sleep_ms(second);
}

static void migrate(void)
{
	for (long i = 0; i < first; i++) {
		pthread_t thread;

		pin(0, 0);
		need(pthread_create(&thread, NULL, mover, NULL) == 0, "pthread_create");
		sleep_ms(second);
		if (sched_getcpu() != 1)
			errx(1, "the sleep did not end on CPU 1");
		pthread_join(thread, NULL);
	}
}

static void stats(void)
{
	int fd = open(last, O_PATH);
	struct stat status;

	for (long i = 0; i < first; i++)
		need(syscall(SYS_fstat, fd, &status) == 0, last);
}

static void ignore(int number)
{
	(void)number;
}

static void signals(void)
{
	signal(SIGUSR1, ignore);
	for (long i = 0; i < first; i++)
		raise(SIGUSR1);
}

static void read_blocks(const char *path, int flags, long size)
{
	void *buffer = aligned_alloc(4096, (size + 4095) / 4096 * 4096);
	int fd = open(path, flags);

	for (long i = 0; i < first; i++)
		need(read(fd, buffer, size) == size, path);
	free(buffer);
}

static void reads(void)
{
	read_blocks("/dev/zero", O_RDONLY, second);
}

static void direct(void)
{
	read_blocks(last, O_RDONLY | O_DIRECT, 4096);
}

static void syncs(void)
{
	static char block[1 << 22];
	int fd = open(last, O_WRONLY | O_CREAT, 0600);

	for (long i = 1; i <= first; i++)
		need(write(fd, block, i % 20 ? 512 : sizeof(block)) > 0 && fsync(fd) == 0, last);
}

static const struct mode {
	const char *name;
	void (*run)(void);
	int arguments;
	const char *help;
} modes[] = {
	{ "calls", calls, 1, "N: N calls" },
	{ "compat", compat, 1, "N: N calls in the manner of a 32-bit x86 program" },
	{ "threads", threads, 2, "T N: T new threads make N calls each" },
	{ "held", held, 2, "T N: the same, after printing the pid and getting SIGUSR1" },
	{ "rounds", rounds, 2, "T N: the same at each SIGUSR1, and a line when they are done" },
	{ "children", children, 2, "C N: C child processes make N calls each" },
	{ "cpus", cpus, 2, "A B: A calls on CPU 0, then B on CPU 1" },
	{ "named", named, 1, "N: N calls under a name that holds a formula and escapes" },
	{ "sleeps", sleeps, 2, "N MS: N sleeps in a row" },
	{ "sleepers", sleepers, 2, "T MS: T threads sleep once, all at the same time" },
	{ "migrate", migrate, 2, "N MS: N sleeps that begin on CPU 0 and end on CPU 1" },
	{ "stats", stats, 2, "N FILE: N calls of fstat" },
	{ "signals", signals, 1, "N: N signals, each sent and taken by one thread" },
	{ "reads", reads, 2, "N SIZE: N reads of /dev/zero" },
	{ "direct", direct, 2, "N DEVICE: N direct reads of 4 KB" },
	{ "syncs", syncs, 2, "N FILE: N calls of fsync, every 20th after a large write" },
	{ NULL, NULL, 0, NULL },
};

int main(int argc, char **argv)
{
	for (const struct mode *mode = modes; mode->name; mode++) {
		if (argc != 2 + mode->arguments || strcmp(argv[1], mode->name) != 0)
			continue;
		last = argv[argc - 1];
		first = strtol(argv[2], NULL, 10);
		second = strtol(last, NULL, 10);
		mode->run();
		return 0;
	}
	for (const struct mode *mode = modes; mode->name; mode++)
		fprintf(stderr, "usage: truth %s %s\n", mode->name, mode->help);
	return 2;
}
