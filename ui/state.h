/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that the screens remember, and what their parts do for each other. Private to ui/. */
#pragma once

#include "model/columns.h"
#include "model/contrast.h"
#include "ui/preferences.h"
#include "ui/screen.h"
#include "ui/widgets/editor.h"
#include "ui/widgets/sheet.h"

enum view_id {
	VIEW_WATCHES,
	VIEW_HISTOGRAM,
	VIEW_HEAT,
	VIEW_PARTS,
	VIEW_WAITS,
	VIEW_WATCH_CHANGES,
	VIEW_PROFILE,
	VIEW_TREE,
	VIEW_FLAME,
	VIEW_CALLERS,
	VIEW_PROFILE_CHANGES,
	VIEW_CALLS,
	VIEW_CALL,
	VIEW_CONTRAST,
	VIEW_TRACE,
	VIEW_PICKER,
	VIEW_BY,
	VIEW_OPTIONS,
	VIEW_DETAILS,
	VIEW_OUTPUT,
	VIEW_HELP,
	VIEWS
};

#define IN(view) (1U << VIEW_##view)
#define IN_ALL ((1U << VIEWS) - 1)
#define SCREENS (UI_TRACE + 1)

struct view {
	enum ui_screen screen; /* UI_PICKER for a view that lies over any screen */
	int sort; /* of its sheet, at first */
	/* Fills and arranges its sheet. May be NULL. */
	void (*build)(struct ui *ui, struct sheet *sheet);
	void (*draw)(struct ui *ui, struct area area);
	void (*back)(struct ui *ui); /* Esc; may be NULL */
	bool types; /* letters go to `query`, not to actions */
};

extern const struct view *const views[VIEWS];

/* A question on the last line. */
struct prompt {
	char *label; /* NULL if there is none */
	struct line_editor editor;
	bool yes_or_no;
	void (*accept)(struct ui *ui, const char *text);
	void (*change)(struct ui *ui, const char *text); /* NULL text: cancelled. May be NULL */
	void (*complete)(struct ui *ui); /* Tab; may be NULL */
};

/* One step down into a graph, which Esc undoes. */
struct descent {
	GStrv roots;
	unsigned int graph;
	enum view_id from;
	enum ui_screen to;
};

enum purpose { PICK_WATCH, PICK_ROOT, PICK_END };

struct picker {
	struct finder *kernel, *seen; /* of the catalog, and of the functions in a graph */
	char *failure; /* why there is no catalog */
	bool counting;
	enum purpose purpose;
	char *begin; /* the event whose end is asked for */
	char *under; /* the root whose functions are listed */
	struct descent before; /* the graph that ran before that */
	GHashTable *activity;
	GPtrArray *offers; /* struct entry: rows that are in no catalog */
	unsigned int matches;
	unsigned int close_rows; /* the first rows, which match more than loosely */
};

#define GAUGE_MARKS 4

/* What the bars of one histogram are drawn against. */
struct gauge {
	uint64_t count, tallest;
	uint64_t marks[GAUGE_MARKS]; /* percentiles */
};

struct latency {
	enum view_id pane;
	GArray *bars; /* struct bar */
	GArray *zooms; /* struct layout */
	uint64_t zoomed; /* the row of the watch that `zooms` are of */
	struct gauge gauge; /* of `bars` */
	int lines; /* that the histogram has on the screen */
	GPtrArray *narrowings; /* for each filter that Enter added, the breakdown before it */
};

/* The way down from a node of the graph. */
struct fork {
	uint32_t last_child, earlier_sibling; /* or NODE_NONE */
	uint32_t children;
};

struct profile {
	GArray *forks; /* struct fork, for each node */
	GArray *weights; /* uint64_t, for each node: the width of its box in the flame graph */
	GArray *ids; /* uint64_t, for each function */
	struct column_scale scale;
	GArray *descents; /* struct descent */
	char *callee; /* whose callers are shown */
	GPtrArray *tallies; /* of the callers' rows that sum several nodes */
	enum view_id callers_from;
	uint64_t flame_root; /* 0 for all */
	GArray *boxes; /* where the flame graph drew its rows */
};

struct calls {
	bool of_graph;
	struct bar range; /* `high` is 0 for all */
	struct call *opened;
	struct contrast *contrast;
	uint64_t contrasted; /* a signature of the calls that it was made from */
};

/* Lines of a trace, with their folds. */
struct listing {
	struct trace *trace;
	GArray *items;
	GHashTable *folds; /* by serial, where they differ from `fold_depth` */
	bool has_folds; /* spares a look at them for each line */
	int fold_depth; /* calls from this depth on are folded */
	bool held; /* it does not follow the snapshots */
	bool for_key; /* a key is being handled, and may go to any line */
	uint32_t skipped; /* the oldest lines, which have no item */
};

/* What was counted since the baseline. */
struct comparison {
	struct snapshot *since; /* NULL until it is needed */
	GArray *watches, *functions; /* struct change */
};

/* An action with a label, and the first key that leads to it in the view. */
struct offer {
	const struct action *action;
	char key[KEY_SIZE];
};

struct hotspot {
	struct area area;
	char key[KEY_SIZE];
};

struct ui {
	struct ui_host host;
	struct preferences preferences;

	struct spec *spec; /* the newest that was asked for */
	struct spec *accepted;
	struct spec *unconfirmed; /* waits for a yes */
	GQueue pending; /* struct spec, not answered yet */
	int waited; /* ticks since the host was last idle */
	unsigned int steps_done, steps;
	bool cancelling; /* the newest of `pending` only goes back to what ran before */
	bool from_picker; /* a rejection leads back there */

	struct snapshot *snapshot; /* the one on show; never NULL */
	struct snapshot *newest;
	struct snapshot *baseline;
	struct comparison comparison;
	bool paused, started;

	enum view_id view, beneath[VIEWS], last[SCREENS];
	struct sheet sheets[VIEWS];
	GStringChunk *strings[VIEWS]; /* names of rows that are in no snapshot */
	unsigned int stale; /* the sheets that must be filled again */

	struct line_editor query;
	struct prompt prompt;
	const struct setting *edited;
	char *save_path;
	struct snapshot *unsaved;
	char *notice;
	enum role notice_role;
	int notice_ticks; /* 0: until the next key */
	GString *output;

	struct picker picker;
	struct latency latency;
	struct profile profile;
	struct calls calls;
	struct listing trace, call;

	struct canvas canvas;
	GArray *hotspots;
	GArray *offers[VIEWS]; /* struct offer; NULL until the view is drawn */
	bool changed;
};

/* ui.c */
void ui_invalidate(struct ui *ui);
struct sheet *ui_sheet(struct ui *ui, enum view_id view); /* filled from the snapshot on show */
/* A string that lasts until that sheet is filled again. */
const char *ui_keep(struct ui *ui, const struct sheet *sheet, const char *text);
void ui_say(struct ui *ui, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ui_complain(struct ui *ui, const char *message);
void ui_toggle_pause(struct ui *ui);

static inline bool ui_reads_files(const struct ui *ui)
{
	return ui->spec->inputs;
}

static inline bool ui_is_reading(const struct ui *ui)
{
	return ui_reads_files(ui) && ui->newest->live && ui->newest->progress < 1;
}

static inline void set_text(char **place, const char *text)
{
	char *copy = g_strdup(text);

	g_free(*place);
	*place = copy;
}

/* navigate.c */
void ui_show(struct ui *ui, int view);
void ui_show_screen(struct ui *ui, int screen);
enum view_id ui_base_view(const struct ui *ui); /* the one beneath all that lie over it */
enum ui_screen ui_screen(const struct ui *ui);
void ui_close_view(struct ui *ui);
void ui_ask(struct ui *ui, const char *label, const char *text,
	    void (*accept)(struct ui *ui, const char *text));
void ui_confirm(struct ui *ui, const char *question,
		void (*accept)(struct ui *ui, const char *text));

/* request.c */
/* Asks the host for `spec`, which is only lent. Returns false if it did not, or not yet. */
bool ui_request(struct ui *ui, const struct spec *spec);
bool ui_is_waiting(const struct ui *ui); /* for long enough to say so */
bool ui_can_cancel(const struct ui *ui);
void ui_cancel(struct ui *ui);
/* Makes a watch the one that breakdowns, filters and kept calls are about. */
void ui_focus(struct ui *ui, struct spec *spec, const char *watch);
/* Requests `spec`, whose graph has another root, and shows it in a way that Esc undoes. */
bool ui_descend(struct ui *ui, const struct spec *spec, enum view_id view);
bool ui_ascend(struct ui *ui);
/* Returns false, and says why, if no graph can be made under that name. */
bool ui_set_root(struct ui *ui, struct spec *spec, const char *pattern);
void descent_clear(void *descent);
