// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Having the kernel serve a dm-verity volume */

#include <unistd.h>

#include "device/loop.h"
#include "kernel/kernel.h"
#include "verity/verity.h"

/* A volume of one block has no tree, and may have an empty hash file. */
static bool reads_hash_device(const struct verity *v)
{
	return v->top || v->parity.covered > v->data_blocks;
}

static char *make_table(const struct verity *v, dev_t data, dev_t hash, dev_t parity,
			const u8 root[DIGEST_SIZE], const char *const *features, bool is_signed)
{
	u64 first = reads_hash_device(v) ? v->tree_start / v->hash_block_size : 0;
	char hex[2 * MAX_SALT_SIZE + 1], device[DEVICE_TEXT_SIZE], *table;
	unsigned int count = 0;
	size_t size;
	FILE *out = must_have(open_memstream(&table, &size));

	fprintf(out, "%u %s", v->format, format_device(device, data));
	fprintf(out, " %s %u %u %" PRIu64 " %" PRIu64 " %s", format_device(device, hash),
		v->data_block_size, v->hash_block_size, v->data_blocks, first, v->algorithm);
	fprintf(out, " %s", format_hex(hex, root, DIGEST_SIZE));
	fprintf(out, " %s", v->salt.size ? format_hex(hex, v->salt.bytes, v->salt.size) : "-");

	while (features[count])
		count++;
	count += (v->parity.blocks ? 8 : 0) + (is_signed ? 2 : 0);
	if (count)
		fprintf(out, " %u", count);
	while (*features)
		fprintf(out, " %s", *features++);
	if (v->parity.blocks)
		fprintf(out, " use_fec_from_device %s fec_start %" PRIu64 " fec_blocks %" PRIu64
			" fec_roots %u", format_device(device, parity),
			v->parity.offset / v->data_block_size, v->parity.covered, v->parity.roots);
	if (is_signed)
		fputs(" root_hash_sig_key_desc " MAPPER_SIGNATURE_KEY, out);
	return must_have(fclose(out) ? NULL : table);
}

/* The kernel gives the same errno for an argument that it lacks as for any other mistake. */
static const char *explain_table(const char *table)
{
	if (strstr(table, "in_tasklet"))
		return "dmesg says why; --use-tasklets needs Linux 6.0, or a backport";
	if (strstr(table, "_on_error"))
		return "dmesg says why; Linux 6.12 has --error-as-corruption, and older ones may not";
	if (strstr(table, "use_fec_from_device"))
		return "dmesg says why; --fec-device needs CONFIG_DM_VERITY_FEC";
	return "dmesg says why";
}

static const char *explain_refusal(const struct mapped_device *device, int number)
{
	struct kernel_driver driver;

	if (number == ENOKEY)
		return device->is_signed ? "no key in the kernel's keyrings made the signature" :
					   "this kernel requires --root-hash-signature";
	if (number == EKEYREJECTED || number == EBADMSG)
		return "the signature is not one of this root hash";
	if (number == EBUSY)
		return "the data or hash device is in use";
	if (!find_kernel_driver(&driver))
		return module_advice();
	return dm_verity_problem() ?: explain_table(device->table);
}

struct error *verity_open(const struct verity *v, const char *name, const u8 root[DIGEST_SIZE],
			  const char *const *features, const char *signature_file)
{
	__autoclose struct file data_loop = NO_FILE, hash_loop = NO_FILE, parity_loop = NO_FILE;

	__autofree char *table = NULL;
	long page_size = sysconf(_SC_PAGESIZE);
	char uuid[MAPPER_UUID_SIZE] = "CRYPT-VERITY-";
	struct mapped_device device = {
		.name = name,
		.uuid = uuid,
		.type = VERITY_TARGET,
		.size = v->areas[0].size,
		.is_signed = signature_file,
		.explain = explain_refusal,
	};
	dev_t data, hash, parity = 0;

	if (max(v->data_block_size, v->hash_block_size) > (u64)page_size)
		return fail(EXIT_INVALID, "this kernel can't open blocks of over %ld bytes",
			    page_size);

	/* In veritysetup's form, so that it and udev know the volume for what it is */
	if (!v->no_superblock)
		strcat(format_hex(strchr(uuid, 0), v->uuid, UUID_SIZE), "-");
	strncat(uuid, name, sizeof(uuid) - 1 - strlen(uuid));

	try(mapper_require_unused(name));
	try(as_block_device(&v->data, LOOP_DIRECT, &data_loop, &data));
	hash = data;
	if (reads_hash_device(v))
		try(as_block_device(&v->hash, LOOP_CACHED, &hash_loop, &hash));
	if (v->parity.blocks)
		try(as_block_device(&v->parity.file, LOOP_CACHED, &parity_loop, &parity));
	if (signature_file)
		try(mapper_add_signature(signature_file, NULL));
	table = make_table(v, data, hash, parity, root, features, device.is_signed);
	device.table = table;
	return mapper_create(&device);
}
