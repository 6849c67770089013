/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs one slow job at a time, such as hooking, beside the thread that must keep draining. */
#pragma once

#include "model/error.h"

/* A zeroed errand is idle. */
struct errand {
	GThread *thread;
	void (*job)(void *data);
	void *data;
	int nice, done;
};

/* `nice` is the priority of its thread. */
void errand_start(struct errand *errand, int nice, void (*job)(void *data), void *data);
bool errand_is_busy(struct errand *errand);
void errand_wait(struct errand *errand);
