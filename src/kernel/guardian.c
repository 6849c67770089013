/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/claims.h"
#include "kernel/control.h"

/* Its standard input is the socket, and its working directory is tracefs. */
#define TRACEFS "."
#define RETRY_US 20000
#define RETRIES 3000

static int spawn(pid_t *pid, const char *tracefs, int socket)
{
	char *arguments[] = { GUARDIAN_NAME, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t all;
	int code;

	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addchdir_np(&actions, tracefs);
	posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, socket, STDERR_FILENO);
	posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
	code = posix_spawn(pid, "/proc/self/exe", &actions, &attributes, arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return code;
}

bool guardian_start(struct guardian *guardian, const char *tracefs, const char *claim,
		    GError **error)
{
	int ends[2], code;
	char answer = 1;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return fail(error, ERROR_FAILED, _("cannot start the guardian: %s"),
			    g_strerror(errno));
	code = spawn(&guardian->pid, tracefs, ends[1]);
	close(ends[1]);
	guardian->socket = ends[0];
	if (code) {
		guardian->pid = 0;
		close(ends[0]);
		return fail(error, ERROR_FAILED, _("cannot start the guardian: %s"),
			    g_strerror(code));
	}
	if (send(ends[0], claim, strlen(claim), MSG_NOSIGNAL) < 0 ||
	    TEMP_FAILURE_RETRY(read(ends[0], &answer, 1)) != 1 || answer != 0) {
		guardian_dismiss(guardian);
		return fail(error, ERROR_FAILED, _("the guardian ended as soon as it started"));
	}
	return true;
}

void guardian_dismiss(struct guardian *guardian)
{
	if (!guardian->pid)
		return;
	shutdown(guardian->socket, SHUT_RDWR);
	close(guardian->socket);
	TEMP_FAILURE_RETRY(waitpid(guardian->pid, NULL, 0));
	guardian->pid = 0;
}

int guardian_main(void)
{
	char claim[64] = "", byte = 0;

	/* A name without "fntop" in it survives `pkill -9 fntop`. */
	prctl(PR_SET_NAME, "ftrace-guardian");
	control_write("/proc/self", "oom_score_adj", "-1000", NULL);
	if (recv(STDIN_FILENO, claim, sizeof(claim) - 1, 0) <= 0 ||
	    send(STDIN_FILENO, &byte, 1, MSG_NOSIGNAL) != 1)
		return 1;
	while (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1)) > 0)
		continue;
	/* The descriptors of a process that dies are closed in no fixed order. */
	for (int tries = 0; tries < RETRIES && claim_exists(claim); tries++) {
		int lock = claims_lock(TRACEFS, NULL);

		if (lock < 0)
			return 1;
		claims_settle(TRACEFS, NULL);
		close(lock);
		g_usleep(RETRY_US);
	}
	return claim_exists(claim);
}
