/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The terminal itself, through curses: cells go out and keys come in. */
#pragma once

#include "ui/screen.h"

struct input {
	enum { INPUT_IGNORED, INPUT_KEY, INPUT_CLICK } kind;
	char key[KEY_SIZE];
	int repeat;
	int x, y;
};

struct display *display_open(GError **error);
void display_close(struct display *display);
/* Gives the terminal back as it was found; the next display_show() takes it again. */
void display_leave(struct display *display);

int display_fd(const struct display *display);
bool display_read(struct input *input); /* false if nothing waits */

bool display_is_ascii(const struct display *display);
void display_measure(struct display *display, int *width, int *height);
void display_show(struct display *display, const struct canvas *canvas, enum theme theme,
		  bool mouse);
