/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/journal.h"

#include <unistd.h>

#include "kernel/control.h"

static GKeyFile *load(const char *journal)
{
	GKeyFile *entries = g_key_file_new();

	g_key_file_load_from_file(entries, journal, G_KEY_FILE_NONE, NULL);
	return entries;
}

static bool is_ours(GKeyFile *entries, const char *file, const char *current)
{
	g_autofree char *sealed = g_key_file_get_string(entries, file, "sealed", NULL);

	return g_key_file_has_group(entries, file) && (!sealed || g_strcmp0(sealed, current) == 0);
}

bool journal_note(const char *journal, const char *tracefs, const char *file, GError **error)
{
	g_autoptr(GKeyFile) entries = load(journal);
	g_autofree char *current = control_read(tracefs, file);

	if (!current)
		return fail(error, ERROR_UNSUPPORTED, _("cannot read %s in tracefs"), file);
	if (!is_ours(entries, file, current))
		g_key_file_set_string(entries, file, "found", current);
	g_key_file_remove_key(entries, file, "sealed", NULL);
	return g_key_file_save_to_file(entries, journal, error);
}

void journal_seal(const char *journal, const char *tracefs, const char *file)
{
	g_autoptr(GKeyFile) entries = load(journal);
	g_autofree char *current = control_read(tracefs, file);

	if (current) {
		g_key_file_set_string(entries, file, "sealed", current);
		g_key_file_save_to_file(entries, journal, NULL);
	}
}

bool journal_owns(const char *journal, const char *tracefs, const char *file)
{
	g_autoptr(GKeyFile) entries = load(journal);
	g_autofree char *current = control_read(tracefs, file);

	return is_ours(entries, file, current);
}

static bool undo(GKeyFile *entries, const char *tracefs, const char *file)
{
	g_autofree char *found = g_key_file_get_string(entries, file, "found", NULL);
	g_autofree char *current = found ? control_read(tracefs, file) : NULL;

	return !current || !is_ours(entries, file, current) || control_is(tracefs, file, found) ||
	       control_write(tracefs, file, found, NULL);
}

bool journal_undo(const char *journal, const char *tracefs)
{
	g_autoptr(GKeyFile) entries = load(journal);
	size_t count;
	g_auto(GStrv) files = g_key_file_get_groups(entries, &count);

	/* Clearing the filters under a tracer that still runs would trace everything. */
	if (!undo(entries, tracefs, "current_tracer"))
		return false;
	while (count--)
		undo(entries, tracefs, files[count]);
	unlink(journal);
	return true;
}
