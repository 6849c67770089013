/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "decode/json.h"

#include <math.h>

#define ESCAPES "\"\\/bfnrt"
#define ESCAPED "\"\\/\b\f\n\r\t"
#define SAFE_DIGITS 18 /* so many overflow nothing */
#define REPLACEMENT_CHARACTER 0xfffd

/* Each step returns false with `at` on the byte that is wrong, or at the end. */
struct parser {
	const char *text, *at, *end;
	struct json_token *tokens;
	size_t count, room;
	bool too_deep;
};

static inline bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

static inline void skip_space(struct parser *parser)
{
	while (parser->at < parser->end && (unsigned char)*parser->at <= ' ' &&
	       g_ascii_isspace(*parser->at))
		parser->at++;
}

static inline bool accept(struct parser *parser, char wanted)
{
	bool found = parser->at < parser->end && *parser->at == wanted;

	parser->at += found;
	return found;
}

static inline bool accept_mark(struct parser *parser, char mark)
{
	skip_space(parser);
	return accept(parser, mark);
}

static bool accept_word(struct parser *parser, const char *word)
{
	while (*word && accept(parser, *word))
		word++;
	return !*word;
}

static inline bool accept_digits(struct parser *parser)
{
	const char *start = parser->at, *at = start;

	while (at < parser->end && is_digit(*at))
		at++;
	parser->at = at;
	return at > start;
}

static inline bool parse_number(struct parser *parser)
{
	accept(parser, '-');
	if (!accept_digits(parser) || (accept(parser, '.') && !accept_digits(parser)))
		return false;
	if (!accept(parser, 'e') && !accept(parser, 'E'))
		return true;
	if (!accept(parser, '+'))
		accept(parser, '-');
	return accept_digits(parser);
}

static bool parse_escape(struct parser *parser)
{
	if (!accept(parser, 'u')) {
		if (parser->at == parser->end || !*parser->at || !strchr(ESCAPES, *parser->at))
			return false;
		parser->at++;
		return true;
	}
	for (int i = 0; i < 4; i++, parser->at++)
		if (parser->at == parser->end || !g_ascii_isxdigit(*parser->at))
			return false;
	return true;
}

static bool parse_string(struct parser *parser)
{
	if (!accept(parser, '"'))
		return false;
	for (;;) {
		const char *at = parser->at;

		while (at < parser->end && *at && *at != '"' && *at != '\\')
			at++;
		parser->at = at;
		if (!accept(parser, '\\'))
			return accept(parser, '"');
		if (!parse_escape(parser))
			return false;
	}
}

static inline size_t add_token(struct parser *parser)
{
	skip_space(parser);
	if (parser->count == parser->room) {
		parser->room = 2 * parser->room + 64;
		parser->tokens = g_renew(struct json_token, parser->tokens, parser->room);
	}
	parser->tokens[parser->count] = (struct json_token){ parser->at - parser->text, 1 };
	return parser->count++;
}

static bool parse_value(struct parser *parser, unsigned int depth);

static bool parse_container(struct parser *parser, size_t token, unsigned int depth)
{
	char close = *parser->at == '{' ? '}' : ']';

	parser->too_deep = depth == JSON_MAX_NESTING;
	if (parser->too_deep)
		return false;
	parser->at++;
	if (accept_mark(parser, close))
		return true;
	do {
		if (close == '}') {
			add_token(parser);
			if (!parse_string(parser) || !accept_mark(parser, ':'))
				return false;
		}
		if (!parse_value(parser, depth + 1))
			return false;
	} while (accept_mark(parser, ','));
	parser->tokens[token].size = parser->count - token;
	return accept(parser, close);
}

static bool parse_value(struct parser *parser, unsigned int depth)
{
	size_t token = add_token(parser);

	switch (parser->at < parser->end ? *parser->at : '\0') {
	case '{':
	case '[':
		return parse_container(parser, token, depth);
	case '"':
		return parse_string(parser);
	case 't':
		return accept_word(parser, "true");
	case 'f':
		return accept_word(parser, "false");
	case 'n':
		return accept_word(parser, "null");
	default:
		return parse_number(parser);
	}
}

struct json_token *json_parse(const char *text, size_t length, size_t *end, GError **error)
{
	struct parser parser = { text, text, text + length };

	if (parse_value(&parser, 0)) {
		skip_space(&parser);
		*end = parser.at - text;
		return parser.tokens;
	}
	g_free(parser.tokens);
	if (parser.at == parser.end)
		return fail_null(error, ERROR_FAILED, _("the JSON is cut off after %zu bytes"),
				 length);
	return fail_null(error, ERROR_FAILED, _("the JSON is damaged at byte %zu: %s"),
			 (size_t)(parser.at - text),
			 parser.too_deep ? _("nesting too deep") : _("unexpected character"));
}

size_t json_length(struct json array)
{
	size_t length = 0;

	for (struct json_items items = json_items(array); json_has_next(&items);
	     items.next += items.next->size)
		length++;
	return length;
}

struct json json_member(struct json object, const char *key)
{
	size_t length = strlen(key);

	if (!json_begins(object, '{'))
		return (struct json){};
	for (const struct json_token *at = object.token + 1; at < object.token + object.token->size;
	     at += 1 + at[1].size) {
		const char *name = object.text + at->offset + 1;

		/* The value follows its key, so that much of the text can be read. */
		if (*name == *key && at[1].offset - at->offset > length + 1 &&
		    name[length] == '"' && memcmp(name, key, length) == 0)
			return json_at(object, at + 1);
	}
	return (struct json){};
}

bool json_flag(struct json json, bool *flag)
{
	*flag = json_begins(json, 't');
	return *flag || json_begins(json, 'f');
}

bool json_whole_number(struct json json, bool is_signed, uint64_t *number)
{
	const char *start = json.token ? json.text + json.token->offset : "";
	const char *digits = start + (*start == '-'), *at = digits;
	uint64_t value = 0;

	for (; is_digit(*at); at++)
		value = value * 10 + (*at - '0');
	if (at == digits)
		return false;
	/* Tools that know only floating point write 1000 as 1000.0, and large numbers as 1e+17. */
	if (*at == '.' || *at == 'e' || *at == 'E') {
		double real = g_ascii_strtod(digits, NULL);

		if (real != floor(real) || real >= 0x1p63)
			return false;
		value = (uint64_t)real;
	} else if (at - digits > SAFE_DIGITS) {
		value = g_ascii_strtoull(digits, NULL, 10);
	}
	if (is_signed)
		value = MIN(value, (uint64_t)INT64_MAX + (digits > start));
	*number = digits > start ? -value : value;
	return is_signed || digits == start || !value;
}

static gunichar2 read_unit(const char *at)
{
	gunichar2 unit = 0;

	for (int i = 0; i < 4; i++)
		unit = unit << 4 | g_ascii_xdigit_value(at[i]);
	return unit;
}

/* `at` follows a \u, of which a character beyond the first plane takes two. */
static const char *append_unicode(GString *buffer, const char *at)
{
	gunichar character = read_unit(at);

	at += 4;
	if (character >> 10 == 0xd800 >> 10 && at[0] == '\\' && at[1] == 'u' &&
	    read_unit(at + 2) >> 10 == 0xdc00 >> 10) {
		character = 0x10000 + ((character & 0x3ff) << 10 | (read_unit(at + 2) & 0x3ff));
		at += 6;
	}
	g_string_append_unichar(buffer,
				g_unichar_validate(character) ? character : REPLACEMENT_CHARACTER);
	return at;
}

const char *json_string(struct json json, GString *buffer)
{
	if (!json_begins(json, '"'))
		return NULL;
	g_string_truncate(buffer, 0);
	for (const char *at = json.text + json.token->offset + 1;;) {
		const char *plain = at;

		while (*at != '"' && *at != '\\')
			at++;
		g_string_append_len(buffer, plain, at - plain);
		if (*at == '"')
			return buffer->str;
		at += 2;
		if (at[-1] == 'u')
			at = append_unicode(buffer, at);
		else
			g_string_append_c(buffer, ESCAPED[strchr(ESCAPES, at[-1]) - ESCAPES]);
	}
}
