/* SPDX-License-Identifier: GPL-2.0-or-later */
/* user N: N calls of malloc, then N descents of a function three deep. It uses the shared libc. */
#include <stdlib.h>

static void *volatile block;
static volatile int levels;

static __attribute__((noinline, used)) void descend(int depth)
{
	if (depth > 1)
		descend(depth - 1);
	levels++;
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	for (long i = 0; i < count; i++) {
		block = malloc(100);
		free(block);
		descend(3);
	}
	return 0;
}
