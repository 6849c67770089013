/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "screens.h"

#include "export/export.h"
#include "export/output.h"
#include "kernel/identity.h"
#include "session.h"
#include "ui/ui.h"

struct screens {
	struct session *session;
	struct ui *ui;
	struct terminal *terminal;
	struct spec *spec; /* the latest that was asked for */
	bool ended; /* no more follows the snapshot on show */
};

static void apply(void *data, const struct spec *spec)
{
	struct screens *screens = data;

	spec_free(screens->spec);
	screens->spec = spec_copy(spec);
	session_apply(screens->session, spec);
}

static void cancel(void *data)
{
	session_cancel(((struct screens *)data)->session);
}

static void reset(void *data)
{
	collector_order(((struct screens *)data)->session->collector, ORDER_RESET);
}

static void stop_reading(void *data)
{
	collector_order(((struct screens *)data)->session->collector, ORDER_STOP);
}

static gboolean order_names(void *data)
{
	struct screens *screens = data;
	struct launch launch = session_launch(screens->session);

	collector_list(screens->session->collector, screens->spec, &launch);
	return G_SOURCE_REMOVE;
}

/* Listing takes a CPU for a while, so the picker is drawn first. */
static void list_names(void *data)
{
	g_idle_add(order_names, data);
}

static void count_calls(void *data, GStrv functions)
{
	struct screens *screens = data;
	struct launch launch = session_launch(screens->session);
	struct spec counted = *screens->spec;

	counted.functions = functions;
	collector_count(screens->session->collector, &counted, &launch);
}

static bool save(G_GNUC_UNUSED void *data, struct snapshot *snapshot, const char *path,
		 bool replace, GError **error)
{
	return export_save(snapshot, path, NULL, replace, error);
}

static bool write_file(G_GNUC_UNUSED void *data, const char *path, const char *text, GError **error)
{
	return output_save(path, text, strlen(text), OUTPUT_REPLACE | OUTPUT_PARENTS, error);
}

static void suspend(void *data)
{
	session_suspend(((struct screens *)data)->session);
}

static void quit(void *data)
{
	session_quit(((struct screens *)data)->session);
}

static void on_notice(void *data, const struct notice *notice)
{
	struct screens *screens = data;
	struct ui *ui = screens->ui;
	bool periodic = notice->kind == NOTICE_SNAPSHOT || notice->kind == NOTICE_MOMENT;

	if (notice->kind == NOTICE_ANSWER)
		ui_spec_answered(ui, notice->error);
	if (notice->kind == NOTICE_PROGRESS)
		ui_set_progress(ui, notice->done, notice->total);
	if (notice->kind == NOTICE_CATALOG)
		ui_set_catalog(ui, notice->catalog, notice->error);
	if (notice->kind == NOTICE_ACTIVITY)
		ui_set_activity(ui, notice->activity, notice->error);
	/* A file that has been read is reported again and again, and never differs. */
	if (!notice->snapshot || (periodic && screens->ended && !notice->snapshot->live))
		return;
	screens->ended = !notice->snapshot->live;
	ui_set_snapshot(ui, notice->snapshot);
}

static void on_message(void *data, const char *message)
{
	ui_notify(((struct screens *)data)->ui, message);
}

static void on_output(void *data, const char *bytes, size_t length)
{
	ui_add_output(((struct screens *)data)->ui, bytes, length);
}

static void on_resize(void *data)
{
	terminal_resize(((struct screens *)data)->terminal);
}

static void on_leave(void *data)
{
	terminal_leave(((struct screens *)data)->terminal);
}

static void on_return(void *data)
{
	terminal_return(((struct screens *)data)->terminal);
}

static enum ui_screen first_screen(const struct invocation *invocation)
{
	const struct spec *spec = invocation->spec;

	if (invocation->task == TASK_PROFILE)
		return UI_PROFILE;
	if (invocation->task == TASK_TRACE)
		return UI_TRACE;
	return spec->functions || spec->pairs || spec->inputs ? UI_LATENCY : UI_PICKER;
}

bool screens_run(const struct invocation *invocation, GError **error)
{
	struct screens screens = { .spec = spec_copy(invocation->spec) };
	struct front front = { &screens,	  .stays = true,	 .notice = on_notice,
			       .say = on_message, .output = on_output,	 .resize = on_resize,
			       .leave = on_leave, .come_back = on_return };
	g_autoptr(identity_t) user = identity_invoker();
	const char *home = user ? user->home : NULL;
	g_autofree char *folder =
		home ? g_build_filename(home, ".config", NULL) : g_strdup(g_get_user_config_dir());
	g_auto(GStrv) extensions = NULL;
	struct ui_host host = { &screens,
				.apply = apply,
				.cancel = cancel,
				.reset = reset,
				.list_names = list_names,
				.count_calls = count_calls,
				.save = save,
				.suspend = suspend,
				.quit = quit,
				.stop_reading = stop_reading,
				.write_file = write_file,
				.config_folder = folder,
				.home = home ?: g_get_home_dir() };
	bool done = false;

	for (const struct format *format = formats; format->name; format++)
		list_add(&extensions, format->extension);
	host.extensions = extensions;
	bind_textdomain_codeset(PACKAGE, "UTF-8");
	screens.session = session_new(invocation->spec, &front, error);
	if (screens.session) {
		screens.ui = ui_new(&host, invocation->spec, first_screen(invocation));
		screens.terminal = terminal_open(screens.ui, error);
	}
	if (screens.terminal) {
		done = session_run(screens.session, error);
		terminal_close(screens.terminal);
	}
	while (g_idle_remove_by_data(&screens))
		continue;
	g_clear_pointer(&screens.ui, ui_free);
	session_free(screens.session);
	spec_free(screens.spec);
	return done;
}
