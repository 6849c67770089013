/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ui/actions.h"

#include "ui/views/views.h"

#define IN_PANES (IN(HISTOGRAM) | IN(HEAT) | IN(PARTS) | IN(WAITS))
#define IN_LATENCY (IN(WATCHES) | IN_PANES)
#define IN_BARS (IN(WATCHES) | IN(HISTOGRAM))
#define IN_SUMS (IN(PROFILE) | IN(TREE) | IN(FLAME) | IN(CALLERS))
#define IN_CHANGES (IN(WATCH_CHANGES) | IN(PROFILE_CHANGES))
#define IN_TREES (IN(TREE) | IN(CALLERS) | IN(CONTRAST))
#define IN_LINES (IN(TRACE) | IN(CALL))
#define IN_FUNCTIONS (IN_SUMS | IN_LINES | IN(CONTRAST) | IN(PROFILE_CHANGES))
#define IN_GRAPH (IN_SUMS | IN(TRACE))
#define IN_SCREENS (IN_LATENCY | IN_FUNCTIONS | IN(WATCH_CHANGES) | IN(CALLS))
#define IN_SORTED \
	(IN(WATCHES) | IN(PARTS) | IN(WAITS) | IN(PROFILE) | IN_TREES | IN_CHANGES | IN(CALLS))
#define IN_SEARCHED (IN_ALL & ~(IN(PICKER) | IN(BY) | IN(HEAT)))

#define HEADING(title)           \
	{                        \
		.label = (title) \
	}
#define WITH(function, value) .run_with = (function), .argument = (value)
#define MOVE(function, value) WITH(function, value), .flags = ACTION_MOVES | ACTION_IN_PLACE
#define IN_PLACE .flags = ACTION_IN_PLACE
#define TOGGLE(field) WITH(request_toggle, offsetof(struct spec, field))

/* clang-format off */
const struct action actions[] = {
	HEADING(N_("Picker")),
	{ "pick", "Enter", IN(PICKER), N_("Choose"),
	  N_("Watch this function or pair; for a tracepoint, go on to its end"), picker_choose },
	{ "pick-root", "Ctrl-G", IN(PICKER), N_("Profile"),
	  N_("Profile what runs under this function"), picker_profile },
	{ "rank", "Ctrl-R", IN(PICKER), N_("Busiest"),
	  N_("Count calls of the matches for a moment, and rank them"), picker_rank,
	  .flags = ACTION_LIVE },
	{ "under", "Ctrl-T", IN(PICKER), N_("Callees"),
	  N_("List the functions that are seen to run under this one"), picker_list_under },

	HEADING(N_("Latency")),
	{ "pane", "Enter Right", IN(WATCHES), N_("Buckets"),
	  N_("Move down into the histogram of this row"), latency_enter, IN_PLACE },
	{ "list", "Left", IN_PANES, NULL, N_("Move up to the list of watches"),
	  latency_leave, IN_PLACE },
	{ "bucket", "Enter", IN(HISTOGRAM), N_("Calls"),
	  N_("Keep and show single calls of this bucket"), histogram_open_bucket },
	{ "narrow", "Enter", IN(PARTS), N_("Narrow"),
	  N_("Count only the calls of this row; Esc undoes it"), parts_narrow },
	{ "choose-key", "Enter", IN(BY), N_("Choose"),
	  N_("Break down by this key, or apply the filter that was typed"), by_choose },
	{ "add", "a F7", IN_LATENCY, N_("Add"), N_("Watch another function or pair"), picker_open,
	  .flags = ACTION_STARTS },
	{ "by", "b", IN_LATENCY, N_("By"),
	  N_("Break down by task, CPU, caller, result or argument; or filter"), by_open },
	{ "waits", "w", IN_LATENCY, N_("Waits"),
	  N_("Split the time into running and waiting, or stop doing so"), waits_toggle },
	{ "graph", "g", IN_LATENCY, N_("Graph"), N_("Profile what runs under this function"),
	  latency_profile },
	{ "picture", "t F5", IN_LATENCY, N_("View"),
	  N_("Histogram, heat map over time, breakdown or waits"), latency_next_pane },
	{ "zoom-in", "+ =", IN_BARS, N_("Zoom"), N_("Spread this bucket over finer rows"),
	  histogram_zoom_in },
	{ "zoom-out", "-", IN_BARS, NULL, N_("Zoom out"), histogram_zoom_out },
	{ "period", "v", IN_LATENCY, NULL, N_("Since the start, or the last interval only"),
	  WITH(navigate_preference, PREFER_RECENT) },
	{ "outliers", "x", IN_BARS, NULL, N_("Scale the bars with or without the two outer rows"),
	  WITH(navigate_preference, PREFER_OUTLIERS) },
	{ "unit", "u", IN_BARS, NULL, N_("Rows in microseconds or in nanoseconds"), TOGGLE(nsec) },
	{ "empty", "z", IN_BARS, NULL, N_("Hide or show empty rows"), TOGGLE(hide_empty) },
	{ "remove", "Delete D", IN_LATENCY, NULL, N_("Stop watching this"), latency_remove },
	{ "name-list", "S", IN_LATENCY, NULL,
	  N_("Save the list of watches under a name, for the picker"), save_watch_list },

	HEADING(N_("Profile")),
	{ "callers", "Enter", IN(PROFILE) | IN(TREE), N_("Callers"),
	  N_("Show who calls this function; without a graph, start one"), callers_open, IN_PLACE },
	{ "flame-in", "Enter + =", IN(FLAME), N_("Zoom"), N_("Widen this box to the whole window"),
	  flame_zoom, IN_PLACE },
	{ "flame-out", "-", IN(FLAME), NULL, N_("Zoom out"), flame_unzoom, IN_PLACE },
	{ "flame-up", "Up k", IN(FLAME), NULL, N_("Go to the caller's box"), flame_up, IN_PLACE },
	{ "flame-down", "Down j l", IN(FLAME), NULL, N_("Go to the widest box below"),
	  flame_down, IN_PLACE },
	{ "flame-left", "Left", IN(FLAME), NULL, N_("Go to the box on the left"),
	  MOVE(flame_step, -1) },
	{ "flame-right", "Right", IN(FLAME), NULL, N_("Go to the box on the right"),
	  MOVE(flame_step, 1) },
	{ "shape", "t F5", IN_SUMS, N_("View"), N_("Table, call tree or flame graph"),
	  profile_next_shape, IN_PLACE },
	{ "expand", "+ = Right", IN_TREES, NULL, N_("Unfold this row"),
	  WITH(navigate_fold, FOLD_OPEN), IN_PLACE },
	{ "collapse", "- Left", IN_TREES, NULL, N_("Fold this row"),
	  WITH(navigate_fold, FOLD_CLOSE), IN_PLACE },
	{ "longest", "l", IN_TREES, N_("Longest"), N_("Go to the longest child"),
	  tree_longest, IN_PLACE },
	{ "expand-all", "e", IN_TREES, NULL, N_("Unfold all below this row"),
	  WITH(navigate_fold, FOLD_OPEN_ALL), IN_PLACE },
	{ "collapse-all", "c", IN_TREES, NULL, N_("Fold all below this row"),
	  WITH(navigate_fold, FOLD_CLOSE_ALL), IN_PLACE },

	HEADING(N_("Calls")),
	{ "call", "Enter t F5", IN(CALLS), N_("Tree"),
	  N_("Show this call's own tree; at first, start keeping trees"), calls_open },
	{ "contrast", "d", IN(CALLS) | IN(CALL) | IN(CONTRAST), N_("Slow/fast"),
	  N_("Compare the slow calls with the fast ones"), contrast_toggle },
	{ "all-calls", "a", IN(CALLS), N_("All"), N_("Show the kept calls of every bucket"),
	  calls_show_all },

	HEADING(N_("Trace")),
	{ "follow", "f End", IN(TRACE), N_("Follow"), N_("Follow the newest lines again"),
	  trace_follow, IN_PLACE },
	{ "fold-call", "Enter Space", IN_LINES, N_("Fold"),
	  N_("Fold or unfold this call; without a trace, start one"), trace_enter, IN_PLACE },
	{ "open-call", "+ = Right", IN_LINES, NULL, N_("Unfold this call"),
	  WITH(trace_fold, FOLD_OPEN), IN_PLACE },
	{ "close-call", "- Left", IN_LINES, NULL, N_("Fold this call"),
	  WITH(trace_fold, FOLD_CLOSE), IN_PLACE },
	{ "open-calls", "e", IN_LINES, NULL, N_("Unfold every call"),
	  WITH(trace_fold, FOLD_OPEN_ALL), IN_PLACE },
	{ "close-calls", "c", IN_LINES, NULL, N_("Fold every call at this depth"),
	  WITH(trace_fold, FOLD_CLOSE_ALL), IN_PLACE },
	{ "longest-call", "l", IN_LINES, N_("Longest"), N_("Go to the longest call in this one"),
	  trace_longest, IN_PLACE },
	{ "arguments", "A", IN(TRACE), N_("Args"), N_("Show or hide arguments"), TOGGLE(args) },
	{ "results", "V", IN(TRACE), N_("Results"), N_("Show or hide results"), TOGGLE(retval) },

	HEADING(N_("Several screens")),
	{ "root", "g", IN_FUNCTIONS, N_("Under"), N_("Make this function the root; Esc undoes it"),
	  profile_descend },
	{ "histogram", "h", IN_FUNCTIONS, N_("Histogram"), N_("Watch the latency of this function"),
	  profile_watch },
	{ "errors", "E", IN_LATENCY | IN_GRAPH | IN(CALLS), N_("Errors"),
	  N_("Keep and show the calls that failed, or stop doing so"), calls_toggle_errors },
	{ "pick-graph", "a F7", IN_GRAPH, N_("Root"), N_("Choose a root in the picker"), picker_open,
	  .flags = ACTION_STARTS },
	{ "light", "L", IN_GRAPH, N_("Light"),
	  N_("Hook only the functions seen under the root, or all again"), TOGGLE(light),
	  .flags = ACTION_LIVE },
	{ "learn", "R", IN_GRAPH, NULL, N_("Learn again which functions run under the root"),
	  profile_learn,
	  .flags = ACTION_LIVE },
	{ "stop", "Delete D", IN_GRAPH, N_("Stop"), N_("Stop the graph"), profile_stop,
	  .flags = ACTION_LIVE },

	HEADING(N_("Options")),
	{ "change", "Enter Space", IN(OPTIONS), N_("Change"), N_("Change this option"),
	  options_change },
	{ "unset", "Delete Backspace", IN(OPTIONS), N_("Default"), N_("Give this option its default"),
	  options_unset },
	{ "remember", "W", IN(OPTIONS), N_("Remember"),
	  N_("Write the display options, columns and interval to the settings file"),
	  save_preferences },

	HEADING(N_("Everywhere")),
	{ "back", "Esc", IN_ALL, N_("Back"), N_("Go back, clear a search or filter, or cancel"),
	  navigate_back },
	{ "up", "Up k Ctrl-P", IN_ALL, NULL, N_("Move up"), MOVE(navigate_rows, -1) },
	{ "down", "Down j Ctrl-N", IN_ALL, NULL, N_("Move down"), MOVE(navigate_rows, 1) },
	{ "page-up", "PgUp", IN_ALL, NULL, N_("Move up a page"), MOVE(navigate_pages, -1) },
	{ "page-down", "PgDn", IN_ALL, NULL, N_("Move down a page"), MOVE(navigate_pages, 1) },
	{ "first", "Home", IN_ALL, NULL, N_("Go to the first row"), MOVE(navigate_rows, -INT_MAX) },
	{ "last", "End", IN_ALL, NULL, N_("Go to the last row"), MOVE(navigate_rows, INT_MAX) },
	{ "latency", "1", IN_ALL, NULL, N_("Latency screen"),
	  WITH(ui_show_screen, UI_LATENCY), IN_PLACE },
	{ "profile", "2", IN_ALL, NULL, N_("Profile screen"),
	  WITH(ui_show_screen, UI_PROFILE), IN_PLACE },
	{ "calls", "3", IN_ALL, NULL, N_("Calls screen"),
	  WITH(ui_show_screen, UI_CALLS), IN_PLACE },
	{ "trace", "4", IN_ALL, NULL, N_("Trace screen"),
	  WITH(ui_show_screen, UI_TRACE), IN_PLACE },
	{ "next", "Tab", IN_ALL, NULL, N_("Next screen"), WITH(navigate_screens, 1), IN_PLACE },
	{ "previous", "Shift-Tab", IN_ALL, NULL, N_("Previous screen"),
	  WITH(navigate_screens, -1), IN_PLACE },
	{ "search", "/ F3", IN_SEARCHED, N_("Search"), N_("Search as you type"),
	  navigate_search, IN_PLACE },
	{ "match", "n", IN_SEARCHED, NULL, N_("Next match"), MOVE(navigate_match, 1) },
	{ "match-back", "N", IN_SEARCHED, NULL, N_("Previous match"), MOVE(navigate_match, -1) },
	{ "filter", "\\ F4", IN_SEARCHED, N_("Filter"), N_("Filter the rows as you type"),
	  navigate_filter, IN_PLACE },
	{ "sort", "> F6", IN_SORTED, N_("Sort"), N_("Sort by the next column"),
	  WITH(navigate_sort, 1), IN_PLACE },
	{ "sort-back", "<", IN_SORTED, NULL, N_("Sort by the previous column"),
	  WITH(navigate_sort, -1), IN_PLACE },
	{ "invert", "I", IN_SORTED, NULL, N_("Invert the order"),
	  WITH(navigate_sort, 0), IN_PLACE },
	{ "mark", "m", IN_SCREENS, N_("Mark"), N_("Mark the result so far as the baseline"),
	  changes_mark },
	{ "changes", "d", IN_LATENCY | IN_SUMS | IN_CHANGES, N_("Diff"),
	  N_("Show the change against the baseline, or go back"), changes_toggle },
	{ "reset", "r F8", IN_SCREENS, N_("Reset"), N_("Reset the counts"), request_reset,
	  .flags = ACTION_LIVE },
	{ "pause", "Z", IN_SCREENS, N_("Pause"), N_("Pause or resume the display; counting goes on"),
	  ui_toggle_pause },
	{ "details", "i", IN_SCREENS | IN(DETAILS), NULL,
	  N_("What is hooked, what was skipped, and what it costs"),
	  WITH(navigate_over, VIEW_DETAILS) },
	{ "output", "O", IN_SCREENS | IN(OUTPUT), NULL, N_("What the launched command wrote"),
	  WITH(navigate_over, VIEW_OUTPUT) },
	{ "mouse", "M", IN_ALL, NULL, N_("Leave the mouse to the terminal, or take it again"),
	  WITH(navigate_preference, PREFER_MOUSE) },
	{ "options", "o F2", IN_SCREENS | IN(OPTIONS) | IN(PICKER), N_("Options"), N_("Options"),
	  WITH(navigate_over, VIEW_OPTIONS), .flags = ACTION_PINNED },
	{ "save", "s F9", IN_SCREENS, N_("Save"), N_("Save; the extension chooses the format"),
	  save_ask, .flags = ACTION_PINNED },
	{ "help", "? F1", IN_ALL, N_("Help"), N_("Help"), WITH(navigate_over, VIEW_HELP),
	  .flags = ACTION_PINNED },
	{ "suspend", "Ctrl-Z", IN_ALL, NULL, N_("Suspend; tracing stops until fntop is resumed"),
	  navigate_suspend },
	{ "quit", "q Ctrl-C F10", IN_ALL, N_("Quit"), N_("Quit"), ui_hang_up, .flags = ACTION_PINNED },
	{ NULL },
};
/* clang-format on */

static bool has_key(const char *keys, const char *key)
{
	size_t length = strlen(key);

	for (const char *at = strstr(keys, key); at; at = strstr(at + 1, key))
		if ((at == keys || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

const struct action *action_for_key(enum view_id view, const char *key)
{
	for (const struct action *action = actions; *key && action_exists(action); action++)
		if (action->scope & 1U << view && has_key(action->keys, key))
			return action;
	return NULL;
}

GStrv action_keys(const struct action *action, enum view_id view)
{
	g_auto(GStrv) keys = action->scope & 1U << view ? g_strsplit(action->keys, " ", -1) : NULL;
	GStrv working = NULL;

	for (GStrv key = keys; key && *key; key++)
		if (!(views[view]->types && key_text(*key)) && action_for_key(view, *key) == action)
			list_add(&working, *key);
	return working;
}
