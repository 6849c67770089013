/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The screens, as a terminal or a test sees them: keys go in and cells come out. */
#pragma once

#include "ui/ui.h"
#include "ui/widgets/canvas.h"

#define TICK_MS 250
#define KEY_SIZE 16

enum theme { THEME_ANY, THEME_DARK, THEME_LIGHT, THEME_MONO, THEMES };

/* A key is the character that it types, or a name: "Space", "Enter", "F1", "Ctrl-G". */
void ui_key(struct ui *ui, const char *key);
void ui_click(struct ui *ui, int x, int y);
void ui_hang_up(struct ui *ui);

/* While it wants them, a tick is due every TICK_MS. */
bool ui_wants_ticks(const struct ui *ui);
void ui_tick(struct ui *ui);

/* Whether anything has happened since the last drawing. */
bool ui_changed(const struct ui *ui);
/* The canvas belongs to `ui`. */
const struct canvas *ui_draw(struct ui *ui, int width, int height, bool ascii);
enum theme ui_theme(const struct ui *ui);
bool ui_wants_mouse(const struct ui *ui);
