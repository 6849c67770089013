/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One run from start to end, with screens or without: the signals, the command, the collector, the
 * timers and the saved files. However it is asked to end, it ends in one way.
 */
#pragma once

#include "collect/collector.h"
#include "export/recorder.h"
#include "kernel/command.h"

/* The screens or the text. Any function may be NULL. */
struct front {
	void *data;
	bool stays; /* when the measuring has ended, until session_quit() */
	const struct line_sink *sink;
	void (*notice)(void *data, const struct notice *notice);
	void (*say)(void *data, const char *message);
	void (*output)(void *data, const char *bytes,
		       size_t length); /* if set, the command's comes here */
	void (*resize)(void *data);
	void (*leave)(void *data); /* the process is about to stop */
	void (*come_back)(void *data);
};

struct session {
	struct front front;
	struct spec *spec; /* the first one */
	struct recorder *recorder;
	struct command *command;
	struct collector *collector;
	struct snapshot *snapshot; /* the latest */
	GMainLoop *loop;
	GError *error;
	int signals;
	unsigned int delay; /* the timer that holds the first spec back */
	bool begun, quitting, cutting;
};

typedef struct session session_t;
/* Call it before any thread starts. */
struct session *session_new(const struct spec *spec, const struct front *front, GError **error);
/*
 * Returns when the run is over, with the kernel as it was found, and the result in `snapshot`. That is
 * NULL, and nothing is saved, if the run ended before any spec ran.
 */
bool session_run(struct session *session, GError **error);
void session_free(struct session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(session_t, session_free)

struct launch session_launch(const struct session *session);
/* Another spec. It ends the delay of the first, so that the answers keep their order. */
void session_apply(struct session *session, const struct spec *spec);
/* Of the specs that are not answered yet. It quits if a held command or a file depends on the first. */
void session_cancel(struct session *session);
void session_suspend(struct session *session);
void session_quit(struct session *session);
