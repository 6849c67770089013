/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Joins the screens to the terminal in GLib's main loop. Nothing runs while nothing changes. */
#include "ui/display.h"

#include <errno.h>
#include <glib-unix.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

struct terminal {
	GSource painter; /* ready whenever the screens have changed */
	struct ui *ui;
	struct display *display;
	unsigned int reader, ticker;
	bool away, damaged;
};

static gboolean tick(void *data)
{
	struct terminal *terminal = data;

	ui_tick(terminal->ui);
	if (ui_wants_ticks(terminal->ui))
		return G_SOURCE_CONTINUE;
	terminal->ticker = 0;
	return G_SOURCE_REMOVE;
}

static void paint(struct terminal *terminal)
{
	struct ui *ui = terminal->ui;
	const struct canvas *canvas;
	int width, height;

	terminal->damaged = false;
	display_measure(terminal->display, &width, &height);
	canvas = ui_draw(ui, width, height, display_is_ascii(terminal->display));
	display_show(terminal->display, canvas, ui_theme(ui), ui_wants_mouse(ui));
	if (!terminal->ticker && ui_wants_ticks(ui))
		terminal->ticker = g_timeout_add(TICK_MS, tick, terminal);
}

static gboolean needs_paint(GSource *source, G_GNUC_UNUSED int *timeout)
{
	const struct terminal *terminal = (struct terminal *)source;

	return !terminal->away && (terminal->damaged || ui_changed(terminal->ui));
}

static gboolean dispatch_paint(GSource *source, G_GNUC_UNUSED GSourceFunc callback,
			       G_GNUC_UNUSED void *data)
{
	if (needs_paint(source, NULL))
		paint((struct terminal *)source);
	return G_SOURCE_CONTINUE;
}

static gboolean read_keys(int fd, GIOCondition condition, void *data)
{
	struct terminal *terminal = data;
	struct input input;
	char none;

	/* A terminal that is gone, or that is no longer ours, stays ready for ever. */
	if (condition & (G_IO_HUP | G_IO_ERR | G_IO_NVAL) ||
	    (read(fd, &none, 0) < 0 && errno == EIO)) {
		terminal->reader = 0;
		terminal->away = true;
		ui_hang_up(terminal->ui);
		return G_SOURCE_REMOVE;
	}
	while (!terminal->away && display_read(&input)) {
		if (input.kind == INPUT_CLICK)
			ui_click(terminal->ui, input.x, input.y);
		for (int i = 0; input.kind == INPUT_KEY && i < input.repeat; i++)
			ui_key(terminal->ui, input.key);
	}
	return G_SOURCE_CONTINUE;
}

static void listen_to_keys(struct terminal *terminal)
{
	terminal->reader = g_unix_fd_add(display_fd(terminal->display),
					 G_IO_IN | G_IO_HUP | G_IO_ERR, read_keys, terminal);
}

struct terminal *terminal_open(struct ui *ui, GError **error)
{
	static const GSourceFuncs painting = { .prepare = needs_paint, .dispatch = dispatch_paint };
	struct display *display = display_open(error);
	struct terminal *terminal;

	if (!display)
		return NULL;
	terminal = (struct terminal *)g_source_new((GSourceFuncs *)&painting, sizeof(*terminal));
	/*
	 * Keys must not queue behind the readers of the kernel's buffers, which stay a little below this
	 * rank. Threads that start later do long work, and must not inherit it.
	 */
	sched_setscheduler(0, sched_getscheduler(0) | SCHED_RESET_ON_FORK,
			   &(struct sched_param){ 0 });
	setpriority(PRIO_PROCESS, 0, PRIO_MIN);
	terminal->ui = ui;
	terminal->display = display;
	g_source_attach(&terminal->painter, NULL);
	listen_to_keys(terminal);
	paint(terminal);
	return terminal;
}

void terminal_resize(struct terminal *terminal)
{
	terminal->damaged = true;
}

void terminal_leave(struct terminal *terminal)
{
	terminal->away = true;
	g_clear_handle_id(&terminal->reader, g_source_remove);
	display_leave(terminal->display);
}

void terminal_return(struct terminal *terminal)
{
	/* After a SIGSTOP there was no leaving, and the shell has had the terminal. */
	terminal_leave(terminal);
	terminal->away = false;
	listen_to_keys(terminal);
	paint(terminal);
}

void terminal_close(struct terminal *terminal)
{
	g_clear_handle_id(&terminal->reader, g_source_remove);
	g_clear_handle_id(&terminal->ticker, g_source_remove);
	display_close(terminal->display);
	g_source_destroy(&terminal->painter);
	g_source_unref(&terminal->painter);
}
