/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The screens, as main sees them. All calls are made in the main thread. The screens know neither
 * kernel nor collector: they ask their host, and its answers come back later through ui_set_*().
 */
#pragma once

#include "model/catalog.h"
#include "model/snapshot.h"

struct ui_host {
	void *data;
	/* Measure this from now on. Each is answered, in order, by ui_spec_answered(). */
	void (*apply)(void *data, const struct spec *spec);
	/* End those that are not answered yet as soon as can be; they get ERROR_CANCELLED. */
	void (*cancel)(void *data);
	void (*reset)(void *data);
	/* Answered by ui_set_catalog(), which may be called more than once. */
	void (*list_names)(void *data);
	/* Count the calls of these functions for a moment. Answered by ui_set_activity(). */
	void (*count_calls)(void *data, GStrv functions);
	/* The format follows the extension. Without `replace`, a file there gives ERROR_EXISTS. */
	bool (*save)(void *data, struct snapshot *snapshot, const char *path, bool replace,
		     GError **error);
	void (*suspend)(void *data);
	void (*quit)(void *data);
	/* Stop reading the input files, and keep what has been read. */
	void (*stop_reading)(void *data);
	/* Replaces a file as the invoking user, and makes its folders. */
	bool (*write_file)(void *data, const char *path, const char *text, GError **error);
	/* These are lent for as long as the screens live, and may be NULL. */
	const char *config_folder; /* the invoking user's XDG_CONFIG_HOME */
	GStrv extensions; /* those that save() knows, each with its dot, the usual one first */
	const char *home; /* the invoking user's, for "~/" */
};

enum ui_screen { UI_PICKER, UI_LATENCY, UI_PROFILE, UI_CALLS, UI_TRACE };

/* `spec` is the one that the host has begun to apply; that too is answered. */
struct ui *ui_new(const struct ui_host *host, const struct spec *spec, enum ui_screen first);
void ui_free(struct ui *ui);

/* These take their own references and copies. */
void ui_set_snapshot(struct ui *ui, struct snapshot *snapshot);
void ui_set_catalog(struct ui *ui, struct catalog *catalog, const GError *error);
/* With an error, the last accepted spec still runs. */
void ui_spec_answered(struct ui *ui, const GError *error);
/* Of the oldest spec that is not answered. `total` is 0 if the steps cannot be counted. */
void ui_set_progress(struct ui *ui, unsigned int done, unsigned int total);
/* `counts` maps a function's name to GSIZE_TO_POINTER(calls a second). */
void ui_set_activity(struct ui *ui, GHashTable *counts, const GError *error);
/* Raw bytes that the launched command wrote. */
void ui_add_output(struct ui *ui, const char *bytes, size_t length);
void ui_notify(struct ui *ui, const char *message);

/*
 * Shows `ui` on the terminal, reading keys and drawing from GLib's default main context. It installs
 * no signal handler: main calls the functions below. A terminal that vanishes leads to quit(), as
 * does Ctrl-C, and Ctrl-Z leads to suspend(); neither key sends a signal. Messages must be UTF-8.
 */
struct terminal *terminal_open(struct ui *ui, GError **error);
void terminal_resize(struct terminal *terminal);
void terminal_leave(struct terminal *terminal); /* before the process stops */
void terminal_return(struct terminal *terminal);
void terminal_close(struct terminal *terminal);
