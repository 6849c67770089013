/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The only file that knows curses. */
#define NCURSES_WIDECHAR 1
#include "ui/display.h"

#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ESCAPE_MS 25
#define WHEEL_ROWS 3
#define DEFAULT (-1)

struct display {
	SCREEN *screen;
	FILE *keyboard;
	bool ascii, coloured, mouse;
	enum theme theme;
	struct cell *shown; /* NULL if curses must be told every row */
};

struct style {
	attr_t attributes;
	short colours[THEME_MONO];
};

/*
 * Backgrounds stay the terminal's own. There is no black, white or bold colour: the first two
 * vanish on some theme, and Solarized turns the last to grey.
 */
static const struct style styles[ROLES] = {
	[ROLE_PLAIN] = { A_NORMAL, { DEFAULT, DEFAULT, DEFAULT } },
	[ROLE_FAINT] = { A_DIM, { DEFAULT, DEFAULT, DEFAULT } },
	[ROLE_STRONG] = { A_BOLD, { DEFAULT, DEFAULT, DEFAULT } },
	[ROLE_ACCENT] = { A_BOLD, { COLOR_CYAN, COLOR_CYAN, COLOR_BLUE } },
	[ROLE_GOOD] = { A_NORMAL, { COLOR_GREEN, COLOR_GREEN, COLOR_GREEN } },
	[ROLE_WARNING] = { A_BOLD, { COLOR_MAGENTA, COLOR_YELLOW, COLOR_MAGENTA } },
	[ROLE_BAD] = { A_BOLD, { COLOR_RED, COLOR_RED, COLOR_RED } },
	[ROLE_BAR] = { A_NORMAL, { COLOR_GREEN, COLOR_GREEN, COLOR_BLUE } },
};

/* The sequences are those that terminals send although their TERM promises others. */
static const struct {
	int code;
	const char *name, *sequences[3];
} named_keys[] = {
	{ KEY_UP, "Up", { "\033[A" } },
	{ KEY_DOWN, "Down", { "\033[B" } },
	{ KEY_RIGHT, "Right", { "\033[C" } },
	{ KEY_LEFT, "Left", { "\033[D" } },
	{ KEY_HOME, "Home", { "\033[H", "\033OH", "\033[1~" } },
	{ KEY_END, "End", { "\033[F", "\033OF", "\033[4~" } },
	{ KEY_PPAGE, "PgUp", { "\033[5~" } },
	{ KEY_NPAGE, "PgDn", { "\033[6~" } },
	{ KEY_DC, "Delete", { "\033[3~" } },
	{ KEY_BTAB, "Shift-Tab", { "\033[Z" } },
	{ KEY_BACKSPACE, "Backspace" },
	{ KEY_ENTER, "Enter" },
	{ KEY_F(1), "F1", { "\033OP", "\033[11~" } },
	{ KEY_F(2), "F2", { "\033OQ", "\033[12~" } },
	{ KEY_F(3), "F3", { "\033OR", "\033[13~" } },
	{ KEY_F(4), "F4", { "\033OS", "\033[14~" } },
	{ KEY_F(5), "F5", { "\033[15~" } },
	{ KEY_F(6), "F6", { "\033[17~" } },
	{ KEY_F(7), "F7", { "\033[18~" } },
	{ KEY_F(8), "F8", { "\033[19~" } },
	{ KEY_F(9), "F9", { "\033[20~" } },
	{ KEY_F(10), "F10", { "\033[21~" } },
};

static void set_up_keys(void)
{
	raw();
	noecho();
	nonl();
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	typeahead(-1);
	mouseinterval(0);
	if (!g_getenv("ESCDELAY"))
		set_escdelay(ESCAPE_MS);
	for (size_t i = 0; i < G_N_ELEMENTS(named_keys); i++)
		for (size_t n = 0; n < 3 && named_keys[i].sequences[n]; n++)
			if (!key_defined(named_keys[i].sequences[n]))
				define_key(named_keys[i].sequences[n], named_keys[i].code);
}

struct display *display_open(GError **error)
{
	/* Standard input may be a trace that is being read. */
	FILE *keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	const char *no_colour = g_getenv("NO_COLOR"), *name = g_getenv("TERM");
	struct display *display;

	if (!keyboard)
		return fail_null(error, ERROR_FAILED,
				 _("cannot read keys: %s; --stdio prints text"), g_strerror(errno));
	display = g_new(struct display, 1);
	*display = (struct display){ newterm(NULL, stdout, keyboard), keyboard, .theme = THEMES };
	if (!display->screen || !tigetstr("cup")) {
		display_close(display);
		return fail_null(
			error, ERROR_FAILED,
			_("cannot draw on a terminal of type '%s'; set TERM, or use --stdio"),
			name ? name : "");
	}
	display->ascii = !g_str_equal(nl_langinfo(CODESET), "UTF-8");
	display->coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
			    use_default_colors() == OK;
	set_up_keys();
	/* Until it has once been ended, ncurses makes a system call for each move of the cursor. */
	endwin();
	return display;
}

void display_leave(struct display *display)
{
	g_clear_pointer(&display->shown, g_free);
	if (!isendwin())
		endwin();
}

void display_close(struct display *display)
{
	if (display->screen) {
		display_leave(display);
		delscreen(display->screen);
	}
	if (display->keyboard != stdin)
		fclose(display->keyboard);
	g_free(display);
}

int display_fd(const struct display *display)
{
	return fileno(display->keyboard);
}

bool display_is_ascii(const struct display *display)
{
	return display->ascii;
}

static void name_key(struct input *input, const char *name, int repeat)
{
	input->kind = INPUT_KEY;
	input->repeat = repeat;
	g_strlcpy(input->key, name, sizeof(input->key));
}

static void read_mouse(struct input *input)
{
	MEVENT event;

	if (getmouse(&event) != OK)
		return;
	if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
		name_key(input, event.bstate & BUTTON4_PRESSED ? "Up" : "Down", WHEEL_ROWS);
	else if (event.bstate & BUTTON1_PRESSED)
		*input = (struct input){ INPUT_CLICK, .x = event.x, .y = event.y };
}

static void name_character(struct input *input, gunichar character)
{
	static const char *const names[0x80] = {
		['\b'] = "Backspace", [0x7f] = "Backspace", ['\t'] = "Tab",  ['\n'] = "Enter",
		['\r'] = "Enter",     [033] = "Esc",	    [' '] = "Space",
	};
	char text[8] = "";

	if (character < G_N_ELEMENTS(names) && names[character]) {
		name_key(input, names[character], 1);
	} else if (character == ('L' & 0x1f)) {
		clearok(curscr, TRUE);
		name_key(input, "Ctrl-L", 1);
	} else if (character < ' ') {
		g_snprintf(text, sizeof(text), "Ctrl-%c", '@' + character);
		name_key(input, text, 1);
	} else if (g_unichar_isprint(character)) {
		g_unichar_to_utf8(character, text);
		name_key(input, text, 1);
	}
}

/* Swallows a control sequence that curses does not know, lest its letters act as keys. */
static bool skip_sequence(void)
{
	int next = getch();

	if (next != '[') {
		if (next != ERR)
			ungetch(next);
		return false;
	}
	do
		next = getch();
	while (next >= ' ' && next < '@');
	return true;
}

bool display_read(struct input *input)
{
	wint_t code;
	int kind = get_wch(&code);

	*input = (struct input){ INPUT_IGNORED };
	if (kind == OK && !(code == 033 && skip_sequence()))
		name_character(input, code);
	else if (kind == KEY_CODE_YES && code == KEY_MOUSE)
		read_mouse(input);
	for (size_t i = 0; kind == KEY_CODE_YES && i < G_N_ELEMENTS(named_keys); i++)
		if (named_keys[i].code == (int)code)
			name_key(input, named_keys[i].name, 1);
	return kind != ERR;
}

void display_measure(struct display *display, int *width, int *height)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col &&
	    is_term_resized(size.ws_row, size.ws_col)) {
		resize_term(size.ws_row, size.ws_col);
		clearok(curscr, TRUE);
		g_clear_pointer(&display->shown, g_free);
	}
	getmaxyx(stdscr, *height, *width);
}

static void set_theme(struct display *display, enum theme theme)
{
	display->theme = theme;
	for (short role = 0; theme != THEME_MONO && role < ROLES; role++)
		init_pair(role + 1, styles[role].colours[theme], DEFAULT);
	g_clear_pointer(&display->shown, g_free);
}

static void show_cell(const struct display *display, struct cell cell, int x, int y)
{
	const struct style *style = &styles[cell.role];
	bool coloured = display->theme != THEME_MONO && style->colours[display->theme] != DEFAULT;
	attr_t attributes = coloured ? A_NORMAL : style->attributes;
	cchar_t glyph;

	setcchar(&glyph, (wchar_t[]){ cell.character, 0 },
		 attributes | (cell.reverse ? A_REVERSE : 0), coloured ? cell.role + 1 : 0, NULL);
	mvadd_wch(y, x, &glyph);
}

/* `shown` is the row that curses has, or NULL. */
static void show_row(const struct display *display, const struct cell *cells,
		     const struct cell *shown, int y, int width)
{
	for (int x = 0; x < width; x++)
		if (cells[x].character &&
		    (!shown || memcmp(&cells[x], &shown[x], sizeof(*cells)) != 0))
			show_cell(display, cells[x], x, y);
}

void display_show(struct display *display, const struct canvas *canvas, enum theme theme,
		  bool mouse)
{
	size_t row_size = canvas->width * sizeof(struct cell);

	if (!display->coloured)
		theme = THEME_MONO;
	if (theme != display->theme)
		set_theme(display, theme);
	if (mouse != display->mouse)
		mousemask(mouse ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
	display->mouse = mouse;
	for (int y = 0; y < canvas->height; y++) {
		const struct cell *row = canvas->cells + y * canvas->width;
		const struct cell *shown =
			display->shown ? display->shown + y * canvas->width : NULL;

		if (!shown || memcmp(row, shown, row_size) != 0)
			show_row(display, row, shown, y, canvas->width);
	}
	g_free(display->shown);
	display->shown = g_memdup2(canvas->cells, row_size * canvas->height);
	leaveok(stdscr, canvas->caret_y < 0);
	if (canvas->caret_y >= 0)
		move(canvas->caret_y, canvas->caret_x);
	refresh();
	curs_set(canvas->caret_y >= 0);
}
