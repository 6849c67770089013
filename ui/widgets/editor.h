/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One line of typed text. Keys are named as in the table of actions. */
#pragma once

#include "ui/widgets/canvas.h"

struct line_editor {
	GString *text;
	size_t caret; /* a byte offset */
	bool offered; /* the text is a suggestion, which typing replaces */
};

void editor_set(struct line_editor *editor, const char *text, bool offered);
void editor_clear(struct line_editor *editor);
/* Returns whether the key was one for editing. */
bool editor_key(struct line_editor *editor, const char *key);
void editor_draw(const struct line_editor *editor, struct area area);

/* The text that a key types, or NULL. */
const char *key_text(const char *key);
