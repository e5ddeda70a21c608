// SPDX-License-Identifier: GPL-2.0-only
/*
 * Trust in the digest: checking its signature, which is detached PKCS#7 in a "user" key, and
 * passing the digest and the signature to security modules such as IPE
 */

#include <keys/user-type.h>
#include <linux/key.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/verification.h>

#include "image.h"

/* The signed text starts with this, so the signature can't pass for a dm-verity root hash's. */
#define SIGNED_PREFIX	"dm-blake3:1:"
/*
 * The algorithm that security modules are told of.  No hash has this name, so a policy rule for
 * an image never matches a dm-verity volume.
 */
#define SECURITY_NAME	"dm-blake3"

static bool require_signatures;
module_param(require_signatures, bool, 0444);
MODULE_PARM_DESC(require_signatures, "Refuse a table whose digest is not signed");

static bool ipe_signatures;
module_param(ipe_signatures, bool, 0444);
MODULE_PARM_DESC(ipe_signatures, "Let IPE's dmverity_signature=TRUE match a signed image");

#ifdef CONFIG_SYSTEM_DATA_VERIFICATION
static int image_verify(const struct image *image, const struct user_key_payload *signature)
{
	char text[sizeof(SIGNED_PREFIX) + 2 * BLAKE3_DIGEST_SIZE];
	int len = snprintf(text, sizeof(text), SIGNED_PREFIX "%32phN", image->digest);
	int err = verify_pkcs7_signature(text, len, signature->data, signature->datalen,
					 VERIFY_USE_SECONDARY_KEYRING,
					 VERIFYING_UNSPECIFIED_SIGNATURE, NULL, NULL);

	if (IS_ENABLED(CONFIG_DM_VERITY_VERIFY_ROOTHASH_SIG_PLATFORM_KEYRING) &&
	    (err == -ENOKEY || err == -EKEYREJECTED))
		err = verify_pkcs7_signature(text, len, signature->data, signature->datalen,
					     VERIFY_USE_PLATFORM_KEYRING,
					     VERIFYING_UNSPECIFIED_SIGNATURE, NULL, NULL);
	return err;
}

static int image_verify_key(struct dm_target *ti)
{
	struct image *image = ti->private;
	struct key *key = request_key(&key_type_user, image->key_desc, NULL);
	const struct user_key_payload *signature;
	int err;

	if (IS_ERR(key)) {
		ti->error = "Cannot find the signature's key";
		return PTR_ERR(key);
	}
	down_read(&key->sem);
	signature = user_key_payload_locked(key);
	err = signature ? image_verify(image, signature) : -EKEYREVOKED;
	if (!err && ipe_signatures) {
		image->signature = kmemdup(signature->data, signature->datalen, GFP_KERNEL);
		image->signature_len = signature->datalen;
		err = image->signature ? 0 : -ENOMEM;
	}
	up_read(&key->sem);
	key_put(key);
	if (err)
		ti->error = "Signature verification failed";
	return err;
}
#else
static int image_verify_key(struct dm_target *ti)
{
	ti->error = "This kernel cannot check signatures";
	return -EOPNOTSUPP;
}
#endif

int image_check_signature(struct dm_target *ti)
{
	const struct image *image = ti->private;

	if (image->key_desc)
		return image_verify_key(ti);
	if (!require_signatures)
		return 0;
	ti->error = "A signature is required";
	return -ENOKEY;
}

/* This runs at each resume, since a new table may have another digest, or no signature. */
int image_tell_security(struct dm_target *ti)
{
	const struct image *image = ti->private;
	struct gendisk *disk = image_disk(image);
	const struct dm_verity_digest digest = {
		.alg = SECURITY_NAME, .digest = image->digest, .digest_len = sizeof(image->digest)
	};

	return security_bdev_setintegrity(disk->part0, LSM_INT_DMVERITY_ROOTHASH, &digest,
					  sizeof(digest)) ?:
	       security_bdev_setintegrity(disk->part0, LSM_INT_DMVERITY_SIG_VALID, image->signature,
					  image->signature_len);
}

/* A suspended table may be replaced by another target's, which must not inherit the trust. */
void image_withdraw_trust(struct dm_target *ti)
{
	struct gendisk *disk = image_disk(ti->private);

	if (security_bdev_setintegrity(disk->part0, LSM_INT_DMVERITY_ROOTHASH, NULL, 0) ||
	    security_bdev_setintegrity(disk->part0, LSM_INT_DMVERITY_SIG_VALID, NULL, 0))
		DMERR("%s: a security module still trusts the device", disk->disk_name);
}
