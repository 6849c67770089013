/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collect/errand.h"

#include <sys/resource.h>

static void *run(void *data)
{
	struct errand *errand = data;

	setpriority(PRIO_PROCESS, 0, errand->nice);
	errand->job(errand->data);
	g_atomic_int_set(&errand->done, true);
	return NULL;
}

void errand_start(struct errand *errand, int nice, void (*job)(void *data), void *data)
{
	errand_wait(errand);
	*errand = (struct errand){ .job = job, .data = data, .nice = nice };
	errand->thread = g_thread_new("fntop-hooks", run, errand);
}

bool errand_is_busy(struct errand *errand)
{
	if (g_atomic_int_get(&errand->done))
		errand_wait(errand);
	return errand->thread != NULL;
}

void errand_wait(struct errand *errand)
{
	if (errand->thread)
		g_thread_join(g_steal_pointer(&errand->thread));
}
