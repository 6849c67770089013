/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/command.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/identity.h"

/* A session of its own would also be a scheduling group, against which no rank of fntop's counts. */
static void take_terminal(int terminal)
{
	setpgid(0, 0);
	ioctl(open("/dev/tty", O_RDONLY | O_CLOEXEC), TIOCNOTTY);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(terminal, STDOUT_FILENO);
	dup2(terminal, STDERR_FILENO);
}

static G_NORETURN void run_child(const struct spec *spec, int channel, int terminal)
{
	g_autoptr(identity_t) user = spec->as_root ? NULL : identity_invoker();
	sigset_t none;
	char go;

	if (terminal >= 0)
		take_terminal(terminal);
	if (user && user->name) {
		g_setenv("HOME", user->home, true);
		g_setenv("USER", user->name, true);
		g_setenv("LOGNAME", user->name, true);
	}
	if (read(channel, &go, 1) != 1)
		_exit(1);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (!user || identity_assume(user))
		execvp(spec->command[0], spec->command);
	send(channel, &errno, sizeof(errno), MSG_NOSIGNAL);
	_exit(127);
}

static bool open_terminal(int *near, int *far)
{
	struct termios modes;

	if (openpty(near, far, NULL, NULL, NULL) != 0)
		return false;
	tcgetattr(*far, &modes);
	cfmakeraw(&modes);
	tcsetattr(*far, TCSANOW, &modes);
	fcntl(*near, F_SETFL, O_NONBLOCK);
	fcntl(*near, F_SETFD, FD_CLOEXEC);
	fcntl(*far, F_SETFD, FD_CLOEXEC);
	return true;
}

struct command *command_start(const struct spec *spec, bool capture, GError **error)
{
	struct command command = { .launch = { -1, true }, .output = -1 };
	int ends[2], terminal = -1;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
	    (!capture || open_terminal(&command.output, &terminal)))
		command.launch.pid = fork();
	if (command.launch.pid < 0)
		return fail_null(error, ERROR_FAILED, _("cannot run %s: %s"), spec->command[0],
				 g_strerror(errno));
	close(ends[command.launch.pid ? 1 : 0]);
	if (!command.launch.pid)
		run_child(spec, ends[1], terminal);
	if (capture)
		close(terminal);
	command.name = g_strdup(spec->command[0]);
	command.channel = ends[0];
	return g_memdup2(&command, sizeof(command));
}

bool command_release(struct command *command, GError **error)
{
	int code;

	if (!command->launch.held)
		return true;
	command->launch.held = false;
	send(command->channel, "", 1, MSG_NOSIGNAL);
	return read(command->channel, &code, sizeof(code)) != sizeof(code) ||
	       fail(error, ERROR_FAILED, _("cannot run %s: %s"), command->name, g_strerror(code));
}

bool command_reap(struct command *command, int *status)
{
	if (!command->launch.pid || waitpid(command->launch.pid, status, WNOHANG) <= 0)
		return false;
	command->launch = (struct launch){ 0 };
	return true;
}

void command_free(struct command *command)
{
	if (!command)
		return;
	/* With a terminal of its own it leads a group, which no key of the user's reaches. */
	if (command->launch.pid)
		kill(command->output < 0 ? command->launch.pid : -command->launch.pid, SIGTERM);
	close(command->channel);
	if (command->output >= 0)
		close(command->output);
	g_free(command->name);
	g_free(command);
}
