/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kernel/identity.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct errand {
	const struct identity *identity;
	bool (*work)(void *data, GError **error);
	void *data;
	GError **error;
	bool done;
};

static bool id_from_environment(const char *name, guint64 *id)
{
	const char *text = g_getenv(name);

	return text && g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX - 1, id, NULL);
}

static void identity_add_account(struct identity *identity)
{
	struct passwd entry, *found = NULL;
	char strings[16384];

	getpwuid_r(identity->uid, &entry, strings, sizeof(strings), &found);
	if (!found)
		return;
	identity->name = g_strdup(entry.pw_name);
	identity->home = g_strdup(entry.pw_dir);
	while (getgrouplist(entry.pw_name, identity->gid, identity->groups,
			    &identity->group_count) < 0)
		identity->groups = g_renew(gid_t, identity->groups, identity->group_count);
}

struct identity *identity_invoker(void)
{
	struct identity *identity;
	guint64 uid, gid;

	if (geteuid() != 0 || !id_from_environment("SUDO_UID", &uid) || uid == 0)
		return NULL;
	if (!id_from_environment("SUDO_GID", &gid))
		gid = uid;
	identity = g_new0(struct identity, 1);
	identity->uid = uid;
	identity->gid = gid;
	identity->groups = g_memdup2(&identity->gid, sizeof(gid_t));
	identity->group_count = 1;
	identity_add_account(identity);
	return identity;
}

void identity_free(struct identity *identity)
{
	if (!identity)
		return;
	g_free(identity->groups);
	g_free(identity->name);
	g_free(identity->home);
	g_free(identity);
}

bool identity_assume(const struct identity *identity)
{
	return setgroups(identity->group_count, identity->groups) == 0 &&
	       setresgid(identity->gid, identity->gid, identity->gid) == 0 &&
	       setresuid(identity->uid, identity->uid, identity->uid) == 0;
}

static bool identity_refused(const struct identity *identity, GError **error)
{
	return fail(error, ERROR_FAILED, _("cannot act as user %u, who ran sudo: %s"),
		    identity->uid, g_strerror(errno));
}

/*
 * The kernel keeps credentials for each thread; it is the C library that spreads a change to all
 * of them. So this thread calls the kernel directly, and its rights end with it. Unlike a forked
 * child of a process with threads, it may use GLib. The real id stays root's, which keeps the user
 * from tracing a thread that shares root's memory.
 */
static void *errand_run(void *data)
{
	struct errand *errand = data;
	const struct identity *identity = errand->identity;

	if (syscall(SYS_setgroups, identity->group_count, identity->groups) ||
	    syscall(SYS_setresgid, -1, identity->gid, -1) ||
	    syscall(SYS_setresuid, -1, identity->uid, -1))
		errand->done = identity_refused(identity, errand->error);
	else
		errand->done = errand->work(errand->data, errand->error);
	return NULL;
}

bool identity_run(bool (*work)(void *data, GError **error), void *data, GError **error)
{
	g_autoptr(identity_t) identity = identity_invoker();
	struct errand errand = { identity, work, data, error };
	GThread *thread;

	if (!identity)
		return work(data, error);
	thread = g_thread_try_new("fntop-user", errand_run, &errand, error);
	if (thread)
		g_thread_join(thread);
	return errand.done;
}

bool privilege_drop(GError **error)
{
	g_autoptr(identity_t) identity = identity_invoker();
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct held[2] = {}, kept[2] = {};

	if (identity && !identity_assume(identity))
		return identity_refused(identity, error);
	if (geteuid() == 0 && syscall(SYS_capget, &header, held) == 0)
		kept[0].permitted = held[0].permitted & CAP_TO_MASK(CAP_DAC_OVERRIDE);
	kept[0].effective = kept[0].permitted;
	if (syscall(SYS_capset, &header, kept) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return fail(error, ERROR_FAILED, _("cannot give up privileges: %s"),
			    g_strerror(errno));
	return true;
}
