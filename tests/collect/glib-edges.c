/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tells ThreadSanitizer of the order that GLib keeps between threads. GLib is not instrumented, and
 * its locks are bare futexes. tests/sanitize links this with --wrap for each function here.
 */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define WRAP(type, name, ...)            \
	type __real_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)

void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);

/* For a call in which GLib makes or frees links of its own, under a lock that cannot be wrapped. */
#define UNSEEN(statement)                                      \
	do {                                                   \
		AnnotateIgnoreWritesBegin(__FILE__, __LINE__); \
		statement;                                     \
		AnnotateIgnoreWritesEnd(__FILE__, __LINE__);   \
	} while (0)

WRAP(void, g_mutex_lock, GMutex *mutex)
{
	__tsan_mutex_pre_lock(mutex, 0);
	__real_g_mutex_lock(mutex);
	__tsan_mutex_post_lock(mutex, 0, 0);
}

WRAP(void, g_mutex_unlock, GMutex *mutex)
{
	__tsan_mutex_pre_unlock(mutex, 0);
	__real_g_mutex_unlock(mutex);
	__tsan_mutex_post_unlock(mutex, 0);
}

WRAP(void, g_async_queue_push, GAsyncQueue *queue, void *item)
{
	__tsan_release(item);
	UNSEEN(__real_g_async_queue_push(queue, item));
}

WRAP(void *, g_async_queue_try_pop, GAsyncQueue *queue)
{
	void *item;

	UNSEEN(item = __real_g_async_queue_try_pop(queue));
	if (item)
		__tsan_acquire(item);
	return item;
}

static _Thread_local GDestroyNotify box_clearer;

static void clear_box(void *box)
{
	__tsan_acquire(box);
	if (box_clearer)
		box_clearer(box);
}

/* Only the last owner comes after the others. */
WRAP(void, g_atomic_rc_box_release_full, void *box, GDestroyNotify clear)
{
	box_clearer = clear;
	__tsan_release(box);
	__real_g_atomic_rc_box_release_full(box, clear_box);
}

struct worker {
	GFunc work;
	void *data;
};

static void run_task(void *task, void *data)
{
	struct worker *worker = data;

	__tsan_acquire(task);
	worker->work(task, worker->data);
	__tsan_release(worker);
}

WRAP(GThreadPool *, g_thread_pool_new, GFunc work, void *data, int threads, gboolean exclusive,
     GError **error)
{
	struct worker *worker = g_memdup2(&(struct worker){ work, data }, sizeof(*worker));
	GThreadPool *pool;

	UNSEEN(pool = __real_g_thread_pool_new(run_task, worker, threads, exclusive, error));
	return pool;
}

WRAP(gboolean, g_thread_pool_push, GThreadPool *pool, void *task, GError **error)
{
	gboolean pushed;

	__tsan_release(task);
	UNSEEN(pushed = __real_g_thread_pool_push(pool, task, error));
	return pushed;
}

WRAP(void, g_thread_pool_free, GThreadPool *pool, gboolean at_once, gboolean wait)
{
	struct worker *worker;

	g_assert(wait);
	UNSEEN(worker = pool->user_data);
	UNSEEN(__real_g_thread_pool_free(pool, at_once, wait));
	__tsan_acquire(worker);
	g_free(worker);
}
