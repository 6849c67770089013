/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A process that outlives fntop, however that ends, to clear away its claim on tracefs. */
#pragma once

#include <sys/types.h>

#include "model/error.h"

#define GUARDIAN_NAME "fntop-guardian"

struct guardian {
	pid_t pid; /* 0 if there is none */
	int socket;
};

/* Runs this program again as GUARDIAN_NAME, and returns when that is on guard. */
bool guardian_start(struct guardian *guardian, const char *tracefs, const char *claim,
		    GError **error);
/* Waits until it has found nothing left to do. */
void guardian_dismiss(struct guardian *guardian);

/* What main() calls first of all if argv[0] is GUARDIAN_NAME. Returns the exit status. */
int guardian_main(void);
