/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The flame graph of the HTML page: plain boxes that need a script only to zoom. */
#include <inttypes.h>

#include "export/quote.h"
#include "export/writers.h"

#define ROW_PIXELS 18
#define SHARE_DECIMALS 5 /* of a percentage */
#define SHARE_WHOLE 1e7
#define SHARE_LEAST 100 /* narrower boxes are left out */

static const char script[] =
	"<script>\n"
	"const flame = document.getElementById('flame');\n"
	"const boxes = new Map([...flame.children].map(box =>\n"
	" [box, [parseFloat(box.style.left), parseFloat(box.style.width)]]));\n"
	"flame.onclick = event => {\n"
	" const [origin, span] = boxes.get(event.target) || [0, 100];\n"
	" for (const [box, [left, width]] of boxes) {\n"
	"  const from = Math.max(left, origin), to = Math.min(left + width, origin + span);\n"
	"  box.hidden = to <= from;\n"
	"  box.style.left = (from - origin) * 100 / span + '%';\n"
	"  box.style.width = (to - from) * 100 / span + '%';\n"
	" }\n"
	"};\n"
	"document.getElementById('hint').textContent =\n"
	" 'Click a box to zoom in, and the top one to zoom out.';\n"
	"</script>\n";

struct box {
	double left, width, filled; /* ns; `filled` is what its children take */
	unsigned int row;
};

/* Returns a box for each node, and one more for the whole. */
static struct box *lay_out(const struct graph *graph)
{
	const struct graph_node *nodes = (const struct graph_node *)graph->nodes->data;
	uint32_t count = graph->nodes->len;
	struct box *boxes = g_new0(struct box, count + 1);

	/* A call in flight has no time of its own yet, though its children have. */
	for (uint32_t i = count; i-- > 0;) {
		boxes[i].width = MAX(boxes[i].width, (double)nodes[i].tally.sum);
		boxes[MIN(nodes[i].parent, count)].width += boxes[i].width;
	}
	for (uint32_t i = 0; i < count; i++) {
		struct box *parent = &boxes[MIN(nodes[i].parent, count)];

		boxes[i].left = parent->left + parent->filled;
		boxes[i].row = parent->row + 1;
		parent->filled += boxes[i].width;
	}
	return boxes;
}

static void write_box(GString *out, const struct box *box, double whole, const char *name,
		      const struct graph_node *node)
{
	unsigned int hue = node && node->interrupt ? 200 : 10 + g_str_hash(name) % 45;

	quote_decimal(g_string_append(out, "<div style=\"left:"),
		      (uint64_t)(box->left / whole * SHARE_WHOLE), SHARE_DECIMALS);
	quote_decimal(g_string_append(out, "%;width:"),
		      (uint64_t)(box->width / whole * SHARE_WHOLE), SHARE_DECIMALS);
	g_string_append_printf(out, "%%;top:%upx;background:hsl(%u,85%%,68%%)\" title=\"",
			       box->row * ROW_PIXELS, hue);
	quote_html(out, name);
	if (node)
		g_string_append_printf(out, "%s: %s, self %s, calls %" PRIu64,
				       node->interrupt ? " (interrupt)" : "",
				       text_time(node->tally.sum).text,
				       text_time(node->tally.self).text, node->tally.count);
	quote_html(g_string_append(out, "\">"), name);
	g_string_append(out, "</div>\n");
}

void html_flame_write(GString *out, const struct graph *graph)
{
	g_autofree struct box *boxes = lay_out(graph);
	g_autoptr(GString) body = g_string_new(NULL);
	const struct box *whole = &boxes[graph->nodes->len];
	unsigned int last_row = 0;

	if (whole->width <= 0)
		return;
	write_box(body, whole, whole->width, "all", NULL);
	for (uint32_t i = 0; i < graph->nodes->len; i++) {
		const struct graph_node *node = &g_array_index(graph->nodes, struct graph_node, i);

		if (boxes[i].width / whole->width * SHARE_WHOLE < SHARE_LEAST)
			continue;
		write_box(
			body, &boxes[i], whole->width,
			g_array_index(graph->functions, struct graph_function, node->function).name,
			node);
		last_row = MAX(last_row, boxes[i].row);
	}
	g_string_append_printf(
		out, "<p id=\"hint\"></p>\n<div id=\"flame\" style=\"height:%upx\">\n%s</div>\n%s",
		(last_row + 1) * ROW_PIXELS, body->str, script);
}
