/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM blake3fs

#if !defined(_BLAKE3FS_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _BLAKE3FS_TRACE_H

#include <linux/tracepoint.h>

TRACE_DEFINE_ENUM(B3FS_DEMANDED);
TRACE_DEFINE_ENUM(B3FS_LIKELY);
TRACE_DEFINE_ENUM(B3FS_AHEAD);

/* A worker has read and checked a piece. */
TRACE_EVENT(blake3fs_piece,
	TP_PROTO(const struct b3fs_piece *piece, int err),
	TP_ARGS(piece, err),

	TP_STRUCT__entry(
		__field(u64, ino)
		__field(loff_t, pos)
		__array(u64, times, B3FS_PHASES)
		__field(dev_t, dev)
		__field(u32, len)
		__field(int, err)
		__field(u8, need)
		__field(bool, in_place)
	),

	TP_fast_assign(
		__entry->dev = piece->file->fs->dev;
		__entry->ino = piece->file->vfs.i_ino;
		__entry->pos = b3fs_piece_pos(piece);
		__entry->len = b3fs_piece_len(piece);
		__entry->err = err;
		__entry->need = piece->need;
		__entry->in_place = !!piece->reader;
		memcpy(__entry->times, piece->times, sizeof(piece->times));
	),

	TP_printk("dev=%u:%u ino=%llu pos=%lld len=%u need=%s in_place=%d err=%d queue_ns=%llu data_ns=%llu tree_ns=%llu hash_ns=%llu",
		  MAJOR(__entry->dev), MINOR(__entry->dev), __entry->ino, __entry->pos, __entry->len,
		  __print_symbolic(__entry->need, { B3FS_DEMANDED, "demanded" },
				   { B3FS_LIKELY, "likely" }, { B3FS_AHEAD, "ahead" }),
		  __entry->in_place, __entry->err,
		  __entry->times[0], __entry->times[1], __entry->times[2], __entry->times[3])
);

#endif /* _BLAKE3FS_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
