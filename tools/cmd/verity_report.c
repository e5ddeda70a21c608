// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What blake3ctl verity prints: veritysetup's fields, which scripts look for, or JSON */

#include "cmd/cli.h"
#include "cmd/verity.h"

static u64 tree_blocks(const struct verity *v)
{
	return (v->tree_end - v->tree_start) / v->hash_block_size;
}

static u64 hash_device_size(const struct verity *v)
{
	return v->parity.follows_tree ? v->parity.end : v->tree_end;
}

void print_verity_header(int fd, const struct verity *v, const u8 *root)
{
	const struct parity *parity = &v->parity;
	char uuid[UUID_TEXT_SIZE] = "", hex[2 * MAX_SALT_SIZE + 1];

	if (!v->no_superblock)
		format_uuid(uuid, v->uuid);
	print_result(fd, "VERITY header information for %s\n", shown(v->hash.name));
	print_result(fd, "UUID:            \t%s\n", uuid);
	print_result(fd, "Hash type:       \t%u\n", v->format);
	print_result(fd, "Data blocks:     \t%" PRIu64 "\n", v->data_blocks);
	print_result(fd, "Data block size: \t%u\n", v->data_block_size);
	print_result(fd, "Hash blocks:     \t%" PRIu64 "\n", tree_blocks(v));
	print_result(fd, "Hash block size: \t%u\n", v->hash_block_size);
	print_result(fd, "Hash algorithm:  \t%s\n", v->algorithm);
	if (parity->blocks) {
		print_result(fd, "FEC RS roots:   \t%u\n", parity->roots);
		print_result(fd, "FEC blocks:     \t%" PRIu64 "\n", parity->blocks);
	}
	print_result(fd, "Salt:            \t%s\n",
		     v->salt.size ? format_hex(hex, v->salt.bytes, v->salt.size) : "-");
	if (root)
		print_result(fd, "Root hash:      \t%s\n", format_hex(hex, root, DIGEST_SIZE));
	if (!v->hash_offset)
		print_result(fd, "Hash device size: \t%" PRIu64 " [bytes]\n", hash_device_size(v));
	if (parity->blocks && !parity->offset)
		print_result(fd, "FEC device size: \t%" PRIu64 " [bytes]\n", parity->end);
}

void print_verity_json(int fd, const struct verity *v, const u8 *root)
{
	const struct parity *parity = &v->parity;
	char uuid[UUID_TEXT_SIZE], hex[2 * MAX_SALT_SIZE + 1];
	struct json json;

	format_uuid(uuid, v->uuid);
	json_start(&json);
	json_text(&json, "data_device", v->data.name);
	json_text(&json, "hash_device", v->hash.name);
	json_text(&json, "uuid", v->no_superblock ? NULL : uuid);
	json_number(&json, "hash_type", v->format);
	json_number(&json, "data_blocks", v->data_blocks);
	json_number(&json, "data_block_size", v->data_block_size);
	json_number(&json, "hash_blocks", tree_blocks(v));
	json_number(&json, "hash_block_size", v->hash_block_size);
	json_text(&json, "hash_algorithm", v->algorithm);
	json_text(&json, "salt", v->salt.size ? format_hex(hex, v->salt.bytes, v->salt.size) : "");
	json_text(&json, "root_hash", root ? format_hex(hex, root, DIGEST_SIZE) : NULL);
	json_number(&json, "hash_offset", v->hash_offset);
	json_number(&json, "hash_device_size", hash_device_size(v));
	if (parity->blocks) {
		json_text(&json, "fec_device", parity->file.name);
		json_number(&json, "fec_offset", parity->offset);
		json_number(&json, "fec_roots", parity->roots);
		json_number(&json, "fec_blocks", parity->blocks);
		json_number(&json, "fec_device_size", parity->end);
	}
	json_print(&json, fd);
}

#define print_field(label, format, ...) \
	print_result(STDOUT_FILENO, "  %-13s" format "\n", label, __VA_ARGS__)

static void print_device(const char *label, const char *loop_label,
			 const struct verity_device *device)
{
	print_field(label, "%s", shown(device->node));
	if (*device->loop_file)
		print_field(loop_label, "%s", shown(device->loop_file));
}

static void print_bytes(const char *label, u64 bytes)
{
	print_field(label, "%" PRIu64 " [512-byte units] (%" PRIu64 " [bytes])", bytes / 512, bytes);
}

void print_verity_state(const char *name, const struct verity_state *state)
{
	const struct mapped_state *mapped = &state->mapped;

	print_result(STDOUT_FILENO, "%s%s is %s%s.\n", strchr(name, '/') ? "" : "/dev/mapper/",
		     shown(name), mapped->absent ? "inactive" : "active",
		     mapped->in_use ? " and is in use" : "");
	if (mapped->absent)
		return;
	print_field("type:", "%s", "VERITY");
	print_field("status:", "%s%s", state->corrupted ? "corrupted" : "verified",
		    state->is_signed ? " (with signature)" : "");
	print_field("hash type:", "%u", state->format);
	print_field("data block:", "%u [bytes]", state->data_block_size);
	print_field("hash block:", "%u [bytes]", state->hash_block_size);
	print_field("hash name:", "%s", shown(state->algorithm));
	print_field("salt:", "%s", state->salt);
	print_device("data device:", "data loop:", &state->data);
	print_bytes("size:", mapped->size);
	/* The target takes no other. */
	print_field("mode:", "%s", "readonly");
	print_device("hash device:", "hash loop:", &state->hash);
	print_bytes("hash offset:", state->tree_start);
	if (state->parity_roots) {
		print_device("FEC device:", "FEC loop:", &state->parity);
		print_bytes("FEC offset:", state->parity_start);
		print_field("FEC roots:", "%u", state->parity_roots);
	}
	print_field("root hash:", "%s", state->root);
	if (*state->features)
		print_field("flags:", "%s", state->features);
}
