// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One flat JSON object, on one line */

#include "cmd/cli.h"

/* How many bytes the UTF-8 character at @text has, or 0 if there is none. */
static int character_size(const u8 *text)
{
	static const u32 least[] = { [2] = 0x80, 0x800, 0x10000 };
	int size = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
	u32 code = *text & (0x7f >> size);

	if (*text < 0xc0 || *text >= 0xf8)
		return *text < 0x80;
	for (int i = 1; i < size; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code < least[size] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : size;
}

static void put_string(FILE *out, const u8 *text)
{
	fputc('"', out);
	for (int size; *text; text += size ?: 1) {
		size = character_size(text);
		/* JSON has no way to hold such a byte that every parser takes. */
		if (!size)
			fputs("\\ufffd", out);
		else if (*text < ' ' || *text == 0x7f)
			fprintf(out, "\\u%04x", *text);
		else
			fprintf(out, "%s%.*s", strchr("\"\\", *text) ? "\\" : "", size, text);
	}
	fputc('"', out);
}

static void put_key(struct json *json, const char *key)
{
	fprintf(json->out, "%s\"%s\": ", ftell(json->out) ? ", " : "", key);
}

void json_start(struct json *json)
{
	json->out = must_have(open_memstream(&json->members, &json->size));
}

void json_text(struct json *json, const char *key, const char *text)
{
	put_key(json, key);
	if (text)
		put_string(json->out, text);
	else
		fputs("null", json->out);
}

void json_number(struct json *json, const char *key, u64 number)
{
	put_key(json, key);
	fprintf(json->out, "%" PRIu64, number);
}

void json_end(struct json *json)
{
	must_have(ferror(json->out) || fclose(json->out) ? NULL : json->members);
}

void json_print(struct json *json, int fd)
{
	json_end(json);
	print_result(fd, "{%s}\n", json->members);
	free(json->members);
}
