/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions that a graph's filters, or a set of watches, name in the running kernel. */
#pragma once

#include "kernel/kernel.h"
#include "model/spec.h"

/* The arrays hold pointers to struct function, each once. */
struct selection {
	struct functions *functions;
	GPtrArray *hooked; /* with the roots and the pruned; NULL stands for all but `never` */
	GPtrArray *never;
	GPtrArray *pruned;
	GPtrArray *roots; /* empty: the graph starts anywhere */
	GPtrArray *members; /* GStrv: the labels of each watch */
};

typedef struct selection selection_t;
/* A pattern that matches nothing is an error, and so is a selection that leaves nothing. */
struct selection *selection_of_graph(struct kernel *kernel, const struct spec *spec,
				     GError **error);
struct selection *selection_of_watches(struct kernel *kernel, GStrv patterns, bool disjoint,
				       GError **error);
void selection_free(struct selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selection_t, selection_free)

/* Where all functions are hooked: adds those that the patterns match, if any, to `never`. */
void selection_spare(struct selection *selection, GStrv patterns);
/* The functions whose labels are keys of `labels`. */
GPtrArray *selection_find(const struct selection *selection, GHashTable *labels);
