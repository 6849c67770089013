/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The views and their actions. A view turns the snapshot on show and the UI's state into cells. */
#pragma once

#include "ui/state.h"

/* Fields whose tags are the view's own numbers start with this one. */
#define NAME_FIELD(title, least)                             \
	{                                                    \
		title, TAG_NAME, UNIT_NAME, .width = (least) \
	}
#define add_fields(sheet, table) sheet_add_fields(sheet, table, G_N_ELEMENTS(table))

/* frame.c */
/* Takes a line for a title, with a remark at its right. Returns what is free between them. */
struct area view_heading(struct area *area, const char *title, const char *remark);
void view_hint(struct area area, const char *text); /* in place of data that is not there */

/* navigate.c */
void navigate_screens(struct ui *ui, int step);
void navigate_over(struct ui *ui, int view);
void navigate_back(struct ui *ui);
void navigate_rows(struct ui *ui, int rows);
void navigate_pages(struct ui *ui, int pages);
void navigate_fold(struct ui *ui, int fold);
void navigate_sort(struct ui *ui, int step); /* 0 inverts */
void navigate_search(struct ui *ui);
void navigate_match(struct ui *ui, int step);
void navigate_filter(struct ui *ui);
void navigate_preference(struct ui *ui, int id);
void navigate_suspend(struct ui *ui);

/* request.c */
bool specs_differ(const struct spec *a, const struct spec *b, unsigned int restarts);
bool setting_is_for_view(const struct setting *setting);
void setting_copy(struct spec *to, const struct spec *from, const struct setting *setting);
void request_toggle(struct ui *ui, int offset); /* of a flag in the spec */
void request_reset(struct ui *ui);

/* save.c */
void save_ask(struct ui *ui);
void save_preferences(struct ui *ui);
void save_watch_list(struct ui *ui);

/* picker.c, picker_actions.c */
extern const struct view picker_view;
#define LIST_SIGN '@' /* begins the row of a named list of watches */
#define TYPED_ROW 1 /* the id of the row that holds the query itself */
void picker_clear(struct picker *picker);
bool picker_lists_graph(const struct ui *ui);
/* Once the picker is closed, gives back the several megabytes of the names. */
void picker_rest(struct ui *ui);
void picker_open(struct ui *ui);
void picker_leave(struct ui *ui); /* stops what the picker itself has started */
void picker_back(struct ui *ui);
void picker_choose(struct ui *ui);
void picker_profile(struct ui *ui);
void picker_rank(struct ui *ui);
void picker_list_under(struct ui *ui);

/* latency.c: the list of watches, above one pane for the selected one */
extern const struct view watches_view;
void latency_init(struct latency *latency, const struct spec *spec);
void latency_clear(struct latency *latency);
const char *latency_name(struct ui *ui); /* of the selected watch, or NULL */
const struct watch *latency_watch(struct ui *ui); /* NULL until it has been attached */
const struct histogram *latency_histogram(const struct ui *ui, const struct watch *watch);
/* A number of a histogram, for the tags that the list and the breakdown share. */
enum {
	TAG_CALLS,
	TAG_TOTAL,
	TAG_MEAN,
	TAG_MIN,
	TAG_P50,
	TAG_P90,
	TAG_P99,
	TAG_P999,
	TAG_MAX,
	TAG_OWN
};
double latency_number(const struct histogram *histogram, int tag);
void latency_settle(struct ui *ui); /* puts the keys where they have something to move */
void latency_show(struct ui *ui, enum view_id pane);
void latency_select(struct ui *ui, const char *name);
void latency_draw(struct ui *ui, struct area area);
void latency_back(struct ui *ui);
void latency_click(struct ui *ui, int x, int y);
void latency_enter(struct ui *ui);
void latency_leave(struct ui *ui);
void latency_next_pane(struct ui *ui);
void latency_profile(struct ui *ui);
void latency_remove(struct ui *ui);

/* histogram.c, heat.c, parts.c, waits.c: the panes */
extern const struct view histogram_view, heat_view, parts_view, by_view, waits_view;
void histogram_draw(struct ui *ui, struct area area);
struct layout histogram_layout(const struct ui *ui, const struct histogram *histogram);
GArray *histogram_rows(const struct ui *ui, const struct histogram *histogram,
		       const struct layout *layout);
void histogram_fit(GArray *rows, int lines); /* merges neighbours until there is room */
char *bar_label(const struct bar *bar, const struct layout *layout);
/* Any histogram, with no cursor. */
void histogram_sketch(const struct ui *ui, const struct histogram *histogram, struct area area);
void histogram_zoom_in(struct ui *ui);
void histogram_zoom_out(struct ui *ui);
void histogram_open_bucket(struct ui *ui);
void heat_draw(struct ui *ui, struct area area);
void parts_draw(struct ui *ui, struct area area);
void parts_narrow(struct ui *ui);
bool parts_widen(struct ui *ui);
void by_open(struct ui *ui);
void by_choose(struct ui *ui);
void waits_draw(struct ui *ui, struct area area);
void waits_toggle(struct ui *ui);
void stack_draw(GStrv stack, struct area area);

/* changes.c */
extern const struct view watch_changes_view, profile_changes_view;
void changes_forget(struct ui *ui); /* when the baseline or the snapshot on show is another */
void changes_mark(struct ui *ui);
void changes_toggle(struct ui *ui);

/* profile.c, tree.c, flame.c */
extern const struct view profile_view, tree_view, callers_view, flame_view;
extern const struct sheet_ops tally_ops; /* for rows whose item is a struct tally */
double tally_number(const void *context, const struct row *row, int tag);
void tally_paint(const void *context, const struct row *row, int tag, struct area area);
void profile_init(struct profile *profile);
void profile_release(struct profile *profile); /* frees what grows with a graph */
void profile_clear(struct profile *profile);
/* Returns the graph, if there is one to fill the sheet from. */
const struct graph *profile_begin(struct ui *ui, struct sheet *sheet, const struct sheet_ops *ops);
int profile_weight(const struct ui *ui); /* the tag by which hot spots are ranked */
/* Returns false if there is nothing to draw below it. */
bool profile_heading(struct ui *ui, struct area *area, const char *title);
void profile_draw_sheet(struct ui *ui, struct area area, enum view_id view, const char *title);
void profile_back(struct ui *ui);
void profile_start(struct ui *ui, enum graph_mode mode);
void profile_next_shape(struct ui *ui);
void profile_descend(struct ui *ui);
void profile_watch(struct ui *ui);
void profile_learn(struct ui *ui);
void profile_stop(struct ui *ui);
void tree_build(struct ui *ui, struct sheet *sheet);
uint32_t tree_node(const struct ui *ui, const struct row *row); /* its place among the nodes */
void tree_longest(struct ui *ui);
void callers_open(struct ui *ui);
struct flame_box {
	struct area area;
	uint64_t id;
};
void flame_zoom(struct ui *ui);
void flame_unzoom(struct ui *ui);
void flame_up(struct ui *ui);
void flame_down(struct ui *ui);
void flame_step(struct ui *ui, int step);
void flame_click(struct ui *ui, int x, int y);

/* calls.c, contrast.c */
extern const struct view calls_view, contrast_view;
enum { TAG_EXTRA }; /* the time that slow calls take more than fast ones */
void calls_clear(struct calls *calls);
const GPtrArray *calls_kept(struct ui *ui); /* or NULL */
bool calls_have_trees(struct ui *ui);
bool calls_request_trees(struct ui *ui);
void calls_keep(struct ui *ui, const struct bar *range);
void calls_describe(const struct call *call, struct area *area);
void calls_return(struct ui *ui);
void calls_open(struct ui *ui);
void calls_show_all(struct ui *ui);
void calls_toggle_errors(struct ui *ui);
void contrast_toggle(struct ui *ui);

/* trace.c, lines.c */
extern const struct view trace_view, call_view;
struct listed_line {
	const struct line *line;
	const struct line *end; /* of an entry: its exit, if that has come */
	uint32_t parent; /* the entry that it lies in, or ROW_NONE */
	bool folded, hidden, new_task;
};
extern const struct sheet_ops trace_ops, call_ops;
void listing_init(struct listing *listing);
void listing_release(struct listing *listing); /* lets go of the lines */
void listing_clear(struct listing *listing);
void trace_prepare(struct ui *ui); /* for a key, until trace_settle() */
void trace_settle(struct ui *ui); /* stops following once the cursor has left the end */
void trace_follow(struct ui *ui);
void trace_open_call(struct ui *ui);
void trace_enter(struct ui *ui);
void trace_fold(struct ui *ui, int fold);
void trace_longest(struct ui *ui);

/* options.c, pages.c */
extern const struct view options_view, help_view, details_view, output_view;
void options_change(struct ui *ui);
void options_unset(struct ui *ui);
const struct health *details_health(struct ui *ui); /* of what the screen shows, or NULL */
