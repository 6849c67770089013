/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs one slow job at a time, such as hooking, beside the thread that must keep draining. */
#pragma once

#include "model/error.h"

/* A zeroed errand is idle. */
struct errand {
	GThread *thread;
	void (*job)(void *data);
	void *data;
	int done;
};

void errand_start(struct errand *errand, void (*job)(void *data), void *data);
bool errand_is_busy(struct errand *errand);
void errand_wait(struct errand *errand);
