// SPDX-License-Identifier: GPL-2.0-only
/* Having the kernel serve a dm-verity volume */

#include <fcntl.h>
#include <libdevmapper.h>
#include <linux/keyctl.h>
#include <linux/loop.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "kernel.h"
#include "verity.h"

/* The most that a key of the type "user" holds */
#define MAX_SIGNATURE_SIZE	32767

/* The loop device goes away by itself, once neither we nor the volume have it open. */
static int attach_loop(const struct file *file)
{
	struct file control = open_file("/dev/loop-control", O_RDWR, EXIT_DEVICE);
	struct loop_config config = {
		.fd = file->fd,
		.info.lo_flags = LO_FLAGS_READ_ONLY | LO_FLAGS_AUTOCLEAR,
	};
	char name[32];

	for (;;) {
		int number = ioctl(control.fd, LOOP_CTL_GET_FREE), loop;

		if (number < 0)
			break;
		snprintf(name, sizeof(name), "/dev/loop%d", number);
		loop = open_file(name, O_RDONLY, EXIT_DEVICE).fd;
		if (!ioctl(loop, LOOP_CONFIGURE, &config))
			return loop;
		/* Another program may have taken it first. */
		if (errno != EBUSY)
			break;
		close(loop);
	}
	err(EXIT_DEVICE, "can't attach %s to a loop device", shown(file->name));
}

static dev_t block_device(const struct file *file)
{
	struct stat st;

	if (fstat(file->fd, &st) || (S_ISREG(st.st_mode) && fstat(attach_loop(file), &st)))
		err(EXIT_DEVICE, "%s", shown(file->name));
	return st.st_rdev;
}

/* The kernel takes the signature from a key, which ends with this thread. */
static void add_signature(const char *description, const char *file)
{
	size_t len;
	char *signature = read_small_file(file, MAX_SIGNATURE_SIZE, &len);

	if (!len)
		errx(EXIT_INVALID, "the signature %s is empty", shown(file));
	if (syscall(SYS_add_key, "user", description, signature, len, KEY_SPEC_THREAD_KEYRING) < 0)
		err(EXIT_INVALID, "can't hand the signature to the kernel");
	free(signature);
}

static char *make_table(const struct verity *v, const u8 root[DIGEST_SIZE],
			const char *const *features, const char *signature_file)
{
	static const char key[] = "blake3ctl:signature";
	dev_t data = block_device(&v->data);
	/* A volume of one block has no tree, and may have an empty hash file. */
	dev_t hash = v->top ? block_device(&v->hash) : data;
	unsigned int count = 0;
	char *table;
	size_t size;
	FILE *out = open_memstream(&table, &size);

	if (!out)
		err(EXIT_NO_MEMORY, "open_memstream");
	fprintf(out, "%u %u:%u %u:%u %u %u %" PRIu64 " %" PRIu64 " %s ", v->format, major(data),
		minor(data), major(hash), minor(hash), v->data_block_size, v->hash_block_size,
		v->data_blocks, v->top ? v->tree_start / v->hash_block_size : 0, v->algorithm);
	print_hex(out, root, DIGEST_SIZE);
	fputs(v->salt.size ? " " : " -", out);
	print_hex(out, v->salt.bytes, v->salt.size);

	while (features[count])
		count++;
	if (count || signature_file)
		fprintf(out, " %u", count + (signature_file ? 2 : 0));
	while (*features)
		fprintf(out, " %s", *features++);
	if (signature_file) {
		add_signature(key, signature_file);
		fprintf(out, " root_hash_sig_key_desc %s", key);
	}
	if (fclose(out))
		err(EXIT_NO_MEMORY, "open_memstream");
	return table;
}

static struct dm_task *new_task(int type, const char *name)
{
	struct dm_task *task = dm_task_create(type);

	if (!task)
		errx(geteuid() ? EXIT_INVALID : EXIT_DEVICE, "can't reach the device mapper: %s",
		     geteuid() ? "this needs root" : "run modprobe dm_mod");
	if (!dm_task_set_name(task, name))
		errx(EXIT_INVALID, "'%s' can't be a device's name", shown(name));
	return task;
}

/* Run a task, and wait for udev if the device's node comes or goes.  Return an errno. */
static int run_task(struct dm_task *task, bool changes_node)
{
	u32 cookie = 0;
	int error = 0;

	if ((changes_node && !dm_task_set_cookie(task, &cookie, 0)) || !dm_task_run(task))
		error = dm_task_get_errno(task) ?: EINVAL;
	if (changes_node)
		dm_udev_wait(cookie);
	dm_task_destroy(task);
	return error;
}

/* Return whether there is a device of this name, and if it is a verity volume. */
static bool find_device(const char *name, bool *is_verity)
{
	struct dm_task *task = new_task(DM_DEVICE_STATUS, name);
	char *type = NULL, *arguments;
	struct dm_info info;
	u64 start, length;

	/* Unlike DM_DEVICE_TABLE, this succeeds where there is no such device. */
	if (!dm_task_no_flush(task) || !dm_task_run(task) || !dm_task_get_info(task, &info))
		errx(EXIT_DEVICE, "can't ask the device mapper about %s", shown(name));
	if (info.exists)
		dm_get_next_target(task, NULL, &start, &length, &type, &arguments);
	*is_verity = type && !strcmp(type, "verity");
	dm_task_destroy(task);
	return info.exists;
}

static const char *explain_refusal(int error, bool is_signed)
{
	struct kernel_driver driver;

	if (error == ENOKEY)
		return is_signed ? "no key in the kernel's keyrings made the signature" :
				   "this kernel requires --root-hash-signature";
	if (error == EKEYREJECTED || error == EBADMSG)
		return "the signature is not one of this root hash";
	if (error == EBUSY)
		return "the data or hash device is in use";
	if (!find_kernel_driver(&driver))
		return module_advice();
	return dm_verity_problem() ?: "dmesg says why";
}

void verity_open(const struct verity *v, const char *name, const u8 root[DIGEST_SIZE],
		 const char *const *features, const char *signature_file)
{
	long page_size = sysconf(_SC_PAGESIZE);
	char uuid[129] = "CRYPT-VERITY-", *table;
	struct dm_task *create, *load;
	bool is_verity;
	int error;

	if (max(v->data_block_size, v->hash_block_size) > (u64)page_size)
		errx(EXIT_INVALID, "this kernel can't open blocks of over %ld bytes", page_size);
	if (find_device(name, &is_verity))
		errx(EXIT_BUSY, "the device %s already exists", shown(name));

	/* In veritysetup's form, so that it and udev know the volume for what it is */
	for (size_t i = 0; !v->no_superblock && i < sizeof(uuid_t); i++)
		sprintf(strchr(uuid, 0), i + 1 < sizeof(uuid_t) ? "%02x" : "%02x-", v->uuid[i]);
	strncat(uuid, name, sizeof(uuid) - 1 - strlen(uuid));

	table = make_table(v, root, features, signature_file);
	create = new_task(DM_DEVICE_CREATE, name);
	load = new_task(DM_DEVICE_RELOAD, name);
	if (!dm_task_set_uuid(create, uuid) || !dm_task_set_ro(load) ||
	    !dm_task_add_target(load, 0, v->areas[0].size / 512, "verity", table))
		errx(EXIT_INVALID, "can't describe the device %s", shown(name));

	/* One task could do all three steps, but it would not say why the table was refused. */
	error = run_task(create, false);
	if (error)
		errx(error == EBUSY ? EXIT_BUSY : EXIT_INVALID, "can't create %s: %s", shown(name),
		     strerror(error));
	error = run_task(load, false) ?: run_task(new_task(DM_DEVICE_RESUME, name), true);
	if (error) {
		run_task(new_task(DM_DEVICE_REMOVE, name), true);
		errx(error == EBUSY ? EXIT_BUSY : EXIT_INVALID, "the kernel refused %s (%s): %s",
		     shown(name), strerror(error), explain_refusal(error, signature_file));
	}
	free(table);
}

void verity_close(const char *name, bool deferred)
{
	struct dm_task *task;
	bool is_verity;
	int error;

	if (!strncmp(name, "/dev/mapper/", 12))
		name += 12;
	if (!find_device(name, &is_verity))
		errx(EXIT_DEVICE, "the device %s is not active", shown(name));
	if (!is_verity)
		errx(EXIT_DEVICE, "%s is not a verity device", shown(name));

	task = new_task(DM_DEVICE_REMOVE, name);
	if (deferred)
		dm_task_deferred_remove(task);
	else
		dm_task_retry_remove(task);	/* udev may have it open for a moment. */
	error = run_task(task, true);
	if (error == EBUSY)
		errx(EXIT_BUSY, "the device %s is still in use", shown(name));
	if (error)
		errx(EXIT_INVALID, "can't close %s: %s", shown(name), strerror(error));
}
