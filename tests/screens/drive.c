/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * drive COMMAND... <SCRIPT: runs a program in an emulated 80x24 terminal, as a user would.
 *
 *   keys WORD...    press keys: names such as Enter and Ctrl-G, or else text to type
 *   type TEXT       type the rest of the line
 *   click TEXT      click where the screen shows this
 *   budget N        fail if more than N keys are pressed from here on
 *   wait REGEX      until the screen matches; `gone` until it does not
 *   run COMMAND     a shell command, with $PID, the text in $SCREEN and all bytes in the file $RAW
 *   resize W H      change the window's size
 *   hangup          take the terminal away
 *   restored        until the terminal is in the state in which it began
 *   exit STATUS     until the program has ended so; 128 + N for a signal
 *   print           print the screen
 *   lap LABEL       print the microseconds from the last key, or the start, to the last `wait`
 *
 * Each line has $PATIENCE seconds, by default 60.
 */
#include <err.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <pty.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>
#include <vterm.h>

#define PAUSE_MS 30
#define FRAME_GAP_MS 3 /* what follows a longer silence is another frame */

struct session {
	VTerm *term;
	int master, raw;
	char *raw_path;
	pid_t pid;
	struct termios modes;
	bool alternate, hidden_cursor, mouse;
	bool silent; /* nothing has the terminal open any more */
	int budget;
	int64_t acted, heard, matched, deadline;
	const char *line;
};

static const char *const sequences[][2] = {
	{ "Enter", "\r" },     { "Esc", "\033" },	    { "Tab", "\t" },
	{ "Space", " " },      { "Backspace", "\177" },	    { "Delete", "\033[3~" },
	{ "Up", "\033OA" },    { "Down", "\033OB" },	    { "Right", "\033OC" },
	{ "Left", "\033OD" },  { "Home", "\033[1~" },	    { "End", "\033OF" },
	{ "PgUp", "\033[5~" }, { "PgDn", "\033[6~" },	    { "F1", "\033OP" },
	{ "F10", "\033[21~" }, { "Unknown", "\033[99;7q" },
};

static char *screen_text(const struct session *session)
{
	GString *text = g_string_new(NULL);
	int rows, columns;

	vterm_get_size(session->term, &rows, &columns);
	for (int row = 0; row < rows; row++) {
		char line[4096];
		size_t length = vterm_screen_get_text(vterm_obtain_screen(session->term), line,
						      sizeof(line) - 1,
						      (VTermRect){ row, row + 1, 0, columns });

		line[MIN(length, sizeof(line) - 1)] = '\0';
		g_string_append_printf(text, "%s\n", g_strchomp(line));
	}
	return g_string_free(text, FALSE);
}

static void print(struct session *session, G_GNUC_UNUSED const char *argument)
{
	g_autofree char *text = screen_text(session);

	fputs(text, stdout);
}

static G_NORETURN void give_up(struct session *session, const char *reason)
{
	print(session, NULL);
	if (session->pid)
		kill(session->pid, SIGKILL);
	unlink(session->raw_path);
	errx(1, "%s: %s", session->line, reason);
}

/* Takes in what the program draws until it has paused for `gap_ms`. */
static void pump_until(struct session *session, int gap_ms)
{
	struct pollfd ready = { session->master, POLLIN };
	char bytes[16384];

	if (g_get_monotonic_time() > session->deadline)
		give_up(session, "it did not happen");
	for (int wait = PAUSE_MS;
	     poll(&ready, 1, wait) > 0 && g_get_monotonic_time() <= session->deadline;
	     wait = gap_ms) {
		ssize_t length = read(session->master, bytes, sizeof(bytes));

		session->silent = length <= 0;
		if (session->silent) {
			g_usleep(PAUSE_MS * 1000);
			return;
		}
		if (write(session->raw, bytes, length) != length)
			give_up(session, "the output cannot be kept");
		vterm_input_write(session->term, bytes, length);
		session->heard = g_get_monotonic_time();
	}
}

/* The long pause makes sure that no half-drawn screen is judged. */
static void pump(struct session *session)
{
	pump_until(session, PAUSE_MS);
}

static void send_bytes(struct session *session, const char *bytes, int presses)
{
	session->budget -= presses;
	if (session->budget < 0)
		give_up(session, "that is too many keys");
	session->acted = g_get_monotonic_time();
	if (write(session->master, bytes, strlen(bytes)) < 0)
		give_up(session, "the terminal takes no keys");
}

static void type(struct session *session, const char *text)
{
	send_bytes(session, text, g_utf8_strlen(text, -1));
}

static void press(struct session *session, const char *word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sequences); i++) {
		if (g_str_equal(word, sequences[i][0])) {
			send_bytes(session, sequences[i][1], 1);
			return;
		}
	}
	if (g_str_has_prefix(word, "Ctrl-"))
		send_bytes(session, (char[]){ word[strlen("Ctrl-")] & 0x1f, 0 }, 1);
	else
		type(session, word);
}

static void keys(struct session *session, const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, " ", -1);

	for (GStrv word = words; *word; word++)
		press(session, *word);
}

static void await_match(struct session *session, const char *pattern, bool wanted)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
	bool held = false;

	/* The frame that answers is timed, and not the routine one that may follow it closely. */
	for (bool first = true; regex; first = false) {
		g_autofree char *text = screen_text(session);
		bool holds = g_regex_match(regex, text, 0, NULL) == wanted;

		if (holds && !held)
			session->matched = session->heard;
		if (holds && (held || first))
			return;
		if (!holds && session->silent)
			give_up(session, "the program has ended");
		held = holds;
		pump_until(session, holds ? PAUSE_MS : FRAME_GAP_MS);
	}
	give_up(session, "that is no regular expression");
}

static void await_text(struct session *session, const char *pattern)
{
	await_match(session, pattern, true);
}

static void await_absence(struct session *session, const char *pattern)
{
	await_match(session, pattern, false);
}

static void click(struct session *session, const char *label)
{
	g_autofree char *text = screen_text(session);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	for (int y = 0; lines[y] && session->mouse; y++) {
		const char *at = strstr(lines[y], label);
		char report[64] = "";

		if (at) {
			vterm_mouse_move(session->term, y, g_utf8_pointer_to_offset(lines[y], at),
					 0);
			vterm_mouse_button(session->term, 1, true, 0);
			vterm_mouse_button(session->term, 1, false, 0);
			vterm_output_read(session->term, report, sizeof(report) - 1);
			send_bytes(session, report, 1);
			return;
		}
	}
	give_up(session, "that cannot be clicked");
}

static int await_child(struct session *session, pid_t pid)
{
	int status;

	while (waitpid(pid, &status, WNOHANG) != pid)
		pump(session);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void run(struct session *session, const char *command)
{
	g_autofree char *text = screen_text(session), *pid = g_strdup_printf("%d", session->pid);
	pid_t child = fork();

	if (!child) {
		setenv("SCREEN", text, 1);
		setenv("PID", pid, 1);
		setenv("RAW", session->raw_path, 1);
		setenv("MOUSE", session->mouse ? "taken" : "free", 1);
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		execlp("bash", "bash", "-c", command, NULL);
		_exit(127);
	}
	if (await_child(session, child))
		give_up(session, "it failed");
}

static void resize(struct session *session, const char *size)
{
	char *rest;
	struct winsize window = { .ws_col = strtol(size, &rest, 10) };

	window.ws_row = strtol(rest, NULL, 10);
	vterm_set_size(session->term, window.ws_row, window.ws_col);
	ioctl(session->master, TIOCSWINSZ, &window);
}

static void hang_up(struct session *session, G_GNUC_UNUSED const char *argument)
{
	close(session->master);
	session->master = -1;
}

static void await_restored(struct session *session, G_GNUC_UNUSED const char *argument)
{
	const struct termios *first = &session->modes;
	struct termios now;

	while (session->alternate || session->hidden_cursor || session->mouse ||
	       tcgetattr(session->master, &now) || now.c_lflag != first->c_lflag ||
	       now.c_iflag != first->c_iflag || now.c_oflag != first->c_oflag)
		pump(session);
}

static void await_exit(struct session *session, const char *wanted)
{
	g_autofree char *status = g_strdup_printf("%d", await_child(session, session->pid));

	session->pid = 0;
	pump(session);
	if (!g_str_equal(status, wanted))
		give_up(session, status);
}

static void budget(struct session *session, const char *count)
{
	session->budget = strtol(count, NULL, 10);
}

static void lap(struct session *session, const char *label)
{
	printf("%s\t%" G_GINT64_FORMAT "\n", label, session->matched - session->acted);
}

static const struct {
	const char *name;
	void (*run)(struct session *session, const char *argument);
} commands[] = {
	{ "keys", keys },
	{ "type", type },
	{ "click", click },
	{ "budget", budget },
	{ "wait", await_text },
	{ "gone", await_absence },
	{ "run", run },
	{ "resize", resize },
	{ "hangup", hang_up },
	{ "exit", await_exit },
	{ "print", print },
	{ "lap", lap },
	{ "restored", await_restored },
};

static int note_property(VTermProp property, VTermValue *value, void *data)
{
	struct session *session = data;

	if (property == VTERM_PROP_ALTSCREEN)
		session->alternate = value->boolean;
	else if (property == VTERM_PROP_CURSORVISIBLE)
		session->hidden_cursor = !value->boolean;
	else if (property == VTERM_PROP_MOUSE)
		session->mouse = value->number;
	return 1;
}

static void start(struct session *session, char **command)
{
	static const VTermScreenCallbacks callbacks = { .settermprop = note_property };
	struct winsize window = { 24, 80 };
	VTermScreen *screen;
	int slave;

	session->term = vterm_new(window.ws_row, window.ws_col);
	vterm_set_utf8(session->term, 1);
	screen = vterm_obtain_screen(session->term);
	vterm_screen_set_callbacks(screen, &callbacks, session);
	vterm_screen_enable_altscreen(screen, 1);
	vterm_screen_reset(screen, 1);
	session->raw = g_file_open_tmp(NULL, &session->raw_path, NULL);
	if (openpty(&session->master, &slave, NULL, NULL, &window) ||
	    tcgetattr(slave, &session->modes))
		err(1, "openpty");
	fcntl(session->master, F_SETFD, FD_CLOEXEC);
	session->acted = g_get_monotonic_time();
	session->pid = fork();
	if (!session->pid) {
		/* libvterm lacks xterm's code for repeating a character. */
		setenv("TERM", "tmux-256color", 1);
		setenv("LC_ALL", "C.UTF-8", 1);
		login_tty(slave);
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	close(slave);
}

int main(int argc, char **argv)
{
	struct session session = { .budget = INT_MAX };
	long patience = strtol(getenv("PATIENCE") ?: "60", NULL, 10);
	char line[4096];

	if (argc < 2)
		errx(2, "usage: drive COMMAND... <SCRIPT");
	setvbuf(stdout, NULL, _IOLBF, 0);
	start(&session, argv + 1);
	while (fgets(line, sizeof(line), stdin)) {
		g_auto(GStrv) words = g_strsplit(session.line = g_strstrip(line), " ", 2);
		size_t i = 0;

		if (!*line || *line == '#')
			continue;
		while (i < G_N_ELEMENTS(commands) && !g_str_equal(commands[i].name, words[0]))
			i++;
		if (i == G_N_ELEMENTS(commands))
			give_up(&session, "there is no such command");
		session.deadline = g_get_monotonic_time() + patience * G_TIME_SPAN_SECOND;
		commands[i].run(&session, words[1] ? words[1] : "");
	}
	if (session.pid)
		give_up(&session, "the script ends before the program");
	unlink(session.raw_path);
	g_free(session.raw_path);
	vterm_free(session.term);
	return 0;
}
