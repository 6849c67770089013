/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/calibration.h"

#include <sched.h>
#include <time.h>

#include "model/text.h"

#define ROUNDS 9
#define CALLS 48

uint64_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

uint64_t calibration_time(void)
{
	uint64_t best = UINT64_MAX;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t start = clock_now(), time;

		for (int call = 0; call < CALLS; call++)
			sched_get_priority_max(SCHED_OTHER);
		time = clock_now() - start;
		best = MIN(best, time);
	}
	return best / CALLS;
}
