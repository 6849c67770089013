/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "session.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#define TELL(session, function, ...)                                                     \
	do {                                                                             \
		if ((session)->front.function)                                           \
			(session)->front.function((session)->front.data, ##__VA_ARGS__); \
	} while (0)

struct launch session_launch(const struct session *session)
{
	/* Only the first spec can find the command still held. */
	return (struct launch){ session->command ? session->command->launch.pid : 0 };
}

void session_quit(struct session *session)
{
	if (session->quitting)
		return;
	session->quitting = true;
	collector_cancel(session->collector);
	collector_order(session->collector, ORDER_STOP);
}

static bool holds_command(const struct session *session)
{
	return session->command && session->command->launch.held;
}

static gboolean begin(void *data)
{
	struct session *session = data;
	struct launch launch = session_launch(session);

	g_clear_handle_id(&session->delay, g_source_remove);
	launch.held = holds_command(session);
	if (!session->quitting)
		collector_apply(session->collector, session->spec, &launch);
	return G_SOURCE_REMOVE;
}

void session_apply(struct session *session, const struct spec *spec)
{
	struct launch launch = session_launch(session);

	if (session->delay)
		begin(session);
	if (!session->quitting)
		collector_apply(session->collector, spec, &launch);
}

void session_cancel(struct session *session)
{
	if (session->delay)
		begin(session);
	if (!session->begun && (holds_command(session) || session->spec->inputs))
		session_quit(session);
	else
		collector_cancel(session->collector);
}

static void give_up(struct session *session, const GError *error)
{
	if (!session->error)
		session->error = g_error_copy(error);
	session_quit(session);
}

static gboolean end_measuring(void *data)
{
	struct session *session = data;

	if (session->front.stays)
		collector_order(session->collector, ORDER_STOP);
	else
		session_quit(session);
	return G_SOURCE_REMOVE;
}

void session_suspend(struct session *session)
{
	collector_order(session->collector, ORDER_SUSPEND);
}

static void stop_process(struct session *session)
{
	TELL(session, leave);
	raise(SIGSTOP);
	TELL(session, come_back);
	collector_order(session->collector, ORDER_RESUME);
}

static void on_child(struct session *session)
{
	g_autoptr(GError) outcome = NULL;
	g_autofree char *message = NULL;
	int status;

	if (!session->command || !command_reap(session->command, &status))
		return;
	if (!session->quitting && !g_spawn_check_wait_status(status, &outcome)) {
		message = g_strdup_printf("%s: %s", session->command->name, outcome->message);
		TELL(session, say, message);
	}
	end_measuring(session);
}

static gboolean on_signal(int fd, G_GNUC_UNUSED GIOCondition condition, void *data)
{
	struct session *session = data;
	struct signalfd_siginfo signal;

	if (read(fd, &signal, sizeof(signal)) != sizeof(signal))
		return G_SOURCE_CONTINUE;
	switch (signal.ssi_signo) {
	case SIGCHLD:
		on_child(session);
		break;
	case SIGWINCH:
		TELL(session, resize);
		break;
	case SIGTSTP:
		session_suspend(session);
		break;
	case SIGUSR2:
		recorder_signal(session->recorder);
		collector_order(session->collector, ORDER_REPORT);
		break;
	case SIGPIPE: /* the write that caused it fails too, and is dealt with there */
		break;
	default:
		session_quit(session);
	}
	return G_SOURCE_CONTINUE;
}

static gboolean on_output(int fd, G_GNUC_UNUSED GIOCondition condition, void *data)
{
	struct session *session = data;
	char bytes[1 << 14];
	ssize_t length = read(fd, bytes, sizeof(bytes));

	if (length > 0)
		TELL(session, output, bytes, length);
	return length > 0 || (length < 0 && errno == EAGAIN);
}

static void record(struct session *session, const struct notice *notice)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *saved = NULL;
	g_autofree char *message = NULL;
	bool cut = false;

	if (notice->kind == NOTICE_CUT) {
		session->cutting = false;
		recorder_cut(session->recorder, notice->snapshot, &error);
	} else if (!session->cutting && !session->quitting) {
		recorder_update(session->recorder, notice->snapshot, &cut, &error);
	}
	if (cut) {
		session->cutting = true;
		collector_order(session->collector, ORDER_CUT);
	}
	saved = recorder_take_saved(session->recorder);
	message = saved ? g_strdup_printf(_("saved %s"), saved) : NULL;
	if (error || message)
		TELL(session, say, error ? error->message : message);
}

static unsigned int after(struct session *session, uint64_t ns, GSourceFunc function)
{
	return g_timeout_add(MIN((ns + NS_PER_MS - 1) / NS_PER_MS, G_MAXUINT), function, session);
}

static void release_command(struct session *session)
{
	g_autoptr(GError) error = NULL;

	if (session->command && !session->quitting && !command_release(session->command, &error))
		give_up(session, error);
}

static void on_first_answer(struct session *session, const GError *error)
{
	session->begun = true;
	if (g_error_matches(error, FNTOP_ERROR, ERROR_CANCELLED))
		return;
	if (error) {
		give_up(session, error);
		return;
	}
	release_command(session);
	if (session->spec->duration)
		after(session, session->spec->duration, end_measuring);
}

/* The screens outlive the fault of a live source, but not that of a file. */
static void on_fault(struct session *session, const GError *error)
{
	if (session->front.stays && !session->spec->inputs)
		TELL(session, say, error->message);
	else
		give_up(session, error);
}

static void on_notice(void *data, const struct notice *notice)
{
	struct session *session = data;

	if (notice->snapshot) {
		snapshot_unref(session->snapshot);
		session->snapshot = snapshot_ref(notice->snapshot);
		record(session, notice);
	}
	TELL(session, notice, notice);
	if (notice->kind == NOTICE_ANSWER && !session->begun)
		on_first_answer(session, notice->error);
	else if (notice->kind == NOTICE_SUSPENDED && !session->quitting)
		stop_process(session);
	else if (notice->kind == NOTICE_STOPPED && session->quitting)
		g_main_loop_quit(session->loop);
	else if ((notice->kind == NOTICE_FINISHED || notice->kind == NOTICE_RESUMED) &&
		 notice->error)
		on_fault(session, notice->error);
	else if (notice->kind == NOTICE_FINISHED && !session->front.stays)
		session_quit(session);
}

static int catch_signals(void)
{
	static const int caught[] = { SIGINT,  SIGTERM,	 SIGHUP,  SIGQUIT, SIGCHLD,
				      SIGTSTP, SIGWINCH, SIGUSR2, SIGPIPE };
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
		sigaddset(&set, caught[i]);
	/* nohup ignores SIGHUP, and blocking it would let it through after all. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
		sigdelset(&set, SIGHUP);
	signal(SIGCHLD, SIG_DFL); /* if it is ignored, children vanish without a word */
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

struct session *session_new(const struct spec *spec, const struct front *front, GError **error)
{
	g_autoptr(session_t) session = g_new0(struct session, 1);
	struct rlimit files;

	session->front = *front;
	session->spec = spec_copy(spec);
	session->signals = catch_signals();
	session->loop = g_main_loop_new(NULL, false);
	if (spec->command) {
		session->command = command_start(spec, front->output, error);
		if (!session->command)
			return NULL;
	}
	/* Each hook takes a descriptor. The command keeps the limit that it was meant to have. */
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	/* The kernel would go on rounding thinly used memory up to huge pages. This too is inherited. */
	if (!spec->inputs)
		prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	session->recorder = recorder_new(spec, error);
	if (!session->recorder)
		return NULL;
	session->collector =
		collector_new(recorder_sink(session->recorder) ?: front->sink, on_notice, session);
	return g_steal_pointer(&session);
}

bool session_run(struct session *session, GError **error)
{
	g_unix_fd_add(session->signals, G_IO_IN, on_signal, session);
	if (session->command && session->front.output)
		g_unix_fd_add(session->command->output, G_IO_IN | G_IO_HUP, on_output, session);
	if (session->spec->delay) {
		release_command(session);
		session->delay = after(session, session->spec->delay, begin);
	} else {
		begin(session);
	}
	g_main_loop_run(session->loop);
	g_clear_pointer(&session->collector, collector_free);
	g_clear_pointer(&session->command, command_free);
	if (!session->error)
		return !session->snapshot ||
		       recorder_finish(session->recorder, session->snapshot, error);
	g_propagate_error(error, g_steal_pointer(&session->error));
	return false;
}

void session_free(struct session *session)
{
	if (!session)
		return;
	while (g_source_remove_by_user_data(session))
		continue;
	g_clear_pointer(&session->collector, collector_free);
	command_free(session->command);
	g_clear_pointer(&session->recorder, recorder_free);
	snapshot_unref(session->snapshot);
	spec_free(session->spec);
	g_main_loop_unref(session->loop);
	close(session->signals);
	g_free(session);
}
