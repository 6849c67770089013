/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ui/widgets/editor.h"

#define EDITOR_MAX_BYTES 4096

const char *key_text(const char *key)
{
	if (g_str_equal(key, "Space"))
		return " ";
	return g_utf8_strlen(key, -1) == 1 ? key : NULL;
}

void editor_set(struct line_editor *editor, const char *text, bool offered)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	editor->text = editor->text ? g_string_assign(editor->text, valid) : g_string_new(valid);
	editor->caret = editor->text->len;
	editor->offered = offered;
}

void editor_clear(struct line_editor *editor)
{
	if (editor->text)
		g_string_free(g_steal_pointer(&editor->text), TRUE);
}

static size_t before_caret(const struct line_editor *editor)
{
	const char *text = editor->text->str;

	return editor->caret ? (size_t)(g_utf8_prev_char(text + editor->caret) - text) : 0;
}

static size_t word_start(const struct line_editor *editor)
{
	size_t start = before_caret(editor);

	while (start && !strchr(" _/.,:", editor->text->str[start - 1]))
		start--;
	return start;
}

static void erase_from(struct line_editor *editor, size_t start)
{
	g_string_erase(editor->text, start, editor->caret - start);
	editor->caret = start;
}

static void insert(struct line_editor *editor, const char *text)
{
	if (editor->offered)
		erase_from(editor, 0);
	if (editor->text->len >= EDITOR_MAX_BYTES)
		return;
	g_string_insert(editor->text, editor->caret, text);
	editor->caret += strlen(text);
}

bool editor_key(struct line_editor *editor, const char *key)
{
	const char *text = editor->text->str, *at = text + editor->caret;

	if (key_text(key))
		insert(editor, key_text(key));
	else if (g_str_equal(key, "Backspace"))
		erase_from(editor, before_caret(editor));
	else if (g_str_equal(key, "Ctrl-W"))
		erase_from(editor, word_start(editor));
	else if (g_str_equal(key, "Ctrl-U"))
		erase_from(editor, 0);
	else if (g_str_equal(key, "Left"))
		editor->caret = before_caret(editor);
	else if (g_str_equal(key, "Right"))
		editor->caret = (*at ? g_utf8_next_char(at) : at) - text;
	else if (g_str_equal(key, "Ctrl-A"))
		editor->caret = 0;
	else if (g_str_equal(key, "Ctrl-E"))
		editor->caret = editor->text->len;
	else
		return false;
	editor->offered = false;
	return true;
}

void editor_draw(const struct line_editor *editor, struct area area)
{
	g_autofree char *head = g_strndup(editor->text->str, editor->caret);
	const char *shown =
		g_utf8_offset_to_pointer(head, MAX(0, g_utf8_strlen(head, -1) - area.width));
	struct area text = area;

	while (*shown && text_columns(shown) >= area.width)
		shown = g_utf8_next_char(shown);
	area_write(&area, ROLE_STRONG, shown);
	if (editor->offered)
		area_highlight(area_left(&text, area.x - text.x));
	area_caret(area);
	area_write(&area, ROLE_STRONG, editor->text->str + editor->caret);
}
