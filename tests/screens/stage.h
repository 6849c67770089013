/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The screens with a host that needs no kernel. STAGE_SHOW=1 prints every screen that is checked. */
#pragma once

#include "sample.h"
#include "ui/screen.h"

struct stage {
	struct ui *ui;
	struct spec *spec; /* the one that runs */
	GQueue asked; /* struct spec */
	bool stalled; /* the host does not answer */
	struct snapshot *given; /* lent; if set, it arrives in place of the samples */
	unsigned int seconds;
	int width, height;
	bool ascii;

	/* What the screens asked for. */
	unsigned int cancelled; /* the first of `asked` */
	unsigned int applies, resets, quits, suspends, stops;
	bool wants_names;
	GStrv counted;
	struct snapshot *saved;
	char *saved_path;
	char *screen;
};

/*
 * `options` are those of sample_spec(). The host refuses a spec that names the function "refused",
 * and saving to "exists*" or "/full*".
 */
typedef struct stage stage_t;
struct stage *stage_new(enum ui_screen first, const char *options);
struct stage *stage_new_at(enum ui_screen first, const char *options, const char *config_folder);
struct stage *stage_new_of(struct snapshot *snapshot);
struct stage *stage_new_stalled(enum ui_screen first, const char *options);
void stage_free(struct stage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stage_t, stage_free)

/* The host answers, and a snapshot arrives. */
void stage_settle(struct stage *stage);
void stage_pass(struct stage *stage, unsigned int seconds);
/* Words are keys, or else text to type. The stage settles after each. */
void stage_keys(struct stage *stage, const char *keys);
void stage_click(struct stage *stage, const char *text);
const char *stage_screen(struct stage *stage);

bool stage_matches(struct stage *stage, const char *pattern, bool wanted);
#define assert_shows(stage, pattern) g_assert_true(stage_matches(stage, pattern, true))
#define assert_hides(stage, pattern) g_assert_false(stage_matches(stage, pattern, false))
